PACKAGES_TEST += gdb binutils
PACKAGES_PROGRAMS += binutils-source googletest zlib1g-dev clang
PACKAGES_BENCH += binutils-source googletest zlib1g-dev g++

# libtscprof.so maps the module itself, so it may need no library but the decoder.
PATCH_SOURCES := $(wildcard preload/patch/module/*.c preload/patch/module/$(CPU)/*.c)
PATCH_BORROWED := shared/text/text base/allowance base/file base/memory base/string \
	elf/dynamic elf/object elf/object_scan elf/unwind_table elf/code_draft \
	shared/fold/word_table arch/$(CPU)/return_address \
	arch/$(CPU)/code_scan arch/$(CPU)/branch_scan arch/$(CPU)/single_instructions
PATCH_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(PATCH_SOURCES) $(PATCH_BORROWED:%=preload/%.c))
PATCH_LIBS_x86_64 = $(ZYDIS_LIBS)

$(BUILD)/obj/preload/arch/%/branch_scan.c.o: PRELOAD_REGISTERS =
$(BUILD)/obj/preload/patch/module/%.c.o: PRELOAD_REGISTERS =

$(BUILD)/obj/preload/patch/module_loading.c.o $(BUILD)/obj/preload/patch/module/x86_64/instruction.c.o: $(OPTIONAL)

preload: $(if $(or $(HAVE_ZYDIS),$(filter-out x86_64,$(CPU))),$(BUILD)/libtscprof-patch.so)

$(BUILD)/libtscprof-patch.so: $(PATCH_OBJECTS) preload/patch/module/module.map
	$(CC) $(LDFLAGS) -shared -nostdlib -Wl,-soname,$(@F),-z,now,-z,defs,-z,noexecstack \
		-Wl,--version-script=preload/patch/module/module.map -o $@ $(PATCH_OBJECTS) \
		$(PATCH_LIBS_$(CPU)) -lgcc

-include $(PATCH_SOURCES:%=$(BUILD)/obj/%.d)
