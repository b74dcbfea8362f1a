PACKAGES_DEB += lintian
PACKAGES_TEST += cmake

.PHONY: test-deb
test-deb: deb
	@$(RUN_TESTS) tests/package/deb.bats
