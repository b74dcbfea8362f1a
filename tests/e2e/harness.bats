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

# unexpected_skips OPTION REASON...: what CI objects to, after a file that skipped for each reason.
unexpected_skips() {
	local reasons=("${@:2}")
	fake_test skipping 0 "${reasons[@]/#/ok 1 a # skip }"
	"$ROOT/tests/run" ./skipping | "$ROOT/tests/skips/unexpected" "$1"
}

@test "a skip for a missing package, or for no known reason, is unexpected" {
	run -0 unexpected_skips '' 'gdb is not installed' 'no reason'
	assert_equal "$output" $'ok 1 a # skip gdb is not installed\nok 1 a # skip no reason'
}

@test "a skip is expected only where its reason is true" {
	local reasons=('for aarch64 only' 'for x86_64 only' 'qemu does not follow exec')
	run -0 unexpected_skips --emulated "${reasons[@]}"
	assert_equal "$output" 'ok 1 a # skip for aarch64 only'
	run -0 unexpected_skips '' "${reasons[@]}"
	assert_equal "$output" "ok 1 a # skip for $(uname -m) only"$'\nok 1 a # skip qemu does not follow exec'
}

@test "a skip for want of perf events is expected only where the kernel refuses them" {
	counts_software_events || skip 'this kernel allows no perf events'
	require_strace
	echo 'ok 1 a # skip this kernel allows no perf events' >log
	assert_equal "$("$ROOT/tests/skips/unexpected" <log)" "$(<log)"
	run -0 strace -f -qq -o /dev/null -e inject=perf_event_open:error=EACCES \
		"$ROOT/tests/skips/unexpected" <log
	assert_equal "$output" ''
}
