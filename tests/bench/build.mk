PACKAGES_BENCH += gdb uftrace ltrace heaptrack jq time clang sqlite3 python3 perl linux-perf g++ postgresql nginx wrk

.PHONY: bench
bench: all
	@BUILD=$(BUILD) CC='$(CC)' WARNINGS='$(WARNINGS)' tests/bench/run $(SECTIONS)
