#!/usr/bin/env bats
# The inside of slow calls: tscreport slowest --tree, and the timeline export.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_library spikes/service
	build_program spikes/spiking -lservice
}

# spike [VARIABLE=VALUE...] -- ARGUMENT...
spike() {
	local variables=()
	while [[ $1 != -- ]]; do
		variables+=("$1")
		shift
	done
	profile TSCPROF_SYMBOLS=handle,fetch,usleep,tiny "${variables[@]}" \
		"$BATS_FILE_TMPDIR/spiking" "${@:2}"
}

# of_spike FILTER [FUNCTION]: its slowest call, with the inside.
of_spike() {
	report ".calls[0] | $1" slowest --tree --unit=ns -e "${2:-request}"
}

SHAPE='[.inside[] | "\(.name)\(.depth)"] | join(" ")'
WAITS='[.inside[] | select(.duration >= 99e6) | .name] | join(" ")'

@test "a spike of few calls has them all, long after the ring has lost them" {
	spike TSCPROF_ARGS=usleep:arg1 -- 3 20000
	assert_equal "$(report .calls calls -e fetch)" '[]'
	assert_equal "$(of_spike "$SHAPE")" 'handle1 fetch2 usleep3 tiny2 tiny2 tiny2'
	assert_equal "$(of_spike "$SHAPE" handle)" 'fetch2 usleep3 tiny2 tiny2 tiny2'
	assert_equal "$(of_spike '[.inside[2] | .value, .self >= 99e6]')" '[100000,true]'
	assert_equal "$(of_spike '[., .inside[] | .left_out_calls] | add')" 0
	assert_equal "$(of_spike '[.start_ns, .inside[].start_ns] | . == sort')" true
}

@test "an early wait is found behind a million short calls, which are accounted for" {
	spike -- 1000000 20000
	assert_equal "$(of_spike "$WAITS")" 'handle fetch usleep'
	assert_equal "$(of_spike '([.inside[] | select(.name == "tiny")] | length) + .inside[0].left_out_calls')" 1000000
	assert_equal "$(of_spike '.left_out | map([.name, .estimated, .calls > 900000, .calls <= 1000000])')" \
		'[["tiny",true,true,true]]'
	assert_equal "$(of_spike '([., .inside[] | .self + .left_out_duration] | add) / .duration - 1 | fabs < 0.01')" true
}

@test "the inside survives a kill, even if the reader has to fold the spike's end" {
	local later
	for later in 0 20000; do
		run -137 spike -- 100000 "$later" kill
		assert_equal "$(of_spike "$WAITS")" 'handle fetch usleep'
	done
}

@test "a dead process's spike survives another's closing its ring" {
	# shellcheck disable=SC2016 # The shell that is profiled expands it.
	profile TSCPROF_SYMBOLS=handle,fetch,usleep,tiny sh -c '"$0" 100000 0 kill; "$0" 0 20000' \
		"$BATS_FILE_TMPDIR/spiking" 2>/dev/null
	assert_equal "$(report "[.calls[] | select(.inside[0].left_out_calls > 90000) | $WAITS]" \
		slowest --tree --unit=ns -e request)" '["handle fetch usleep"]'
}

@test "what the ring still holds fills in the rest" {
	spike -- 500 0
	assert_equal "$(of_spike '[.left_out[] | [.name, .estimated]]')" '[["tiny",false]]'
	assert_equal "$(of_spike '.left_out[0].calls == .inside[0].left_out_calls')" true
	assert_equal "$(report ".calls[9] | $SHAPE" slowest --tree -e request)" 'handle1 tiny2 tiny2'
}

@test "a call whose inside is gone says how many calls that was" {
	spike -- 3 20000
	run report '[.calls[] | select(.inside == []) | .left_out_calls] | unique' \
		slowest --tree -e request --top=32
	assert_equal "$output" '[3]'
	assert_contains "$(report .warnings slowest --tree -e request --top=32)" 'insides were not kept'
}

@test "skipped calls are estimated, and the view says that they are not drawn" {
	spike TSCPROF_SYMBOLS='handle,fetch,usleep,tin?' -- 20000000 0
	assert_equal "$(of_spike "$WAITS")" 'handle fetch usleep'
	assert_equal "$(of_spike '.left_out[0] | [.name, .estimated, .calls > 1e7, .calls < 4e7]')" \
		'["tiny",true,true,true]'
	assert_contains "$(report .warnings slowest --tree)" 'calls that sampling skipped leave no event'
}

@test "each call has its time off the CPU" {
	local calls
	for calls in 3 5000; do
		spike TSCPROF_COUNTERS=task-clock -- "$calls" 5000
		assert_equal "$(of_spike '[., .inside[2] | .counters["off-cpu"] > 90e6]')" '[true,true]'
	done
}

@test "the tree is drawn in text, and is one table in CSV" {
	spike -- 1000 20000
	run tscreport slowest --tree request --top=1
	assert_contains "$output" '└ handle'
	assert_contains "$output" '  │ └ usleep'
	assert_contains "$output" ' calls left out'
	assert_equal "$(tscreport slowest --tree request --top=1 --format=csv | cut -d, -f1,2 | head -n 4 | xargs)" \
		'slow_call,name 1,request 1,handle 1,fetch'
}

@test "the calls inside have wall-clock times if asked" {
	spike -- 10 20000
	assert_equal "$(report '.calls[0] | .inside[0].start_time >= .start_time' \
		slowest --tree request --wall-clock)" true
	assert_contains "$(tscreport slowest --tree request --wall-clock --format=csv | head -n 1)" ,start_time,
}

@test "a slow call of a merged process has no ids" {
	build_program spikes/crowd
	profile TSCPROF_SYMBOLS=getppid,usleep ./crowd
	assert_equal "$(report '[.calls[] | [.process, .thread]] | min' slowest getppid)" '[null,null]'
}

@test "the timeline has the spike and its inside, and no call twice" {
	local later
	for later in 0 20000; do
		spike -- 3 "$later"
		tscreport export -o timeline.json
		assert_equal "$(jq -c '[.traceEvents[] | select(.ph == "X")] |
			(map(select(.dur >= 99e3)) | sort_by(.ts)) as $long | [($long | map(.name)),
			(map(select(.name == "tiny" and .ts >= $long[0].ts and .ts < $long[0].ts + $long[0].dur)) | length)]' \
			timeline.json)" '[["request","handle","fetch","usleep"],3]'
	done
}
