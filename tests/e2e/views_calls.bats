#!/usr/bin/env bats
# tscreport slowest and calls.

load helpers
load views

@test "the slowest call is found long after the ring has lost it" {
	drive TSCPROF_ARGS=nap:arg1 rest=0 rest=300 rest=0 thread=1 outer=50000
	assert_equal "$(report '.calls[0] | [.value, .caller, .enclosing, .duration >= 299e6, .thread == .process]' \
		slowest -e nap --unit=ns)" '[300,"rest","rest",true,true]'
	assert_equal "$(report '.calls[0].site' slowest -e rest)" \
		"driver.c:$(grep -n 'site: rest' "$PROGRAMS/views/driver.c" | cut -d: -f1)"
	assert_equal "$(report '.calls' calls -e nap)" '[]'
}

@test "the slowest come first, and the list ends where calls were not kept" {
	drive outer=1000
	assert_equal "$(report '[.calls[].duration] | [length, . == (sort | reverse)]' slowest)" '[20,true]'
	assert_equal "$(report '.calls | length' slowest -e outer --top=100)" 32
	assert_contains "$(report .warnings slowest -e outer --top=100)" 'ends after 32 calls'
}

@test "calls are listed as they were entered, even if the clock cannot tell" {
	local one='outer0 middle1 leaf2 leaf2 leaf1'
	for clock in auto gettimeofday; do
		drive TSCPROF_CLOCK=$clock outer=2 thread=1 leaf=1
		assert_equal "$(report '[.calls[] | "\(.name)\(.depth)"] | join(" ")' calls)" \
			"$one $one $one leaf0"
	done
}

@test "the listing says how many of the calls it covers" {
	drive leaf=100000
	assert_equal "$(report '[.calls_made, .calls_kept < 100000, .calls_kept == (.calls | length),
		.first_ns == .calls[0].start_ns, .last_ns >= .calls[-1].start_ns]' calls)" \
		'[100000,true,true,true,true]'
	assert_contains "$(tscreport calls --top=1)" 'of 100,000 calls kept, from 0.'
}

@test "more calls than memory holds stay in order" {
	drive TSCPROF_KEEP=all TSCPROF_ARGS=echo_long:arg1 range=150000
	tscreport calls --format=csv | cut -d, -f4 | cmp - <(echo value && seq 0 149999)
	assert_equal "$(report '[.calls[].value]' calls --last=2)" '[149998,149999]'
	assert_equal "$(report '[.calls[].value]' calls --top=2)" '[0,1]'
	TMPDIR=absent refused 'cannot sort in absent' calls
}

@test "calls can be chosen by time and thread" {
	drive leaf=2 rest=2 thread=1 leaf=1
	middle=$(report '.calls[0].start_ns + 1e6' calls -e nap)ns
	assert_equal "$(report '[.calls[].name]' calls --from="$middle" --to="$middle")" '["rest","nap"]'
	thread=$(report '.calls[0].thread' calls -e outer)
	assert_equal "$(report '[.calls[].thread_name] | [length, unique]' calls --thread="$thread")" \
		'[5,["helper"]]'
}

@test "what sampling hides is said" {
	drive TSCPROF_SAMPLE=16 leaf=2000
	assert_contains "$(report .warnings slowest)" sampling
	assert_contains "$(report .warnings calls)" sampling
}

@test "a stripped or rebuilt binary gives offsets" {
	drive rest=0
	build_program views/driver -lwork -O0
	for view in slowest calls; do
		assert_contains "$(report '.calls[0].site' $view -e rest)" driver+0x
		assert_equal "$(report '[.warnings[] | select(test("rebuilt"))] | length' $view)" 1
	done
	strip driver
	drive rest=0
	assert_equal "$(report '.calls[0] | [.caller, .site[:9]]' slowest -e rest)" '[null,"driver+0x"]'
}
