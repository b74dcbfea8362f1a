PACKAGES_BENCH += uftrace ltrace jq time clang sqlite3 python3 redis-server redis-tools

.PHONY: bench
bench: all
	@BUILD=$(BUILD) CC='$(CC)' WARNINGS='$(WARNINGS)' tests/bench/run $(SECTIONS)
