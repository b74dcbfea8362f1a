PACKAGES_DEMO += sqlite3
PACKAGES_TEST += sqlite3 python3 git redis-server redis-tools valgrind rustc
PACKAGES_PROGRAMS += nodejs default-jdk-headless gdb clang \
	libclang-rt-dev perl golang-go libjemalloc2 chromium chromium-sandbox postgresql nginx curl \
	$(PYTHON_TEST_SUITE)
# Named for the version of Python that the distribution ships.
PYTHON_TEST_SUITE = $(shell apt-cache depends python3 | \
	sed -n 's/.*Depends: \(python3\.[0-9]*\)$$/lib\1-testsuite/p')

DEMO_TRACE := $(BUILD)/demo/trace.bin

.PHONY: demo test-programs
# Many systems' sqlite3 has SQLite built in, and then the table holds its calls into libc.
# It builds by a quiet, parallel make of its own, which must not race with other goals.
demo: $(CARRIED_ZYDIS) $(if $(filter-out demo zydis,$(MAKECMDGOALS)),all)
	@echo 'Building in $(BUILD)/ ...'
	@$(MAKE) -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) all
	@mkdir -p $(dir $(DEMO_TRACE)) && rm -f $(DEMO_TRACE)
	TSCPROF_OUTPUT=$(DEMO_TRACE) LD_PRELOAD=$(BUILD)/libtscprof.so \
		sqlite3 -init /dev/null -batch <tests/programs/workloads/orders.sql >/dev/null
	$(BUILD)/tscreport --top=12 $(DEMO_TRACE)
	@$(BUILD)/tscreport --format=json $(DEMO_TRACE) | grep -c '"name": .*"calls": [1-9]' >/dev/null || \
		{ echo 'The demo recorded no calls.' >&2; exit 1; }

test-programs: all
	@$(RUN_TESTS) $(call chosen,$(wildcard tests/programs/*.bats))
