PACKAGES_LINT += clang clang-format clang-tidy eslint shellcheck libc6-dev-arm64-cross libcmocka-dev g++ libjansson-dev

# `make lint FILES=...` checks only those files and directories.
FILES ?= $(wildcard preload include tools tests .ci)
ifneq ($(filter lint%,$(MAKECMDGOALS)),)
LINT_FILES := $(patsubst $(CURDIR)/%,%,$(shell find $(FILES) -type f))
ifneq ($(.SHELLSTATUS),0)
$(error FILES names something that does not exist)
endif
SCRIPTS := $(sort $(filter %.sh %.bash %.bats,$(LINT_FILES)) \
	$(shell grep -lIE '^.!/.*\<(ba)?sh$$' /dev/null $(LINT_FILES)))
endif
C_FILES := $(filter %.c %.cpp %.h,$(LINT_FILES))
JS_FILES := $(filter tools/%.js tests/e2e/browser/%.mjs tests/bench/%.mjs,$(LINT_FILES))
TIDY_GOALS := $(addprefix tidy/,$(filter-out %.h,$(C_FILES)))

# Each file is read with the flags that build it. A header is checked where it is included.
TIDY_FLAGS = $(COMMON_FLAGS)
tidy/preload/%: TIDY_FLAGS = $(COMMON_FLAGS) $(PRELOAD_FLAGS)
tidy/tools/% tidy/tests/e2e/programs/names/paste_back.c tidy/tests/programs/workloads/demangler.c: \
	TIDY_FLAGS = $(TOOLS_FLAGS)
tidy/tests/unit/% tidy/tests/fuzz/%: TIDY_FLAGS = $(UNIT_FLAGS)
$(filter %.cpp,$(TIDY_GOALS)): TIDY_FLAGS = $(filter-out -std=%,$(COMMON_FLAGS)) -std=gnu++17

AARCH64_TIDY_GOALS := $(foreach goal,$(TIDY_GOALS),$(if $(findstring aarch64,$(goal)),$(goal)))
$(AARCH64_TIDY_GOALS): TIDY_FLAGS = --target=aarch64-linux-gnu $(COMMON_FLAGS) \
	-isystem /usr/aarch64-linux-gnu/include -idirafter /usr/include \
	$(subst x86_64,aarch64,$(filter -I% -D%,$(PRELOAD_FLAGS) $(TOOLS_FLAGS)))

.PHONY: lint lint-layers lint-format lint-tidy lint-shell lint-js $(TIDY_GOALS)
lint: lint-layers lint-format lint-shell lint-js lint-tidy

lint-layers:
	@tests/lint/check-layers preload tools

lint-format:
	@$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))

lint-shell:
	@$(if $(SCRIPTS),shellcheck --external-sources --source-path=SCRIPTDIR $(SCRIPTS))

# Only Debian's own node looks for Debian's modules unasked.
lint-js:
	@$(if $(JS_FILES),NODE_PATH=/usr/share/nodejs eslint --format=unix --no-eslintrc -c tests/lint/eslint.json $(JS_FILES))

lint-tidy: $(TIDY_GOALS)

# Without carets, clang does not announce the warnings that it hid in system headers.
$(TIDY_GOALS): tidy/%:
	@clang-tidy --quiet $* -- $(filter-out -MMD -MP,$(TIDY_FLAGS)) -fno-caret-diagnostics \
		-Wno-unknown-warning-option -Wno-ignored-optimization-argument -Qunused-arguments
