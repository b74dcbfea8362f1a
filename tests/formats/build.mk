PACKAGES_TEST += xz-utils
