PACKAGES_TEST += libcmocka-dev libjansson-dev bats jq g++

# TESTS narrows a run to the files whose path holds one of its words.
chosen = $(if $(TESTS),$(sort $(foreach word,$(TESTS:.c=),$(foreach file,$1,$(if \
	$(findstring $(word),$(file)),$(file))))),$1)
RUN_TESTS = BUILD=$(BUILD) CC='$(CC)' CXX='$(CXX)' WARNINGS='$(WARNINGS)' tests/run

UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))
UNIT_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
# It stops after every instruction, which takes half an hour where each is instrumented.
UNIT_PROGRAMS := $(filter-out $(if $(findstring -fsanitize,$(CFLAGS)),%/fold_kill_test),$(UNIT_PROGRAMS))
UNIT_FLAGS = $(TOOLS_FLAGS) -Itests/unit

UNIT_TESTS := $(call chosen,$(UNIT_PROGRAMS))
E2E_TESTS := $(call chosen,$(wildcard tests/e2e/*.bats tests/programs/counts_*.bats))
TRANSPARENCY_TESTS := $(call chosen,$(wildcard tests/transparency/cases/*/case.json))

$(UNIT_SUPPORT) $(UNIT_PROGRAMS:=.o): $(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(UNIT_FLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# A test can name further objects as prerequisites of its program.
$(UNIT_PROGRAMS): %: %.o $(UNIT_SUPPORT) $(TOOLS_ARCHIVE)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(TOOLS_ARCHIVE) $(TOOLS_LIBS) -lcmocka -ljansson -lm

-include $(UNIT_SUPPORT:.o=.d) $(UNIT_PROGRAMS:=.d)

.PHONY: test test-unit test-e2e test-transparency unit-programs
unit-programs: $(UNIT_TESTS)

test: all unit-programs
	@$(RUN_TESTS) $(E2E_TESTS) $(TRANSPARENCY_TESTS) $(UNIT_TESTS)

test-unit: unit-programs
	@$(RUN_TESTS) $(UNIT_TESTS)

test-e2e: all
	@$(RUN_TESTS) $(E2E_TESTS)

test-transparency: all
	@$(RUN_TESTS) $(TRANSPARENCY_TESTS)
