#!/usr/bin/env bats
# What has ended is merged into summaries, so that the trace stops growing.

load faults

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_library faults/ticks
	build_program faults/churn -lticks
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{churn,libticks.so} .
	export TSCPROF_SYMBOLS=tick,nest,during
}

# assert_bounded KIND COUNT: without merging, the trace would have 3 KiB or more for each task.
assert_bounded() {
	run profile ./churn "$@"
	((status != 77)) || skip "needs root"
	assert_equal "$status" 0
	assert_calls tick $(($2 * 10))
	assert_equal "$(field tick timed)" $(($2 * 10))
	assert_size_below 10000
}

# merged_share KEY: the percentage of tick's calls that are in summaries, when split by KEY.
merged_share() {
	report '[.functions[] | select(.name == "tick")] |
		100 * (map(select(.merged).calls) | add) / (map(.calls) | add) | floor' --by="$1"
}

@test "short threads are summed by name, and the costliest keep their rows" {
	assert_bounded threads 10000
	assert_equal "$(report '.runs[0] | [.processes, .threads]')" '[1,10001]'
	assert_equal "$(report '[.functions[] | select(.name == "during" and .thread)] | length' --by=thread)" 20
	assert_equal "$(report '[.functions[] | select(.merged) | [.thread, .thread_name]] | unique' --by=thread)" \
		'[[null,"cheap-*"]]'
	assert_equal "$(report '[.functions[] | select(.name == "tick") | .merged // 1] | add' --by=thread)" 10000
	(($(merged_share thread) > 80))
	# Their process is still told apart.
	assert_equal "$(field tick calls --by=process)" 100000
}

@test "merged calls keep their sites and their paths" {
	assert_bounded forks 6000
	assert_equal "$(report '[.functions[] | select(.name == "tick") | .calls]' --by=site | jq add)" 60000
	assert_equal "$(field nest calls --by=site | sort -u)" 30000
	assert_equal "$(tscreport export --format=folded --weight=calls | grep -c 'nest;tick ')" 2
}

@test "short processes are summed by name, and the costliest keep their rows" {
	assert_bounded forks 6000 8
	assert_equal "$(report '.runs[0] | [.processes, .threads]')" '[6001,6001]'
	assert_equal "$(report '[.functions[] | select(.name == "during" and .process)] | length' --by=process)" 12
	assert_equal "$(report '[.functions[] | select(.merged) | [.process, .command]] | unique' --by=process)" \
		'[[null,"cheap-*"]]'
	(($(merged_share process) > 60))
	assert_equal "$(warnings)" ""
}

@test "programs that were executed or spawned are merged, and none is taken for unrecorded" {
	for kind in programs spawns; do
		assert_bounded "$kind" 2500 2
		assert_equal "$(report '.runs[0].processes')" 2501
		(($(merged_share process) > 40))
		assert_equal "$(warnings)" ""
	done
}

@test "a chain of forks does not keep its ancestors" {
	assert_bounded chain 6000
	(($(report '[.functions[] | select(.name == "tick") | .merged // 0] | add' --by=process) > 3000))
	assert_equal "$(report '.runs[0].processes')" 6002
	assert_equal "$(warnings)" ""
}

@test "killed children are merged, and still counted as killed" {
	assert_bounded killed 6000
	assert_contains "$(warnings)" "6,000 child processes cut short"
}

@test "so are killed children after a chroot" {
	assert_bounded chroot 6000
}

@test "so are killed children in pid namespaces of their own" {
	assert_bounded namespaces 6000
	assert_contains "$(warnings)" "6,000 child processes cut short"
}

@test "failed execs take no room" {
	assert_bounded failed-execs 20000
	assert_size_below 1000
	assert_equal "$(field tick calls --by=thread)" 200000
}

@test "programs that cannot be recorded take no room, and are all counted" {
	build_program faults/idle -static
	profile ./churn static 1500 4
	assert_contains "$(warnings)" "./idle (1,500)"
	assert_size_below 40
}

@test "kills in the middle of merges lose no call, and double none" {
	read -r least most < <(profile ./churn interrupted "${KILLS:-400}")
	calls=$(field tick calls)
	((least <= calls && calls <= most)) || fail "$calls calls, but $least to $most were made"
	refute_contains "$(warnings)" damaged
}

@test "a trace that is cut off during merges reads whole" {
	for wait in 0.31 0.43 0.57 0.62; do
		run -137 timeout --signal=KILL "$wait" env LD_PRELOAD="$PRELOAD" ./churn threads 1000000
		# Each call of nest makes one of tick, and two may have been in flight.
		gap=$(($(field nest calls) - $(field tick calls)))
		((gap >= 0 && gap <= 2)) || fail "nest has $gap calls more than tick"
		refute_contains "$(warnings)" damaged
	done
}

# A reading of a live trace can miss the processes that are merged meanwhile.
readonly MISSED_WHILE_READING=800

@test "a live trace never shows a call twice while it is merged" {
	profile ./churn forks 8000 4 >made &
	eventually test -s trace.bin
	while [[ ! -s made ]]; do
		calls=$(field tick calls 2>/dev/null)
		((${calls:-0} <= 10 * $(report '.runs[0].processes' 2>/dev/null) + 10 * MISSED_WHILE_READING))
		refute_contains "$(warnings)" damaged
	done
	wait
	assert_calls tick 80000
}

@test "a child that outlives its merged parent's catalog is reported, and harms nothing" {
	profile ./churn orphan 4000
	assert_calls tick 39991
	assert_contains "$(warnings)" "1 process went unrecorded"
	refute_contains "$(warnings)" damaged
}

@test "nothing is merged when every call is to be kept" {
	profile TSCPROF_KEEP=all ./churn threads 2000
	assert_equal "$(field tick thread --by=thread | sort -u | wc -l)" 2000
}

@test "merged calls keep their times" {
	assert_bounded threads 10000

	local middle before after
	middle=$(report '.runs[0].seconds / 2')
	before=$(field tick calls --to="$middle") after=$(field tick calls --from="$middle")
	assert_equal $((before + after)) 100000
	assert_equal "$(report "[.intervals[] | select(.end_ns <= $(report .to_ns --to="$middle")).calls] | add" timeline tick)" "$before"
	((before > 0 && after > 0))
	refute_contains "$(report .warnings timeline)" 'wrong time'
}
