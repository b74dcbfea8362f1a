#!/usr/bin/env bats
# A function that reads its return address must find its true caller, however it was built.

load helpers

setup() {
	[[ $(uname -m) == x86_64 ]] || skip 'only x86-64 patches code that has no padding'
	enter_scratch
}

# in_each_build COMMAND: gives it the compiler's flags.
in_each_build() {
	local code tables
	for code in -O0 -Os -O2 '-O2 -fno-omit-frame-pointer' '-O2 -fstack-clash-protection' '-O2 -fno-plt'; do
		for tables in -fasynchronous-unwind-tables -fno-asynchronous-unwind-tables; do
			echo "$code $tables"
			# shellcheck disable=SC2086 # Each flag is a word.
			"$1" $code $tables
		done
	done
}

# assert_callers_are_true PATTERNS
assert_callers_are_true() {
	run -0 profile TSCPROF_SYMBOLS="$1" ./asker
	assert_equal "$output" ''
	assert_equal "$(report '[.functions[] | select(.name | test("^plain_")) | .timed]')" '[1,1,1]'
}

patch_program() {
	build_program patch/asker "$PROGRAMS/patch/readers.c" "$@"
	assert_callers_are_true 'reads_*@asker,plain_*@asker'
	assert_equal "$(report '[.symbols[] | select(.note // "" | test("return address"))] | length' symbols)" 9
}

call_library() {
	build_library patch/readers "$@"
	build_program patch/asker -lreaders
	assert_callers_are_true ''
	assert_calls reads_in_a_case 1
	assert_contains "$(report .warnings)" '9 calls counted but not timed, because the function may read its return address'
	assert_callers_are_true 'reads_*@libreaders,plain_*@libreaders'
}

@test "a program's own readers are refused, with or without unwind tables" {
	in_each_build patch_program
}

@test "readers in a library are counted and not timed, with or without unwind tables" {
	in_each_build call_library
}

@test "a patched function that jumps through a slot to a reader is counted and not timed" {
	build_library patch/readers
	printf '%s\n' 'void *reads_at_once(long);' 'extern char __executable_start[], etext[];' \
		'__attribute__((noinline)) char *relay(long x) { return reads_at_once(x); }' \
		'int main(void) { char *at = relay(0); return at < __executable_start || at > etext; }' >relay.c
	local binding
	for binding in -Wl,-z,lazy -Wl,-z,now -fno-plt; do
		$CC -O2 $binding -o relay relay.c ./libreaders.so
		profile TSCPROF_SYMBOLS=relay ./relay
		assert_calls relay 1
	done
}
