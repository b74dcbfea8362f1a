#!/usr/bin/env bats
# The first screen, on ordinary programs and in a narrow terminal.

load helpers

@test "the summary breaks between its items" {
	profile sleep 0
	run -0 env COLUMNS=60 tscreport
	assert_contains "$output" ' calls, none lost'
	assert_contains "$output" ', subtracted'
	refute_contains "$output" $'·\n'
	refute_contains "$output" $'\n  ·'
	refute_contains "$output" $'probe\n'
}

@test "a shell's _exit and a wrapper's exec are no cause for a warning" {
	profile env sh -c true
	refute_contains "$(report .warnings)" 'cut short'
}

@test "a long C++ name loses its arguments before its last part" {
	build_program long_names
	profile ./long_names
	run -0 env COLUMNS=50 tscreport --columns=name,calls
	assert_contains "$output" '::basic_string<…>::find(…) const'
}

@test "a glob over an object does not warn of the compiler's start code" {
	build_program launcher/obedient
	profile TSCPROF_SYMBOLS=@obedient ./obedient </dev/null
	assert_calls main 1
	refute_contains "$(report .warnings)" frame_dummy
}
