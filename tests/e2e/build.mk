PACKAGES_TEST += strace libseccomp-dev util-linux clang btrfs-progs gfortran rustc xz-utils python3 \
	libdebuginfod1

.PHONY: test-kills
test-kills: all
	@BUILD=$(BUILD) CC='$(CC)' KILLS=$(or $(KILLS),1000) bats tests/e2e/endings.bats

.PHONY: test-attaches
test-attaches: all
	@BUILD=$(BUILD) CC='$(CC)' CYCLES=$(or $(CYCLES),1000) bats tests/e2e/attach_stress.bats
