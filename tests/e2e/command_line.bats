#!/usr/bin/env bats
# The ways in which people type a tscreport command.

load helpers
load views

@test "the command may follow options and traces" {
	drive leaf=3 outer=2 </dev/null
	local expected
	expected=$(tscreport tree --unit=ns -e leaf trace.bin)
	assert_equal "$(tscreport --unit ns -e leaf tree)" "$expected"
	assert_equal "$(tscreport -eleaf --un ns trace.bin tree)" "$expected"
	assert_equal "$(tscreport --unit=ns tree leaf trace.bin)" "$expected"
}

@test "a value or a trace may be named like a command" {
	drive leaf=3 </dev/null
	assert_contains "$(tscreport -e tree)" "-e 'tree' matches none"
	profile TSCPROF_OUTPUT=top TSCPROF_SYMBOLS=leaf ./driver leaf=4 </dev/null
	assert_calls leaf 7 trace.bin top
}

@test "help is a word too" {
	assert_equal "$(tscreport help)" "$(tscreport --help)"
	assert_equal "$(tscreport help tree)" "$(tscreport tree --help)"
}

@test "views take a function, but a mistyped trace is an error" {
	drive leaf=3 outer=2 </dev/null
	for view in tree hist slowest calls; do
		assert_equal "$(tscreport "$view" leaf)" "$(tscreport "$view" -e leaf)"
		refused 'absent: no such file, and no function' "$view" absent
		refused 'absent.bin: No such file' "$view" absent.bin
	done
}
