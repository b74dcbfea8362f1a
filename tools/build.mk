# The command-line tools. All but the two programs' own files goes into one archive, which the
# tests link too.
PACKAGES_BUILD += libdw-dev libiberty-dev

# Both trees have a base/, and here it means ours.
TOOLS_FLAGS = -Itools $(COMMON_FLAGS) -pthread -DTSCPROF_VERSION='"$(VERSION)"'
TOOLS_LIBS = -ldw -lelf $(if $(HAVE_LIBIBERTY),-liberty) -ldl -lm -pthread $(TOOLS_RUN_PATH)
TOOLS_RUN_PATH = $(call run_path,libdw.so libz.so libcapstone.so libpfm.so.4)
TOOLS_ARCHIVE := $(BUILD)/libtools.a

TSCREPORT_SOURCES := $(wildcard tools/tscreport/*.c)
TSCPROF_SOURCES := $(wildcard tools/tscprof/*.c)
TOOLS_SOURCES := $(filter-out $(TSCREPORT_SOURCES) $(TSCPROF_SOURCES),$(wildcard tools/*/*.c)) \
	$(wildcard tools/*/*/*.c preload/shared/*/*.c)
TOOLS_SOURCES := $(filter-out $(if $(filter x86_64,$(CPU)),,tools/attach/%),$(TOOLS_SOURCES))
TOOLS_PROGRAMS := $(if $(TSCREPORT_SOURCES),$(BUILD)/tscreport) $(if $(TSCPROF_SOURCES),$(BUILD)/tscprof)

tools_objects = $(patsubst %.c,$(BUILD)/obj/tools/%.o,$(patsubst tools/%,%,$(1)))
tools_compile = $(CC) $(TOOLS_FLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# Pulls in and exports the symbol that tells the preload to leave these programs alone.
TOOLS_BYSTANDER := -Wl,--undefined=tscprof_bystander,--dynamic-list=tools/base/bystander.list

.PHONY: tools
all: tools
tools: $(TOOLS_ARCHIVE) $(TOOLS_PROGRAMS)

$(BUILD)/obj/tools/preload/%.o: preload/%.c
	@mkdir -p $(@D)
	$(tools_compile)

$(BUILD)/obj/tools/%.o: tools/%.c
	@mkdir -p $(@D)
	$(tools_compile)

$(call tools_objects,tools/symbols/demangle.c): $(OPTIONAL)

$(TOOLS_ARCHIVE): $(call tools_objects,$(TOOLS_SOURCES))
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/tscreport: $(call tools_objects,$(TSCREPORT_SOURCES)) $(TOOLS_ARCHIVE)
$(BUILD)/tscprof: $(call tools_objects,$(TSCPROF_SOURCES)) $(TOOLS_ARCHIVE)
$(BUILD)/tscreport $(BUILD)/tscprof:
	$(CC) $(CFLAGS) $(LDFLAGS) $(TOOLS_BYSTANDER) -o $@ $(filter %.o,$^) $(TOOLS_ARCHIVE) \
		-Wl,--as-needed $(TOOLS_LIBS)

# A directory that needs a library or a generated file says so in a build.mk of its own.
-include $(wildcard tools/*/build.mk)
-include $(patsubst %.o,%.d,$(call tools_objects,$(TOOLS_SOURCES) $(TSCREPORT_SOURCES) $(TSCPROF_SOURCES)))
