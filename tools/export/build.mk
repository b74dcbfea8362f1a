PACKAGES_BUILD += zlib1g-dev
PACKAGES_TEST += libdevel-nytprof-perl golang-go valgrind chromium firefox-esr nodejs poppler-utils mpich libmpich-dev
PACKAGES_BENCH += chromium firefox-esr nodejs
TOOLS_LIBS += -lz -lresolv

# The assembler embeds the page's sources, so the compiler's list of dependencies lacks them.
$(call tools_objects,tools/export/html/shell.c): $(wildcard tools/export/page/*)

# Debian keeps mpi.h outside the usual path.
tidy/tests/e2e/programs/mpi_%: TIDY_FLAGS = $(COMMON_FLAGS) $(shell pkg-config --cflags mpich)
PACKAGES_LINT += libmpich-dev
