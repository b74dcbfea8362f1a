#!/usr/bin/env bats
# Warnings follow -e, and -q drops them.

load faults

@test "a warning about a pattern is shown only if -e selects what it names" {
	profile TSCPROF_SYMBOLS=tick,nest,absent,setjmp,_setjmp ./actor ticks=1
	assert_contains "$(report .warnings)" "'absent' matched no function"
	assert_equal "$(report .warnings -e tick)" '[]'
	assert_equal "$(report .warnings -e tick,nest)" "[\"never called: 'nest'\"]"
	assert_equal "$(report '[.warnings[][:8]]' -e 'tick,abs*')" "[\"'absent'\"]"
	refute_contains "$(report .warnings -e '!absent')" absent
}

@test "a glob's warning counts only the selected functions, and the first line the whole run" {
	profile TSCPROF_SYMBOLS='*' ./actor ticks=1 vfork=./actor
	assert_contains "$(warnings)" 'calls may be missed'
	assert_equal "$(report .warnings -e tick)" '[]'
	assert_equal "$(tscreport -e tick | head -n 1)" "$(tscreport | head -n 1)"
}

@test "untimed and open calls are named only if selected, and the ending always" {
	run -137 profile ./actor ticks=1 end=kill
	assert_contains "$(warnings -e during)" 'in flight, so counted but not timed: during'
	assert_equal "$(warnings -e tick)" 'the run was cut short by a kill or a crash'
	tar -xf "$ROOT/tests/formats/2/causes.tar.xz"
	assert_contains "$(warnings -e who_calls)" 'who_calls (3)'
	refute_contains "$(warnings -e who_calls)" own_function
}

@test "-q drops the warnings of every command, and nothing else" {
	run -137 profile ./actor ticks=1 end=kill
	local view
	for view in report 'report --format=csv' tree hist slowest calls info symbols top \
		'diff trace.bin trace.bin' 'export --format=folded'; do
		# shellcheck disable=SC2086 # A view is several words.
		bounded tscreport $view >loud 2>&1 && bounded tscreport -q $view >quiet 2>&1
		grep -q 'warning: ' loud
		assert_equal "$(grep . quiet)" "$(grep . loud | grep -v 'warning: ')"
	done
	assert_equal "$(report .warnings --quiet)" '[]'
	run -2 tscreport -q absent.bin
	assert_contains "$output" absent.bin
}
