#!/usr/bin/env bats
# Counts in real programs, against callgrind or against what the input dictates.

load helpers

@test "sqlite3: counts agree with callgrind" {
	local functions=(sqlite3_step sqlite3_prepare_v2 sqlite3_column_text sqlite3_finalize)
	local shell=(sqlite3 -init /dev/null -batch :memory: '
		CREATE TABLE numbers AS SELECT value FROM generate_series(1, 2000);
		SELECT value, value * value FROM numbers ORDER BY -value')
	callgrind counts "${shell[@]}" >expected
	profile TSCPROF_SYMBOLS="${functions[*]}" "${shell[@]}" >actual
	cmp expected actual
	assert_calls_as_callgrind counts "${functions[@]}"
}

@test "python3: counts in a library that arrives by dlopen agree with callgrind" {
	local rows python=(/usr/bin/python3 -S -B -c "$PYTHON_INSERTS")
	export PYTHONHASHSEED=0
	for rows in 1000 3000; do
		callgrind "counts.$rows" "${python[@]}" "$rows"
		profile TSCPROF_SYMBOLS=sqlite3_step,malloc TSCPROF_OUTPUT="$rows.bin" "${python[@]}" "$rows"
	done
	assert_calls sqlite3_step "$(callgrind_calls counts.3000 sqlite3_step)" 3000.bin

	# Start-up's own mallocs depend on the environment, so compare those of the further rows.
	local further=$(($(callgrind_calls counts.3000 malloc) - $(callgrind_calls counts.1000 malloc)))
	((further > 2000))
	assert_calls malloc $(($(field malloc calls 1000.bin) + further)) 3000.bin
}

@test "git: one compression for each new object, and counts agree with callgrind" {
	local n
	for n in {1..50}; do
		seq "$n" >"file$n"
	done
	git init --quiet --bare one
	git init --quiet --bare two
	callgrind counts git --git-dir=one hash-object -w file* >expected
	profile TSCPROF_SYMBOLS='deflate*' git --git-dir=two hash-object -w file* >actual
	cmp expected actual
	assert_calls deflateInit_ 50
	assert_calls_as_callgrind counts deflate deflateEnd
}

@test "Rust: calls made without a PLT are counted in every thread" {
	require rustc
	rustc -O -o threads "$WORKLOADS/threads.rs"
	profile TSCPROF_SYMBOLS=getppid,pthread_create ./threads
	assert_calls pthread_create 4
	assert_calls getppid 4000
	assert_equal "$(field getppid timed)" 4000
}
