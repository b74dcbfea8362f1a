#!/usr/bin/env bats
# The regions of tscprof.h under the preload.
load helpers

ROUNDS=20000

setup_file() {
	compile "$BATS_FILE_TMPDIR/regions" header/regions
}

# scenario NAME [VARIABLE=VALUE...]
scenario() {
	profile TSCPROF_SYMBOLS=getppid "${@:2}" "$BATS_FILE_TMPDIR/regions" "$1"
}

# assert_timed REGION CALLS [TIMED]
assert_timed() {
	assert_calls "$1" "$2"
	assert_equal "$(field "$1" timed) timed" "${3:-$2} timed"
}

# Every call is counted, and about one in eight has a duration that makes sense.
assert_sampled() {
	assert_calls "$1" "$2"
	assert_equal "$(field "$1" "timed > $2 / 16 and .timed < $2 / 4 and .max < 1e12")" true
	# A preemption in a timed call may rightly bring the warning about slow samples.
	refute_contains "$(report '.warnings | map(select(test("slow samples") | not))')" "$1"
}

@test "regions nest with wrapped calls" {
	scenario nested
	for name in outer inner getppid; do
		assert_timed $name $ROUNDS
	done
	assert_equal "$(field outer 'self < .total' --raw)" true
	assert_equal "$(field inner 'self == .total' --raw)" true
}

@test "without the preload they leave nothing behind" {
	"$BATS_FILE_TMPDIR/regions" nested
	assert_equal "$(ls -A)" ''
}

@test "a region's site is the line of its begin" {
	scenario nested
	line=$(grep -n 'TSCPROF_BEGIN("inner")' "$PROGRAMS/header/regions.c" | cut -d: -f1)
	assert_equal "$(field inner site --by=site)" "regions.c:$line"
}

@test "each thread has regions of its own" {
	scenario threads
	assert_timed outer $((4 * ROUNDS))
}

@test "a region that is open at a fork is counted once" {
	scenario forked
	assert_timed outer $((2 * ROUNDS))
	assert_timed across 1
}

@test "regions may overlap" {
	scenario overlapping
	assert_timed first $ROUNDS
	assert_timed second $ROUNDS
}

@test "an excluded region does not disturb one that it overlaps" {
	scenario overlapping TSCPROF_SYMBOLS='!second'
	assert_timed first $ROUNDS
	assert_calls second 0
}

@test "an unmatched end is reported, and harms nothing" {
	scenario unmatched
	assert_timed sound 1
	assert_timed endless 1 0
	assert_calls stray 0
	assert_contains "$(report .warnings)" stray
}

@test "a region may recurse deeply" {
	scenario deep
	assert_timed level 2000
	scenario deep TSCPROF_SAMPLE=8
	assert_sampled level 2000
}

@test "a pause hides what begins during it" {
	scenario paused
	assert_timed before 1
	assert_calls during 0
	assert_timed outer $ROUNDS
	assert_timed getppid $ROUNDS
	refute_contains "$(report .warnings)" during
}

@test "sampling counts every region, nested or overlapping" {
	scenario nested TSCPROF_SAMPLE=8
	assert_sampled outer $ROUNDS
	assert_sampled inner $ROUNDS
	scenario overlapping TSCPROF_SAMPLE=8
	assert_sampled first $ROUNDS
	assert_sampled second $ROUNDS
}

@test "a signal handler may hold a region" {
	signals=$(scenario interrupted)
	assert_timed outer $ROUNDS
	assert_calls handler "$signals"
}

@test "a plugin's regions are seen from its constructor on, each time it is loaded" {
	build_library header/plugin
	scenario plugin
	assert_timed loading 3
	assert_timed working 3
}

@test "an exception ends a scope, and abandons a begin" {
	build_program header/throwing
	profile ./throwing
	assert_timed attempt 500
	assert_timed scoped 500
	assert_timed abandoned 500 0
}

@test "a name may be chosen at run time, and changed once it has been used" {
	scenario dynamic
	assert_equal "$(report '[.functions[] | select(.name | startswith("kind ")) | .timed]')" \
		"$(jq -nc "[range(10) | 4 * $ROUNDS / 10]")"
	assert_timed mixed $((3 * 4 * ROUNDS))
	assert_equal "$(report '[.functions[] | select(.name == "mixed") | .calls]' --by=site)" \
		"[$((4 * ROUNDS)),$((4 * ROUNDS)),$((4 * ROUNDS))]"
	refute_contains "$(report .warnings)" unmatched
}

@test "names chosen at run time can be excluded and sampled" {
	scenario dynamic TSCPROF_SYMBOLS='!kind*' TSCPROF_SAMPLE=8
	assert_calls 'kind 3' 0
	assert_sampled mixed $((3 * 4 * ROUNDS))
}

@test "names past the limit share one row" {
	scenario many_names
	assert_timed 'request 4095' 2
	assert_calls 'request 4096' 0
	assert_timed '(other names)' $((2 * (5000 - 4096)))
}
