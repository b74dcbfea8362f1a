# The launcher's tests look for its children, and start it under a real MPI launcher.
PACKAGES_TEST += procps mpich bsdutils

# The launcher loads it when a name needs it.
PACKAGES_BUILD += libpfm4
