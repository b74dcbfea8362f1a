#!/usr/bin/env bats
# CPython's own tests, none of which uses the network, with every function wrapped.

export TIMEOUT_SECONDS=900
load helpers

# What each test file ran, and which of its tests failed.
outcomes() {
	grep -E '^(Ran [0-9]+ test|OK\b|FAILED|FAIL:|ERROR:|Fatal|== Tests result)' "$1" |
		sed -E 's/ in [0-9.]+s$//'
}

# Some tests fail natively on some systems, so outcomes are compared and need not be good.
assert_suite_as_native() {
	local suite=(/usr/bin/python3 -B -m test --verbose --use=none "${@/#/test_}")
	export TMPDIR=$PWD
	observe native bounded "${suite[@]}" & # Side by side, as many of them sleep.
	observe profiled profile_everything "${suite[@]}"
	wait $!
	(($(grep -c '^Ran [1-9]' native/stdout) >= $#)) || fail "$(tail native/std*)"
	diff <(outcomes native/stdout) <(outcomes profiled/stdout)
	diff native/status profiled/status
	assert_trace_is_sound
}

@test "CPython: the language" {
	assert_suite_as_native builtin class descr dict exceptions float gc generators coroutines \
		hash list long set sort types unicode weakref
}

@test "CPython: extension modules and their libraries" {
	assert_suite_as_native array bz2 cmath csv ctypes hashlib json lzma math pyexpat re \
		struct zlib
}

@test "CPython: files, descriptors and limits" {
	assert_suite_as_native fcntl fileio glob locale mmap posix resource select tempfile time
}

@test "CPython: threads, signals and child processes" {
	assert_suite_as_native faulthandler fork1 popen signal subprocess thread threading \
		threading_local wait4
}
