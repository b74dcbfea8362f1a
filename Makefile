# Plain `make` writes below $(BUILD) and nowhere else. `make help` lists the other goals.
BUILD ?= build
PREFIX ?= /usr/local
VERSION := 0.2.0

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra
COMMON_FLAGS = -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -Iinclude -Ipreload $(OPTIONAL_FLAGS) -MMD -MP

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:

ifneq ($(filter deps,$(MAKECMDGOALS)),)
include tools/deps.mk
else

.PHONY: all clean help packages
all:

include tools/optional.mk

# Each part of the tree says how it is built, and adds itself to `all`.
include $(sort $(wildcard preload/build.mk preload/*/build.mk)) tools/build.mk tools/install.mk
include tools/package/dist.mk
include tests/build.mk $(sort $(wildcard tests/*/build.mk))

# The Debian packages that the goals in FOR need. Each build.mk adds its own to these lists.
needed_by = $(if $(filter $1,$(FOR)),$2)
packages:
	@echo $(sort $(PACKAGES_BUILD) \
		$(call needed_by,demo,$(PACKAGES_DEMO)) \
		$(call needed_by,deb test-deb,$(PACKAGES_DEB)) \
		$(call needed_by,test test-%,$(PACKAGES_TEST)) \
		$(call needed_by,test-programs,$(PACKAGES_PROGRAMS)) \
		$(call needed_by,lint lint-%,$(PACKAGES_LINT)) \
		$(call needed_by,dist,$(PACKAGES_DIST)) \
		$(call needed_by,platforms,$(PACKAGES_PLATFORMS)) \
		$(call needed_by,fuzz,$(PACKAGES_FUZZ)) \
		$(call needed_by,bench,$(PACKAGES_BENCH)))

clean:
	rm -rf $(BUILD)

define HELP
make                 build libtscprof.so, tscreport and tscprof in $(BUILD)/
make deps GOAL...    install the Debian packages that the goals need, then make them
make zydis           fetch and build the x86-64 decoder, if the system has no Zydis 4
make demo            profile the sqlite3 shell and print the report
make install         install below PREFIX ($(PREFIX)) and DESTDIR; `make uninstall` undoes it
make deb             build a Debian package in $(BUILD)/
make dist            build an archive in $(BUILD)/ that runs from any directory on glibc 2.28 or later
make test            run the tests; TESTS=word runs the files with that word in their path
make test-programs   compare large real programs with their native runs
make platforms       try the README's commands on other systems, in chroots; needs root
make lint            check the layers; run clang-format, clang-tidy, shellcheck and eslint on FILES=...
make fuzz            fuzz the parsers, each for FUZZ_SECONDS
make bench           measure cost and accuracy; SECTIONS=... chooses sections
make clean           remove $(BUILD)/
endef
help:
	@:$(info $(HELP))

endif
