#!/usr/bin/env bats
# --all: what it selects, and what the report says of it.

load helpers

setup() {
	enter_scratch
	[[ $(uname -m) == x86_64 ]] || skip 'only x86-64 patches code that has no padding'
	build_library hot/layers
	build_program hot/mixed -llayers
}

@test "--all selects library calls, and the own functions of the program and its libraries" {
	bounded tscprof -q --all ./mixed library
	for name in main outer inner getppid; do
		assert_calls "$name" 1
	done
	assert_equal "$(report '[.symbols[] | select(.name == "_int_malloc")]' symbols)" '[]'
	refute_contains "$(report .warnings)" stripped
	refute_contains "$(report .warnings)" '**'
}

@test "TSCPROF_ALL reaches a child's library that is opened later" {
	cp liblayers.so libplugin.so
	profile TSCPROF_ALL=yes sh -c './mixed open ./libplugin.so; true'
	assert_calls inner 1
	assert_contains "$(field inner object)" libplugin.so
	refute_contains "$(report .warnings)" stripped
}

@test "exclusions, patterns and values apply beside all = yes" {
	printf '%s\n' 'all = yes' '!inner' '!getppid' mallco 'args = outer:arg1' >settings
	bounded tscprof -q -c settings ./mixed library
	assert_calls main 1
	assert_calls outer 1
	assert_calls inner 0
	assert_calls getppid 0
	assert_contains "$(report .warnings)" "'mallco' matched no function"
}

@test "--all says once that files are stripped" {
	strip mixed liblayers.so
	bounded tscprof -q --all sh -c './mixed library; ./mixed library'
	assert_calls outer 2
	run -0 report '.warnings[] | select(contains("stripped"))'
	assert_equal "${#lines[@]}" 1
	assert_contains "$output" mixed
	assert_contains "$output" liblayers.so
}
