#!/usr/bin/env bats
# Events counted around each call. Software events stand in for a PMU wherever they can.

load helpers

# Perf's own task clock has no register, so the kernel must read it as it does a guarded PMU.
KERNEL_READ=nanoseconds@1/1
SAMPLED=page-faults:u
FUNCTIONS=nothing,fault_pages,fault_in_kernel,doze,spin,migrate,call_back

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_library counters/events -Wl,-z,now
	build_program counters/causes -levents
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{causes,libevents.so} .
}

# count EVENTS SCENE [VARIABLE=VALUE...]
count() {
	profile TSCPROF_SYMBOLS=$FUNCTIONS TSCPROF_COUNTERS="$1" "${@:3}" ./causes "$2"
}

# total FUNCTION EVENT [TSCREPORT-ARGUMENT...]
total() {
	field "$1" "counters[\"$2\"]" "${@:3}"
}

# assert_within NUMBER LEAST MOST
assert_within() {
	jq -en "$1 >= $2 and $1 <= $3" >/dev/null || fail "expected $2 to $3" "actual: $1"
}

# A first call also faults its code in, in each process.
assert_faults() {
	assert_within "$1" "$2" $(($2 + 30))
}

warnings() {
	report '.warnings[] | select(test("^never called") | not)' "$@"
}

require_perf_events() {
	counts_software_events || skip 'this kernel allows no perf events'
}

# count_unprivileged EVENTS SCENE: without capabilities, root is to perf what any user is.
count_unprivileged() {
	local drop=()
	((EUID)) || drop=(setpriv --bounding-set=-all --inh-caps=-all)
	bounded "${drop[@]}" env LD_PRELOAD="$PRELOAD" TSCPROF_SYMBOLS=$FUNCTIONS \
		TSCPROF_COUNTERS="$1" ./causes "$2"
}

@test "page faults are counted per call, under any spelling" {
	count ' FAULTS,  major-faults,page-faults' faults
	assert_faults "$(total fault_pages page-faults)" 1000
	assert_within "$(field fault_pages 'per_call["page-faults/call"]')" 10 10.3
	assert_equal "$(field fault_pages 'counters | keys')" '["major-faults","page-faults"]'
	assert_equal "$(field fault_pages set_aside)" 0
	assert_equal "$(warnings)" ''
}

@test "a run without counters has no such columns" {
	count '' faults
	assert_equal "$(field fault_pages 'counters')" null
	refute_contains "$(tscreport --format=csv)" set_aside
}

@test "events reach text, CSV, split views and sorting" {
	count page-faults regions
	assert_contains "$(tscreport)" PAGE-FAULTS
	assert_contains "$(tscreport --format=csv)" page-faults,page-faults/call
	assert_faults "$(total fault_pages page-faults --by=site | sort -n | tail -1)" 1000
	assert_equal "$(report '.functions[0].name' --sort=page-faults/call)" both
}

@test "a region counts what the calls inside it do" {
	count page-faults regions
	assert_faults "$(total both page-faults)" 2000
}

@test "sleeping is switches and time off the CPU, and spinning is CPU time" {
	count context-switches,voluntary-switches,task-clock sleeps
	assert_within "$(total doze voluntary-switches)" 10 15
	assert_within "$(total doze context-switches)" 10 100
	assert_within "$(total doze off-cpu)" 1.8e8 1e12
	assert_within "$(total doze task-clock)" 0 2e7
	assert_within "$(total spin task-clock)" 0.99e7 5e7
}

@test "folding and the probes inside a call are billed to nobody" {
	# On a disk, any writeback would make each page of the ring fault once more.
	in_memory=$(mktemp -d -p /dev/shm)
	count page-faults,task-clock folds TSCPROF_OUTPUT="$in_memory/"
	mv "$in_memory/trace.bin" . && rmdir "$in_memory"
	assert_calls nothing 200000
	assert_equal "$(field nothing set_aside)" 0
	assert_within "$(total call_back page-faults)" 0 20
	assert_within "$(total call_back task-clock)" 0 "$(total call_back task-clock --raw) / 2"
	assert_within "$(total nothing task-clock)" 0 "$(total nothing task-clock --raw) / 2"
}

@test "sampling estimates the total from the calls that it timed" {
	count page-faults faults TSCPROF_SAMPLE=4
	assert_within "$(field fault_pages timed)" 1 99
	assert_faults "$(total fault_pages page-faults)" 1000
}

@test "perf events are read from their mappings" {
	require_perf_events
	count "$SAMPLED,$KERNEL_READ,task-clock" sleeps
	assert_within "$(total spin nanoseconds)" 0.9e7 1e9
	assert_within "$(total doze nanoseconds)" 0 1e8
	count "$SAMPLED,$KERNEL_READ" faults
	assert_faults "$(total fault_pages "$SAMPLED")" 1000
}

@test "faults inside system calls count, unless user mode alone is asked for" {
	require_perf_events
	count "page-faults,$SAMPLED" kernel_faults
	assert_faults "$(total fault_in_kernel page-faults)" 1000
	assert_faults "$(total fault_in_kernel "$SAMPLED")" 0
}

@test "migrations are counted where the kernel's share may be" {
	(($(nproc) > 1)) || skip "there is one CPU"
	counts_migrations || skip 'this kernel does not let us count migrations'
	count migrations migrations
	assert_within "$(total migrate cpu-migrations)" 99 102
}

@test "counting goes on after fork and exec" {
	require_perf_events
	count "page-faults,$SAMPLED,$KERNEL_READ" children
	assert_equal "$(field fault_pages set_aside)" 0
	assert_within "$(total fault_pages page-faults)" 4000 4100
	assert_within "$(total fault_pages "$SAMPLED")" 4000 4100
	assert_equal "$(total fault_pages nanoseconds --by=process | grep -c '^[1-9]')" 4
}

@test "the program keeps its descriptors, and counting survives what it does to them" {
	require_perf_events
	run -0 count "$SAMPLED,$KERNEL_READ" descriptors
	assert_equal "$output" "$(./causes descriptors)"
	assert_equal "$(field fault_pages set_aside)" 0
	assert_faults "$(total fault_pages "$SAMPLED")" 2010
}

@test "each thread counts at once, and gives its events back" {
	require_perf_events
	run -0 count "$SAMPLED,$KERNEL_READ" threads
	assert_within "$output" 3 30
	assert_within "$(total fault_pages "$SAMPLED")" 3000 3100
	assert_equal "$(total fault_pages nanoseconds --by=thread | grep -c '^[1-9]')" 300
}

@test "a thread that cannot open its counters is timed, and its calls are set aside" {
	require_perf_events
	count "$SAMPLED" starved
	assert_equal "$(field fault_pages timed) $(field fault_pages set_aside)" '101 1'
	assert_faults "$(total fault_pages "$SAMPLED")" 1000
	assert_contains "$(warnings)" '1 thread ran without the counters'
	assert_contains "$(warnings)" '1 call set aside'
	assert_contains "$(tscreport)" SET-ASIDE
}

@test "an ordinary user gets switches and the kernel's faults" {
	count_unprivileged context-switches sleeps
	assert_within "$(total doze context-switches)" 10 100
	count_unprivileged page-faults kernel_faults
	assert_faults "$(total fault_in_kernel page-faults)" 1000
}

@test "an ordinary user is told what perf_event_paranoid forbids" {
	[[ $(paranoid_level) == 2 ]] || skip 'perf_event_paranoid is not 2'
	require_perf_events
	count_unprivileged migrations,own@1/2 faults
	assert_equal "$(field fault_pages 'counters | keys')" '["own"]'
	assert_faults "$(total fault_pages own)" 1000
	assert_contains "$(warnings)" 'cpu-migrations not counted: permission was denied, and kernel.perf_event_paranoid is 2'
	assert_contains "$(warnings)" 'own counted in user mode only'
}

@test "without a PMU, timing goes on and no figure is invented" {
	require_perf_events
	! has_pmu || skip 'this machine has a PMU'
	count cycles,instructions,r1c0,topdown,page-faults faults
	assert_contains "$(warnings)" 'no PMU'
	assert_contains "$(warnings)" 'cycles, instructions, r1c0'
	assert_equal "$(field fault_pages timed)" 100
	assert_equal "$(field fault_pages 'counters | keys')" '["page-faults"]'
	assert_equal "$(field fault_pages cpi) $(field fault_pages topdown)" 'null null'
	refute_contains "$(tscreport)" 'counted for totals'
}

@test "unknown names and too many names are reported" {
	count page-fault,cs faults
	assert_contains "$(warnings)" "page-fault not counted: no event has that name; did you mean 'page-faults'?"
	count "$(echo e{1..13}@1/2)" faults
	assert_contains "$(warnings)" 'e12 not counted: the list is too long'
}

@test "counted cycles replace the estimate, and give the CPI" {
	require_perf_events
	count cycles@1/2,instructions@1/5 regions
	assert_equal "$(field both 'total | round')" "$(total both cycles)"
	assert_within "$(field both self)" 0 30
	assert_within "$(field both cpi)" 1 1.02
	assert_contains "$(tscreport)" 'counted for totals and means'
	assert_within "$(field both total --unit=ns)" 1e4 1e12
}

@test "top-down shares are worked out from the events in a trace" {
	require_perf_events
	# One slot in six retires and one is lost in the front end. Nothing is ever emulated.
	count "cycles@1/2 $(echo topdown-zen4-{retired@1/2,issued@1/2,front-end@1/2,back-end@1/8})" faults
	assert_equal "$(field fault_pages 'topdown | map_values(round)')" \
		'{"retiring":17,"bad_speculation":0,"front_end":17,"back_end":0,"smt_contention":67}'
	assert_contains "$(tscreport)" %FRONT-END
	refute_contains "$(tscreport)" TOPDOWN-ZEN4
}

@test "merged traces say which events only some of them have" {
	count page-faults faults TSCPROF_OUTPUT=one.bin
	count cs faults TSCPROF_OUTPUT=two.bin
	assert_faults "$(total fault_pages page-faults one.bin two.bin)" 1000
	assert_contains "$(warnings one.bin two.bin)" 'counted in only some of these traces'
}

@test "the launcher resolves libpfm4's names, and refuses what nothing knows" {
	require_perf_events
	name=perf::PERF_COUNT_SW_PAGE_FAULTS:u
	bounded tscprof --counters="$name" --sort="$name" ./causes faults
	assert_faults "$(total fault_pages "$name")" 1000
	run -2 tscprof --counters=cyles ./causes faults
	assert_contains "$output" "did you mean 'cycles'?"
	run -2 tscprof --counters=NO_SUCH:EVENT ./causes faults
	assert_contains "$output" "'NO_SUCH:EVENT'"
}

@test "the launcher loads libpfm4 only for a name that needs it" {
	refute_contains "$(LD_DEBUG=files tscprof --counters=cycles,r1c0,topdown true 2>&1)" libpfm
	assert_contains "$(LD_DEBUG=files tscprof --counters=perf::cs true 2>&1)" libpfm
}

@test "hardware: an empty function retires a few instructions" {
	counts_instructions || skip 'no PMU counts instructions here'
	count instructions:u folds
	assert_within "$(field nothing 'per_call["instructions:u/call"]')" 0 10
	assert_within "$(total call_back instructions:u)" 0 "200000 * 40"
}

@test "hardware: top-down shares add up" {
	counts_topdown || skip 'no PMU counts top-down events here'
	count topdown faults
	assert_within "$(field fault_pages 'topdown | add')" 99.9 100.1
	assert_within "$(field fault_pages topdown.retiring)" 1 99
}
