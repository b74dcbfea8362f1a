#!/usr/bin/env bats
# Calls that outlive an exec, a stack or a thread nest as they ran, whether or not the run is killed.

load faults

# wander WAY [kill]: the shell's remark about a kill is dropped.
wander() {
	[[ -e wanderer ]] || build_program faults/wanderer -lticks
	{ profile ./wanderer "$@" || true; } 2>/dev/null
}

# shellcheck disable=SC2016 # These are jq's variables.
CHAINS='.tree as $t | def chain: (if .parent then ($t[.parent - 1] | chain) + ">" else "" end) + .name;
	[$t[] | "\(chain)=\(.calls)"] | sort | join(" ")'

@test "a call keeps its children after an exec has failed inside it" {
	for ending in '' kill; do
		wander exec $ending
		assert_equal "$(report "$CHAINS" tree --threshold=0)" 'during=100 during>tick=100 tick=1'
		assert_equal "$(field during timed)" 100
		refute_contains "$(report '.runs[0].ending')" exec
	done
}

@test "a recursion over ever higher stacks counts once" {
	for ending in '' kill; do
		wander climb $ending
		assert_equal "$(report '[.tree[] | select(.parent | not) | .calls]' tree --threshold=0)" '[1]'
		assert_equal "$(field during 'total <= 1.001 * .max')" true
	done
}

@test "calls that change threads are paired with their own exits" {
	for ending in '' kill; do
		# The calls follow one another, so together they cannot outlast their loop.
		loop_ns=$(wander hop $ending)
		assert_equal "$(field during timed)" 6000
		assert_equal "$(field during "total <= 1.01 * $loop_ns" --unit=ns)" true
		refute_contains "$(warnings)" 'never returned'
	done
}
