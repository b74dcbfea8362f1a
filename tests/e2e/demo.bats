#!/usr/bin/env bats
# `make demo`, on the build that is there.

load helpers

demo() {
	bounded make -C "$ROOT" demo BUILD="$BUILD" CC="$CC" DEMO_TRACE="$PWD/trace.bin" MAKE=true
}

@test "the demo prints a table of calls" {
	require sqlite3
	run -0 demo
	assert_contains "$output" FUNCTION
	(($(report '.functions | length') > 5))
}

@test "the demo fails if it records no call" {
	echo 'int main(void) { return 0; }' | $CC -x c -o sqlite3 -
	PATH=$PWD:$PATH run -2 demo
	assert_contains "$output" 'recorded no calls'
}
