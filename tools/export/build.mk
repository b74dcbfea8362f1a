PACKAGES_BUILD += zlib1g-dev
PACKAGES_TEST += libdevel-nytprof-perl golang-go valgrind chromium nodejs
TOOLS_LIBS += -lz

# The assembler embeds the page's sources, so the compiler's list of dependencies lacks them.
$(call tools_objects,tools/export/html.c): $(wildcard tools/export/page/*)
