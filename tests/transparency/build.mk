PACKAGES_TEST += lld mold
