#!/usr/bin/env bats
# The timeline, and windows on the other views. The program says when its phases were.

load helpers
load views

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_program views/phases
	profile TSCPROF_ARGS=usleep:arg1 TSCPROF_COUNTERS=page-faults ./phases 400 400 >phases.txt
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{phases,phases.txt,trace.bin} .
}

# calls_of PHASE
calls_of() {
	awk -v phase="$1" 'NR == phase { print $3 }' phases.txt
}

# after PHASE: the middle of the gap that follows it, in seconds since 1970.
after() {
	awk -v phase="$1" 'NR == phase { end = $2 } NR == phase + 1 { printf "%.6f\n", (end + $1) / 2 }' phases.txt
}

@test "a window holds just the calls of its phase, under every split" {
	for by in thread process site library arg; do
		assert_equal "$(field usleep calls --by="$by" --from="@$(after 1)" --to="@$(after 2)")" "$(calls_of 2)"
	done
	assert_equal "$(report '.functions[] | "\(.calls) \(.arg)"' -e usleep --by=arg --to="@$(after 1)")" "$(calls_of 1) 4000"
	assert_equal "$(field usleep 'counters | has("page-faults")' --from="@$(after 2)")" true
	assert_equal "$(field usleep 'min >= 12e6' --unit=ns --from="@$(after 1)")" true
}

@test "the other views and the exports take a window too" {
	local window=(--to="@$(after 1)" -e usleep) calls
	calls=$(calls_of 1)
	assert_equal "$(report '[.buckets[].calls] | add' hist "${window[@]}")" "$calls"
	assert_equal "$(report '.tree[0].calls' tree "${window[@]}")" "$calls"
	assert_equal "$(report '.calls | length' calls "${window[@]}")" "$calls"
	assert_equal "$(report '[.intervals[].calls] | add' timeline "${window[@]}")" "$calls"
	assert_equal "$(report '[.calls[].value] | unique' slowest -e usleep --from="@$(after 1)")" '[12000]'
	assert_equal "$(report '[.calls[].value] - [4000]' slowest "${window[@]}")" '[]'
	assert_contains "$(report .warnings slowest "${window[@]}")" 'slowest of the whole run'
	assert_equal "$(bounded tscreport export --format=folded --weight=calls "${window[@]}")" "usleep $calls"
	assert_equal "$(bounded tscreport export --format=chrome "${window[@]}" |
		jq '[.traceEvents[] | select(.name == "usleep")] | length')" "$calls"
	for format in html callgrind pprof; do
		bounded tscreport export --format="$format" -o out "${window[@]}"
		zgrep -qaF 'only 0.00 s to' out
	done
}

@test "times can be given by the wall clock in any zone, and are shown by it" {
	local at expected
	at=$(after 1) expected=$(calls_of 1)
	export TZ=NPT-5:45
	for format in '%T.%N' '%F %T.%3N' '%FT%T.%N%:z'; do
		assert_calls usleep "$expected" --to="$(date -d "@$at" "+$format")"
	done
	assert_calls usleep "$expected" --to="$(date -ud "@$at" '+%F %T.%N UTC')"

	local began shown
	began=$(awk '{ print $1; exit }' phases.txt)
	shown=$(date +%s.%N -d "$(report '.calls[0].start_time' calls usleep --wall-clock --top=1)")
	assert_equal "$(jq -n "$shown - $began | . > -0.01 and . < 1")" true
	run -0 bounded tscreport timeline usleep --wall-clock
	assert_contains "$output" "$(date -d "@$at" +%H:%M:)"
}

@test "a report says which window it covers, and that window gives it again" {
	local from to
	read -r from to <<<"$(report '"\(.from_ns) \(.to_ns)"' --from=0.3 --to=-300ms)"
	assert_equal "$(report '[.from_ns, .to_ns]' --from="${from}ns" --to="${to}ns")" "[$from,$to]"
	assert_equal "$(report "[.intervals[].start_ns] | contains([$from, $to])" timeline usleep)" true
	assert_equal "$(report .functions --from=0 --to=1h)" "$(report .functions)"
}

@test "a timeline adds up to the report" {
	for name in usleep clock_gettime nanosleep; do
		assert_equal "$(report '[.intervals[].calls] | add' timeline "$name")" "$(field "$name" calls)"
		assert_equal "$(report "[.intervals[].total] | add / $(field "$name" total) - 1 | fabs < 1e-6" timeline "$name")" true
	done
	assert_equal "$(report '.intervals | map(.end_ns - .start_ns) | max < 0.3e9' timeline usleep)" true
	assert_equal "$(report '.intervals | group_by(.arg) | map(map(.calls) | add) | sort' timeline usleep --by=arg)" \
		"$(report '[.functions[].calls] | sort' -e usleep --by=arg)"
}

@test "a drawing fits the terminal, with or without UTF-8" {
	for columns in 60 80 120; do
		COLUMNS=$columns LC_ALL=C.UTF-8 bounded tscreport timeline usleep --wall-clock >drawn
		(($(LC_ALL=C.UTF-8 wc -L <drawn) <= columns))
		grep -q █ drawn
	done
	LC_ALL=C bounded tscreport timeline usleep --lines=5 | sed -n '/START/,/^$/p' >drawn
	grep -q '##' drawn
	run -1 env LC_ALL=C grep '[^ -~]' drawn
	(($(grep -c '^ *[0-9.]* s ' drawn) <= 5))
}

@test "diff sets one window against another" {
	local counts='.functions[0] | [.base_calls, .new_calls]'
	assert_equal "$(report "$counts" diff -e usleep --at="@$(after 1)" --to="@$(after 2)")" \
		"[$(calls_of 1),$(calls_of 2)]"
	assert_equal "$(report "$counts" diff trace.bin -e usleep --base-from="@$(after 2)" --new-to="@$(after 1)")" \
		"[$(calls_of 3),$(calls_of 1)]"
	run -0 bounded tscreport diff --at="@$(after 1)"
	assert_contains "$output" 'base: 0.00 s to'
}

@test "skipped calls are counted in the window in which they were made" {
	profile TSCPROF_SYMBOLS='ab?,ff?' ./phases 300 400 dense >phases.txt
	(($(field abs timed) < $(field abs calls) / 10))
	assert_calls ffs "$(calls_of 2)" --from="@$(after 1)" --to="@$(after 2)"

	local first third
	first=$(field abs calls --to="@$(after 1)") third=$(field abs calls --from="@$(after 1)")
	assert_equal $((first + third)) $(($(calls_of 1) + $(calls_of 3)))
	# The calls since the last draw of the first phase are noted by the next one.
	((first <= $(calls_of 1) && first > $(calls_of 1) - 200000))
}

@test "a drawing marks durations that come from a sample" {
	profile TSCPROF_SYMBOLS=usleep TSCPROF_SAMPLE=2 ./phases 200 0 >/dev/null
	bounded tscreport timeline usleep --unit=ns --lines=1 >drawn
	assert_equal "$(grep '^0.00 s ' drawn | grep -o '\*[0-9]' | wc -l)" 3
}

has_lasted_a_while() {
	[[ $(report '.intervals | length > 8' timeline abs 2>/dev/null) == true ]]
}

@test "the intervals of a killed run add up too" {
	profile ./phases 100000 0 dense 3>&- >/dev/null &
	eventually has_lasted_a_while
	kill -KILL "$(report '.functions[0].process' --by=process)"
	wait || true
	assert_equal "$(report '[.intervals[].calls] | add' timeline abs)" "$(field abs calls)"
	refute_contains "$(report .warnings timeline abs)" 'wrong time'
}

@test "several traces share one timeline" {
	profile TSCPROF_OUTPUT=later.bin ./phases 50 0 >/dev/null
	assert_equal "$(report '[.intervals[].calls] | add' timeline usleep trace.bin later.bin)" \
		"$(field usleep calls trace.bin later.bin)"
	assert_calls usleep "$(calls_of 1)" --to="@$(after 1)" later.bin trace.bin
}

@test "a window that cannot be had is refused with the reason" {
	refused 'is not a time' --from=noon
	refused 'must begin before it ends' --from=1 --to=0.5
	refused 'outside the run, which went from 0.00 s to' hist --from=1d
	refused 'must begin before it ends' calls --from=1 --to=0.5
	refused 'outside the run, which went from 0.00 s to' calls --from=1d
	refused 'outside the run, which went from 0.00 s to' calls --to=-1d
	refused 'must begin before it ends' export --format=chrome --from=1 --to=0.5
	refused 'instruction samples have no times' hot --from=1
	refused 'instruction samples have no times' annotate --to=1
	refused 'one trace and --at' diff trace.bin
	assert_contains "$(report .warnings -e strtod --from="@$(after 1)")" 'no call of the selected functions ended'

	mkdir old && cd old
	tar -xf "$ROOT/tests/formats/2/skipped_killed.tar.xz"
	refused 'an older tscprof recorded it' timeline
	refused 'an older tscprof recorded it' tree --to=1
	bounded tscreport calls --to=1 >/dev/null
}
