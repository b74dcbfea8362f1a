PACKAGES_BUILD += gcc make libc6-dev

CPU := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))
PRELOAD_SOURCES := $(wildcard $(patsubst %,preload/%/*.c,shared/* arch/$(CPU) base elf counters space run merge stacks \
	record choose patch bind entry $(if $(filter x86_64,$(CPU)),attach)))
PRELOAD_ASSEMBLY := $(wildcard preload/arch/*.S preload/arch/$(CPU)/*.S)
PRELOAD_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(PRELOAD_SOURCES) $(PRELOAD_ASSEMBLY))

# The preload runs between a caller and its callee, where libc may be half initialised or itself
# wrapped, so the compiler must add no calls of its own and leave the vector registers alone.
PRELOAD_FLAGS = $(COMMON_FLAGS) -fPIC -fvisibility=hidden -ftls-model=initial-exec \
	-fno-stack-protector -U_FORTIFY_SOURCE -fasynchronous-unwind-tables -DTSCPROF_IN_PRELOAD_ \
	$(PRELOAD_FLAGS_$(CPU))
# Outlined atomics need libc to have started, and x18 may be the program's shadow stack pointer.
PRELOAD_FLAGS_aarch64 := -mno-outline-atomics -ffixed-x18
# For x86-64, clang before 13 ignores -mgeneral-regs-only.
PRELOAD_REGISTERS = $(if $(filter x86_64,$(CPU)),-mno-sse -mno-mmx -mno-80387,-mgeneral-regs-only)
$(BUILD)/obj/preload/arch/%/code_scan.c.o: PRELOAD_REGISTERS =
# Only binding calls it, and the patcher compares whole segments with it.
$(BUILD)/obj/preload/elf/code_draft.c.o: PRELOAD_REGISTERS =
# These loops are memcpy and its kin, and must not be turned into calls to themselves.
$(BUILD)/obj/preload/base/string.c.o: PRELOAD_REGISTERS += -ffreestanding

.PHONY: preload
all: preload
preload: $(BUILD)/libtscprof.so

$(BUILD)/obj/preload/%.c.o: preload/%.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(PRELOAD_FLAGS) $(PRELOAD_REGISTERS) -c -o $@ $<

# Line tables for a million stub instructions would outweigh the library, hence -g0.
$(BUILD)/obj/preload/%.S.o: preload/%.S
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(PRELOAD_FLAGS) -g0 -c -o $@ $<

# initfirst lets us see the constructors of other libraries. Sorting serves MEMORY_LARGE.
$(BUILD)/libtscprof.so: $(PRELOAD_OBJECTS) preload/libtscprof.map preload/tables.ld
	$(CC) $(LDFLAGS) -shared -nostartfiles -Wl,-soname,libtscprof.so,-T,preload/tables.ld \
		-Wl,-z,initfirst,-z,now,-z,relro,-z,defs,-z,nodelete,-z,noexecstack \
		-Wl,--sort-section=name,--version-script=preload/libtscprof.map -o $@ $(PRELOAD_OBJECTS)

-include $(PRELOAD_OBJECTS:.o=.d)
