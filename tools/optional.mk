# Finds the optional libraries. One that is missing costs its feature, and the build says which.
# WITHOUT='zydis capstone libiberty' leaves out those that are there.

# $(call declares,LIBRARY,HEADER,NAME) is 1 if the header is found and holds the name.
declares = $(if $(filter $1,$(WITHOUT)),,$(shell $(CC) $(CPPFLAGS) -E -P -include $2 -x c \
	/dev/null 2>/dev/null | grep -qw $3 && echo 1))

# $(call linker_finds,FILE) is the path of a library, wherever LDFLAGS and the linker may lead.
linker_finds = $(firstword $(shell $(CC) $(LDFLAGS) -shared -nostdlib -l:$1 -Wl,--trace \
	-o /dev/null 2>/dev/null | grep -o '/[^ ()]*/$1'))
directories_of = $(sort $(dir $(realpath $(foreach file,$1,$(call linker_finds,$(file))))))

# $(call run_path,FILES) makes the libraries of a private prefix be found at run time too.
comma := ,
run_path = $(addprefix -Wl$(comma)-rpath$(comma),$(filter-out \
	$(call directories_of,libc.so.6),$(call directories_of,$1)))

include tools/zydis.mk

HAVE_CAPSTONE := $(call declares,capstone,capstone/capstone.h,ARM64_INS_BLR)
# Debian gives libiberty's header a directory of its own, and Red Hat does not.
demangles = $(or $(call declares,libiberty,libiberty/demangle.h,$1),$(call \
	declares,libiberty,demangle.h,$1))
HAVE_RUST_DEMANGLER := $(call demangles,rust_demangle_callback)
HAVE_LIBIBERTY := $(or $(HAVE_RUST_DEMANGLER),$(call demangles,cplus_demangle_v3_callback))

OPTIONAL_FLAGS := $(foreach name,ZYDIS CAPSTONE LIBIBERTY RUST_DEMANGLER,$(if \
	$(HAVE_$(name)),-DHAVE_$(name))) $(ZYDIS_FLAGS)

# What tests one of those macros depends on this file, which changes only when they do.
OPTIONAL := $(BUILD)/optional-flags
$(OPTIONAL): $(CARRIED_ZYDIS) always
	@mkdir -p $(@D)
	@echo '$(OPTIONAL_FLAGS)' | cmp -s - $@ || echo '$(OPTIONAL_FLAGS)' >$@

# $(call unless,FOUND,SENTENCE)
unless = $(if $1,,echo 'note: $(strip $2)' >&2;)

.PHONY: always missing-libraries
all: missing-libraries
missing-libraries: preload tools
	@: ; $(call unless,$(HAVE_ZYDIS),built without Zydis 4: on x86-64 it cannot time functions \
		that a program calls directly or annotate them. `make zydis` fetches it.) \
	$(call unless,$(HAVE_CAPSTONE),built without Capstone: it cannot annotate aarch64 code.) \
	$(call unless,$(HAVE_LIBIBERTY),built without libiberty: parameters and template \
		arguments may be missing from C++ and Rust names and not match in patterns.) \
	$(call unless,$(call linker_finds,libpfm.so.4),without libpfm4 --counters knows only the \
		generic and the raw event names. Installing it needs no rebuild.)
