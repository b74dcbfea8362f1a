# `make deb`: what `make install` installs, as a Debian package for the system that built it.
PACKAGES_DEB += debhelper dpkg-dev

# These two have the same meaning for Debian's own tools.
DEBFULLNAME ?= The tscprof authors
DEBEMAIL ?= tscprof@example.org

DEB_TREE := $(BUILD)/deb
DEB_STAGE := $(DEB_TREE)/debian/tmp

.PHONY: deb
deb: all
	rm -rf $(DEB_TREE)
	mkdir -p $(DEB_TREE)
	cp -R tools/package/debian $(DEB_TREE)
	sed -i -e 's/@VERSION@/$(VERSION)/; s/@MAINTAINER@/$(DEBFULLNAME) <$(DEBEMAIL)>/' \
		-e "s/@DATE@/$$(date -R -r CHANGELOG.md)/" \
		$(DEB_TREE)/debian/control $(DEB_TREE)/debian/changelog
	$(MAKE) install PREFIX=/usr DESTDIR=$(DEB_STAGE)
	mv $(DEB_STAGE)/usr/lib/pkgconfig $(DEB_STAGE)/usr/share
	cp -R README.md CHANGELOG.md docs $(DEB_TREE)
	cat LICENSE $(ZYDIS_LICENCES) >$(DEB_TREE)/debian/copyright
	cd $(DEB_TREE) && MAKEFLAGS= DEB_BUILD_OPTIONS=noautodbgsym DEB_RULES_REQUIRES_ROOT=no \
		debian/rules binary
