#!/usr/bin/env bats
# Dense calls are counted exactly, and only some are timed.
load helpers

MANY=2000000

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_library sampling/dense
	build_program sampling/crowd -ldense
}

setup() {
	enter_scratch
	CROWD=$BATS_FILE_TMPDIR/crowd
}

# crowd SCENARIO COUNT [VARIABLE=VALUE...]
crowd() {
	profile TSCPROF_SYMBOLS='*@libdense' "${@:3}" "$CROWD" "$1" "$2"
}

# holds FUNCTION CONDITION [TSCREPORT-ARGUMENT...]
holds() {
	assert_equal "$(field "$1" " | if $2 then \"yes\" else . end" "${@:3}")" yes
}

# assert_mostly_skipped FUNCTION CALLS
assert_mostly_skipped() {
	holds "$1" ".calls == $2 and .timed > 0 and .timed < $2 / 4 and .estimated"
}

@test "by default a dense function is counted, and a few of its calls are timed" {
	profile "$CROWD" loop $MANY
	assert_mostly_skipped tiny $MANY
	assert_contains "$(tscreport)" 'dense calls counted'
	crowd loop $((50 * MANY))
	assert_contains "$(tscreport)" 'run slowed by at least'
}

@test "a few thousand calls are all timed, however dense" {
	crowd loop 5000
	holds tiny '.timed == 5000 and (.estimated | not)'
}

@test "an exact name, a value, sample=1 and keep=all each have every call timed" {
	local setting
	for setting in TSCPROF_SYMBOLS=tiny TSCPROF_ARGS=tiny:arg1 TSCPROF_SAMPLE=1 TSCPROF_KEEP=all; do
		crowd loop 200000 "$setting"
		holds tiny '.calls == 200000 and .timed == 200000 and (.estimated | not)'
	done
}

@test "counts are exact across threads, signals, forks and pauses" {
	local setting calls
	for setting in TSCPROF_SAMPLE={auto,16}; do
		crowd threads $MANY "$setting"
		assert_mostly_skipped tiny $((8 * MANY))
		assert_equal "$(field tiny calls --by=thread | sort -u)" $MANY
		calls=$(crowd signals $((10 * MANY)) "$setting")
		((calls > 10 * MANY))
		assert_mostly_skipped tiny "$calls"
		crowd forks $MANY "$setting"
		assert_equal "$(field tiny calls --by=process | sort | xargs)" "$MANY $((2 * MANY))"
		crowd paused $MANY "$setting"
		assert_mostly_skipped tiny $((2 * MANY))
	done
}

has_progressed() {
	[[ -s progress ]] && (($(od -An -td8 progress) > MANY))
}

@test "counts are exact after SIGKILL" {
	local setting pid finished
	for setting in TSCPROF_SAMPLE={auto,16}{,,,,}; do
		rm -f progress
		env LD_PRELOAD="$PRELOAD" "$setting" "$CROWD" endless 0 &
		pid=$!
		eventually has_progressed
		kill -KILL $pid
		wait $pid || true
		finished=$(od -An -td8 progress)
		holds tiny ".calls - $finished | . == 0 or . == 1"
	done
}

@test "nested, recursive and tail calls keep their counts and their places" {
	local setting
	for setting in TSCPROF_SAMPLE={auto,16}; do
		crowd shapes 500000 "$setting"
		assert_mostly_skipped tiny 1500000
		assert_mostly_skipped recurse 2000000
		assert_calls calls_tiny_twice 500000
		assert_calls jumps_to_tiny 500000
		assert_equal "$(report '[.tree[] | select(.depth == 0).name] | sort' tree --threshold=0 -e 'recurse,*_*')" \
			'["calls_tiny_twice","jumps_to_tiny","recurse"]'
		# shellcheck disable=SC2016 # The variable is jq's.
		assert_equal "$(report '(.functions | INDEX(.name)) as $of
			| $of.spin.total <= $of.recurse.total * 1.001 and $of.recurse.percent <= 100')" true
	done
}

@test "a function that can wait stays timed, so its one long call is found" {
	local name
	crowd rare-wait 300000 TSCPROF_SYMBOLS='tin?,sleep_*'
	assert_mostly_skipped tiny 300000
	for name in sleep_for sleep_in_helper; do
		holds $name '.timed == 300000 and .max >= 30e6' --unit=ns
	done
}

@test "a helper's wait is timed where it happens, if that is selected" {
	crowd rare-wait 300000 TSCPROF_SYMBOLS='*'
	holds usleep '.timed == 2 and .min >= 30e6' --unit=ns
}

@test "a function that calms down is timed again" {
	crowd calm-down $MANY
	assert_mostly_skipped spin $((MANY + 3000))
	assert_equal "$(report '[.calls[].duration] | length == 500 and min > 1000' \
		calls --last=500 --unit=ns)" true
}

@test "dense calls that were all timed have a cost that is only a bound" {
	crowd loop $MANY TSCPROF_SAMPLE=1
	holds tiny .upper_bound
	assert_equal "$(report '.tree[0].upper_bound' tree)" true
	assert_contains "$(tscreport)" '< marks an upper bound'
	crowd rare-wait 2 TSCPROF_SAMPLE=1
	holds sleep_for '.upper_bound | not'
}

@test "the split of counted calls by site is marked, and adds up" {
	crowd shapes 500000
	assert_calls tiny 1500000 --by=site
	assert_equal "$(field tiny estimated --by=site | sort -u)" true
	[[ $(tscreport --by=site -e tiny | grep -c ' \*[0-9,]*[0-9] ') -ge 3 ]]
}

@test "the first screen says when threads waited for a CPU" {
	local cpu
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	profile TSCPROF_SYMBOLS=tiny taskset -c "$cpu" "$CROWD" threads 1000000
	assert_contains "$(tscreport)" 'for a CPU'
}

@test "the long outer calls of a recursion do not keep its dense ones timed" {
	crowd fibonacci 35
	holds fibonacci '.calls == 29860703 and .timed < .calls / 20'
}

@test "coroutines that are open side by side do not squeeze the calls inside them" {
	crowd coroutines 5000 TSCPROF_ALL=yes
	assert_mostly_skipped spin 2000000
	holds spin '.total > .calls * .trimmed_mean / 2'
}

@test "pacing may begin just after a plugin was closed" {
	local calls
	cp "$BATS_FILE_TMPDIR/libdense.so" libplugin.so
	for calls in {5000..8000..500}; do
		crowd close-plugin "$calls" TSCPROF_SYMBOLS='*'
		assert_calls sleep_for 300
	done
}

@test "skipping brings no talk of counters, and exact rows of the tree stay unmarked" {
	crowd loop $((10 * MANY)) TSCPROF_ALL=yes
	refute_contains "$(report .warnings)" counters
	assert_equal "$(tscreport tree | awk '$NF == "main" { print $1 }')" 1
}

@test "a generous limit on memory costs nothing, whatever files were read and patched" {
	local limit
	for limit in -v -d; do
		(ulimit $limit 64000000 && crowd threads 100000 TSCPROF_SYMBOLS=tiny,loop_in_thread)
		holds tiny '.timed == 800000'
		holds loop_in_thread '.timed == 8'
	done
}
