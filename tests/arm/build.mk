# The aarch64 preload, cross-built and run under qemu-user. This machine's tscreport reads its traces.
PACKAGES_TEST += qemu-user
ifneq ($(CPU),aarch64)
PACKAGES_TEST += gcc-aarch64-linux-gnu g++-aarch64-linux-gnu
endif

ARM_TARGET := aarch64-linux-gnu
ARM_TESTS = $(call chosen,$(wildcard tests/arm/*.bats)) \
	$(filter-out $(ARM_LEFT_OUT:%=tests/transparency/cases/%/case.json),$(TRANSPARENCY_TESTS))

# qemu's own algorithm for pointer authentication is many times faster than Arm's.
ARM_PROTECTED_CPU := max,pauth-impdef=on

# $(call run_on_arm,DIRECTORY,COMPILER FLAGS,QEMU FLAGS)
define run_on_arm
@$(MAKE) preload BUILD=$(BUILD)/$1 CC='$(ARM_TARGET)-gcc $2'
@BUILD=$(BUILD) CC='$(ARM_TARGET)-gcc $2' CXX='$(ARM_TARGET)-g++ $2' WARNINGS='$(WARNINGS)' \
	PRELOAD=$(BUILD)/$1/libtscprof.so GUEST_PRELOAD=$(abspath $(BUILD)/$1/libtscprof.so) \
	EMULATOR='qemu-aarch64 -L /usr/$(ARM_TARGET) $3' tests/run $(ARM_TESTS)
endef

.PHONY: test-arm test-arm-protected test-arm-pages
test-arm: all
	+$(call run_on_arm,arm,,-cpu cortex-a72)

test-arm-protected: all
	+$(call run_on_arm,arm-protected,-mbranch-protection=standard,-cpu $(ARM_PROTECTED_CPU))

# With pages larger than the host's, qemu cuts a mapping short at its file's end, so no trace can grow.
ARM_PAGE_BYTES ?= 65536
test-arm-pages: ARM_LEFT_OUT := env_live_threads env_rlimit_as
test-arm-pages: all
	+$(call run_on_arm,arm,,-cpu cortex-a72 -p $(ARM_PAGE_BYTES))
