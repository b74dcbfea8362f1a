# The timeline, read by jq and by the trace engine of Chromium's DevTools.
load helpers
load export_helpers

# events FILTER [EXPORT-ARGUMENT...]
events() {
	tscreport export --format=chrome "${@:2}" 2>/dev/null | jq -rc ".traceEvents | $1"
}

@test "each call is an event with its value and its corrected time" {
	record_nesting
	assert_equal "$(events 'map(select(.name == "write") | .args.arg3)')" '[7,7,7,7,7,7]'
	assert_equal "$(events 'map(select(.name == "unfinished") | .args.untimed)[]')" 'did not return'
	for flag in --unit=cycles --raw; do
		assert_near "$(events 'map(.args.time_cycles) | add' -e outer $flag)" "$(field outer total $flag)"
	done
	assert_near "$(events 'map(.dur) | add * 1000' -e outer)" "$(field outer total --raw --unit=ns)"
}

@test "counted events are arguments of each call" {
	record_nesting TSCPROF_COUNTERS=page-faults
	assert_near "$(events 'map(.args["page-faults"]) | add' -e touch)" "$(field touch 'counters["page-faults"]')"
}

@test "DevTools nests the calls of merged ranks as the program did" {
	require chromium node
	record_nesting PMI_RANK=0 PMI_SIZE=2 hostile
	record_nesting PMI_RANK=1 PMI_SIZE=2 hostile
	tscreport export -o timeline.json trace.?.bin
	visit devtools://devtools/bundled/trace_app.html '
		const Trace = await import("./models/trace/trace.js").catch(() => null);
		const parse = async events => {
			const model = Trace?.TraceModel.Model.createWithAllHandlers();
			await model?.parse(events);
			return model?.parsedTrace?.()?.data;
		};
		// An event written here, and not the export, decides whether the test can run.
		if (!await parse([{name: "a", cat: "a", ph: "X", ts: 1, dur: 1, pid: 1, tid: 1, args: {}}]))
			return null;
		const data = await parse(JSON.parse(input).traceEvents);
		const stack = node => node.parent ? [...stack(node.parent), node.entry.name] : [node.entry.name];
		return Trace.Handlers.Threads.threadsInTrace(data).map(thread => ({
			process: data.Meta.processNames.get(thread.pid).args.name,
			stacks: thread.entries.map(entry => stack(thread.entryToNode.get(entry)).join(">")),
		}));' timeline.json >seen.json
	[[ $(<seen.json) != null ]] || skip "this Chromium's DevTools has another interface"
	assert_equal "$(jq -c 'map(.stacks | map(select(. == "outer>inner>write")) | length)' seen.json)" '[6,6]'
	assert_contains "$(jq -r '.[].process' seen.json)" "rank 1 on $(uname -n): ./export_nesting"
	for name in "${HOSTILE_NAMES[@]}"; do
		assert_contains "$(jq -r '.[].stacks[]' seen.json)" "$name"
	done
}

@test "traces on different clocks are aligned on wall-clock time" {
	record_nesting TSCPROF_OUTPUT=first.bin
	before=$EPOCHREALTIME
	record_nesting TSCPROF_OUTPUT=second.bin TSCPROF_CLOCK=gettimeofday
	after=$EPOCHREALTIME
	tscreport export -e touch -o timeline.json second.bin first.bin
	jq -e --argjson before "${before/,/.}" --argjson after "${after/,/.}" '
		(.otherData.start_realtime_ns / 1e9) as $zero |
		[.traceEvents[] | select(.ph == "X") | $zero + .ts / 1e6] |
		length == 2 and .[1] < $before and $before < .[0] and .[0] < $after' timeline.json
}

@test "the span is stated, with the calls that were not kept or not timed" {
	dd=(dd if=/dev/zero of=/dev/null bs=1 count=50000 status=none)
	profile TSCPROF_SYMBOLS=write "${dd[@]}"
	run -0 tscreport export -o timeline.json
	assert_contains "$output" ' of 50,000 calls, in the '
	assert_contains "$output" 'were not kept, as each thread keeps only its latest unless TSCPROF_KEEP=all'

	profile TSCPROF_SYMBOLS=write TSCPROF_KEEP=all "${dd[@]}"
	run -0 tscreport export -o timeline.json.gz
	assert_contains "$output" 'holds 50,000 of 50,000 calls'
	assert_equal "$(zcat timeline.json.gz | jq '.traceEvents | map(select(.name == "write")) | length')" 50000

	profile TSCPROF_SYMBOLS=write TSCPROF_KEEP=all TSCPROF_SAMPLE=16 "${dd[@]}"
	run -0 tscreport export -o timeline.json
	assert_contains "$output" 'were counted without reading the clock'
}

# How many slices start inside another of their track, and outlast it.
# shellcheck disable=SC2016 # The variable is jq's.
crossings() {
	events 'map(select(.ph == "X") | {tid, from: (.ts * 1000 | round), to: ((.ts + .dur) * 1000 | round)}) |
		[group_by(.tid)[] | sort_by(.from, -.to) | reduce .[] as $slice ({open: [], crossed: 0};
			.open |= map(select(. > $slice.from)) |
			if any(.open[]; . < $slice.to) then .crossed += 1 else .open += [$slice.to] end) | .crossed] | add'
}

tracks() {
	events 'map(select(.name == "thread_name") | .args.name)' "$@"
}

@test "calls that overlap without nesting get tracks of their own, and no others do" {
	compile regions header/regions
	profile ./regions overlapping
	assert_equal "$(crossings)" 0
	assert_contains "$(tracks)" 'overlapping calls 1'
	refute_contains "$(tracks)" 'overlapping calls 2'

	compile coroutines header/coroutines
	profile TSCPROF_SYMBOLS=swapcontext,getppid TSCPROF_KEEP=all ./coroutines
	assert_equal "$(crossings)" 0
	assert_equal "$(events 'map(select(.name == "turn" and .ph == "X")) | length')" "$(field turn timed)"

	profile TSCPROF_SYMBOLS=getppid ./regions nested
	refute_contains "$(tracks) $(tracks -e inner,getppid)" overlapping
	record_nesting
	refute_contains "$(tracks)" overlapping
}
