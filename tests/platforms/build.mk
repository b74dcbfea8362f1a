PACKAGES_PLATFORMS += debootstrap util-linux bats $(PACKAGES_DIST)

PLATFORMS ?= glibc-2.28 glibc-2.34 glibc-2.39 bullseye trixie sid
PLATFORMS_DIRECTORY ?= $(BUILD)/platforms

.PHONY: platforms
platforms: dist
	@DEBIAN_MIRROR='$(DEBIAN_MIRROR)' tests/platforms/run $(PLATFORMS_DIRECTORY) $(DIST_ARCHIVE) $(PLATFORMS)
