# What a run may take: very many call paths, and very many threads at once.
load helpers

setup() {
	enter_scratch
	build_program ../../bench/programs/growing
	export TSCPROF_SYMBOLS='step*@growing'
}

assert_all_calls() {
	assert_equal "$(report '[.functions[].calls] | add')" "$1"
}

assert_trace_is_under() {
	(($(stat --format=%s trace.bin) < $1)) || fail "the trace has $(stat --format=%s trace.bin) bytes"
}

@test "past the budget, paths are cut, every call is still timed, and windows add up" {
	profile TSCPROF_SAMPLE=1 ./growing paths 1200000
	assert_all_calls 1200000
	assert_equal "$(report '[.functions[].timed] | add')" 1200000
	assert_trace_is_under $((96 << 20))
	assert_contains "$(report '.warnings[]')" 'on deep call paths that were cut'
	assert_contains "$(bounded tscreport tree --depth=1)" '(callers cut)'
	assert_contains "$(bounded tscreport export --format=folded -o - | grep -m1 '^(')" '(callers cut);step'
	assert_equal "$(($(report '[.functions[].calls] | add' --to=0.5) +
		$(report '[.functions[].calls] | add' --from=0.5)))" 1200000
	refute_contains "$(report '.warnings[]' --from=0.5)" 'may be missing here'
	assert_contains "$(report '.warnings[]' --from=0.5)" 'only to a factor of 2'
}

@test "past the budget, skipped calls are still counted, and no self exceeds its total" {
	profile TSCPROF_SAMPLE=2 ./growing paths 2000000
	assert_all_calls 2000000
	assert_contains "$(report '.warnings[]')" 'on deep call paths that were cut'
	assert_equal "$(report '.functions | all(.self >= 0 and .self <= .total * 1.001)')" true
}

@test "a thread with few calls takes little of the trace" {
	for period in auto 4; do
		profile TSCPROF_SAMPLE=$period ./growing threads 1000
		assert_calls step10 10000
		assert_trace_is_under $((1000 * 32 << 10))
	done
}

@test "a ring that takes many slices to close loses no call" {
	profile TSCPROF_SAMPLE=1 ./growing successors 20000
	assert_all_calls 20010
}

@test "a child that is killed while its fold lags loses no call" {
	for calls in 2100 4200 6300 20000; do
		profile TSCPROF_SAMPLE=1 ./growing victims "$calls"
		assert_all_calls $((4 * calls + 70))
		assert_equal "$(report '[.functions[].timed] | add')" $((4 * calls + 70))
	done
}

@test "a stack that grows in slices keeps every call" {
	profile TSCPROF_SAMPLE=1 ./growing depth 100000
	assert_equal "$(field step_down timed)" 100000
}
