PACKAGES_BUILD += libcapstone-dev
PACKAGES_TEST += binutils strace util-linux
PACKAGES_BENCH += linux-perf clang
# Capstone is loaded only for a trace of aarch64: see decode_capstone.c.
TOOLS_LIBS += $(ZYDIS_LIBS)
$(call tools_objects,$(wildcard tools/annotate/decode_*.c)): $(OPTIONAL)
