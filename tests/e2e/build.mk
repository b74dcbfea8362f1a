PACKAGES_TEST += strace libseccomp-dev util-linux clang btrfs-progs

.PHONY: test-kills
test-kills: all
	@BUILD=$(BUILD) CC='$(CC)' KILLS=$(or $(KILLS),1000) bats tests/e2e/endings.bats
