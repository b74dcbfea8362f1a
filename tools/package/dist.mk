# One archive for every supported system, whichever of them builds it.
PACKAGES_DIST += curl jq binutils
DIST_ARCHIVE := $(BUILD)/tscprof-$(VERSION)-linux-$(CPU).tar.gz

.PHONY: dist
dist:
	+@CC='$(CC)' MAKE='$(MAKE)' tools/package/dist $(BUILD)/dist $(DIST_ARCHIVE)
