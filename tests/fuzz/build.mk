PACKAGES_FUZZ += clang libclang-rt-dev llvm libjansson-dev

FUZZ_SECONDS ?= 60
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZ_TARGETS := $(call chosen,$(basename $(wildcard tests/fuzz/*_fuzz.c)))
FUZZ_PROGRAMS := $(addprefix $(BUILD)/,$(FUZZ_TARGETS))

.PHONY: fuzz fuzz-programs

# The seeds come from the ordinary build, the targets from a second one with sanitizers.
fuzz: all
	@$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' fuzz-programs
	@FUZZ_SECONDS=$(FUZZ_SECONDS) $(RUN_TESTS) $(addprefix $(FUZZ_BUILD)/,$(FUZZ_TARGETS))

fuzz-programs: $(FUZZ_PROGRAMS)

$(FUZZ_PROGRAMS): $(BUILD)/%: %.c $(TOOLS_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(UNIT_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $< \
		$(filter %.o,$^) $(TOOLS_ARCHIVE) $(TOOLS_LIBS) -ljansson

-include $(FUZZ_PROGRAMS:=.d)
