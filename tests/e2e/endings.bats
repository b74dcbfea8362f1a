#!/usr/bin/env bats
# Counts are exact however a run ends. `make test-kills` runs this with many more kills.

load faults

: "${KILLS:=40}" "${TEST_SEED:=1}"

# kill_victims PRELOAD SHAPE THREADS [WRAPPER...]
kill_victims() {
	build_program faults/victim -lticks
	build_program faults/killer -I"$ROOT/preload"
	# Without fences, the fold is a larger share of the victim's time.
	TIMEOUT_SECONDS=$((TIMEOUT_SECONDS + KILLS)) TSCPROF_FENCE=none \
		"${4:-bounded}" ./killer "$1" "$TEST_SEED" "$KILLS" "$2" "$3" >result ||
		fail "$(<result)"
	((KILLS < 500)) || refute_contains " $(<result)" " 0 kills"
	echo "# $(<result)" >&3
}

@test "the report says how a run was cut short, and in which call" {
	for way in _exit abort segv exec kill; do
		run profile ./actor ticks=10000 thread=10000 "end=$way"
		assert_calls tick 20000
		assert_equal "$(field tick timed) $(field during calls)" "20000 1"
		assert_equal "$(report '.runs[0].cut_short')" true
		assert_contains "$(warnings)" "in flight, so counted but not timed: during"
	done
}

@test "a kill at any moment of a flat loop" {
	kill_victims "$PRELOAD" flat 1
}

@test "a kill at any moment of nested calls" {
	kill_victims "$PRELOAD" nested 1
}

@test "a kill at any moment of several threads" {
	kill_victims "$PRELOAD" nested 3
}

@test "a kill at any moment while every call is kept" {
	TSCPROF_KEEP=all kill_victims "$PRELOAD" nested 1
}

@test "a kill at any moment of a child, whose ring the next one takes over" {
	kill_victims "" nested 2 profile
}

@test "a trace that is being written never reads as damaged, nor as fewer calls than before" {
	build_program faults/victim -lticks
	LD_PRELOAD=$PRELOAD timeout -s KILL "$TIMEOUT_SECONDS" ./victim tally nested 2 3>&- &
	local writer=$! previous=0 calls text=
	eventually test -s tally
	for _ in {1..20}; do
		text=$(bounded tscreport --format=csv 2>&1) || break
		calls=$(awk -F, '$1 == "tick" { calls = $2 } END { print calls + 0 }' <<<"$text")
		if ((calls < previous)) || [[ $text == *damaged* ]]; then
			break
		fi
		previous=$calls text=
	done
	kill "$writer"
	assert_equal "$text" ""
	((previous > 0))
}
