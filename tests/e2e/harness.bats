#!/usr/bin/env bats
# The test runner must not let a failure pass for a success.

load helpers

# fake_test NAME STATUS LINE...: a program that prints the lines and ends with the status.
fake_test() {
	printf '%s\n' "${@:3}" >"$1.tap"
	printf '#!/bin/sh\ncat %s.tap\nexit %d\n' "$1" "$2" >"$1"
	chmod +x "$1"
}

@test "the runner sums passes and skips over all files" {
	fake_test one 0 'ok 1 - a' 'ok 2 - b # skip no PMU'
	fake_test two 0 'ok 1 - a' 'not ok 2 # SKIP b'
	run -0 "$ROOT/tests/run" ./one ./two
	assert_equal "${lines[-1]}" '2 passed, 0 failed, 2 skipped'
}

@test "the runner counts a failure, a crash and an empty file as failed" {
	fake_test failing 1 'ok 1 - a' 'not ok 2 - b' '# the reason'
	fake_test crashing 139 'ok 1 - a'
	fake_test empty 0
	run -1 "$ROOT/tests/run" ./failing ./crashing ./empty
	assert_contains "$output" 'the reason'
	assert_equal "${lines[-1]}" '2 passed, 3 failed'
}

@test "the runner refuses to run nothing" {
	run -2 "$ROOT/tests/run"
}
