#!/usr/bin/env bats
# tscreport diff on real traces. Its statistics are tested on made-up runs, in tests/unit.

load helpers
load views

@test "with one trace a side, the gate catches a gross change and claims no more" {
	drive TSCPROF_OUTPUT=quick.bin spin=200
	drive TSCPROF_OUTPUT=slow.bin spin=20000
	run -1 tscreport diff quick.bin slow.bin --fail-above=5%
	assert_contains "$output" 'gate failed: more than 5% slower: spin'
	assert_contains "$output" 'Too few runs'
	run -0 tscreport diff quick.bin slow.bin
	run -0 tscreport diff quick.bin slow.bin --fail-above=1000000
	assert_equal "$(field spin verdict diff slow.bin quick.bin --fail-above=5)" faster
	assert_equal "$(field spin verdict diff quick.bin quick.bin --fail-above=5)" inconclusive
}

@test "a gate that passes for want of evidence says so in every format" {
	local doubt='gate passed, but these may be more than 5% slower: spin'
	drive spin=200
	run -0 tscreport diff trace.bin trace.bin -e spin --fail-above=5%
	assert_contains "$output" "$doubt"
	run -0 tscreport diff trace.bin trace.bin -e spin --fail-above=5% --format=csv
	assert_contains "$output" "$doubt"
	assert_equal "$(report '[.gate_failed, .gate_undecided]' \
		diff trace.bin trace.bin -e spin --fail-above=5%)" '[false,1]'
	run -0 tscreport diff -q trace.bin trace.bin -e spin --fail-above=100000000% --metric=p50
	assert_equal "${lines[-1]}" 'gate passed'
}

@test "functions on one side only, and changed counts, are shown" {
	drive TSCPROF_OUTPUT=a.bin leaf=10 rest=0
	drive TSCPROF_OUTPUT=b.bin leaf=25 spin=1
	assert_equal "$(report '[.functions[] | [.name, .verdict, .base_calls, .new_calls]] | sort' \
		diff a.bin b.bin -e leaf,rest,spin)" \
		'[["leaf","inconclusive",10,25],["rest","only base",1,0],["spin","only new",0,300]]'
	assert_contains "$(tscreport diff a.bin b.bin)" '10 → 25'
}

@test "a gate with nothing to compare is an error" {
	drive TSCPROF_OUTPUT=a.bin leaf=1
	drive TSCPROF_OUTPUT=b.bin spin=1
	refused 'no function was timed on both sides' diff a.bin b.bin --fail-above=5%
	drive TSCPROF_OUTPUT=b.bin TSCPROF_SYMBOLS=absent spin=1
	refused "'absent' matched no function" diff a.bin b.bin --fail-above=5%
}

@test "a run counts once, and so does a job of several ranks" {
	for name in a b c; do
		drive TSCPROF_OUTPUT=$name.bin leaf=1
		for rank in 0 1; do
			drive TSCPROF_OUTPUT=job-$name.$rank.bin PMI_RANK=$rank PMI_SIZE=2 leaf=1
		done
	done
	cp a.bin copy.bin
	assert_equal "$(report '[.base_runs, .new_runs, .functions[0].new_calls]' \
		diff --base a.bin b.bin copy.bin --new job-*.bin)" '[2,3,2]'
	assert_contains "$(report .warnings diff --base a.bin copy.bin --new c.bin)" 'copy.bin is left out'
}

@test "runs with other settings are pointed out" {
	drive TSCPROF_OUTPUT=a.bin leaf=1
	drive TSCPROF_OUTPUT=b.bin TSCPROF_FENCE=none leaf=1
	assert_contains "$(report .warnings diff a.bin b.bin)" fence
	refute_contains "$(report .warnings diff a.bin a.bin)" fence
}

@test "counted events are shown beside each row, and can be the metric" {
	drive TSCPROF_OUTPUT=a.bin TSCPROF_COUNTERS=page-faults touch=10
	drive TSCPROF_OUTPUT=b.bin TSCPROF_COUNTERS=page-faults touch=100
	assert_equal "$(report '.functions[0] | [.verdict, .base, .new, .new_counters["page-faults"]] |
		.[1:] |= map(. / 10 | floor)' diff a.bin b.bin --metric=page-faults)" '["slower",1,10,10]'
	assert_contains "$(tscreport diff a.bin b.bin)" 'page-faults 1'
	assert_equal "$(report '.calls[0].counters["page-faults"] / 10 | floor' calls b.bin)" 10
}

@test "the sides must be clear" {
	drive leaf=1
	refused 'two traces' diff trace.bin
	refused 'two traces' diff trace.bin trace.bin trace.bin
	refused 'two traces' diff trace.bin --new trace.bin
	refused trimmed_mean diff trace.bin trace.bin --metric=colour
	refused absent.bin diff trace.bin absent.bin
}
