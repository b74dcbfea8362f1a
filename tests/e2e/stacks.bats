#!/usr/bin/env bats
# The stacks of chosen calls and of the slowest, from the walk to each view.

load helpers
load attach_helpers
load stacks_helpers

# with_stacks SCENE...
with_stacks() {
	climb TSCPROF_STACKS=summit TSCPROF_ARGS=summit:arg1 -- "$@"
}

# line_of TEXT
line_of() {
	echo "climber.c:$(grep -n -m 1 -F "$1" "$PROGRAMS/stacks/climber.c" | cut -d: -f1)"
}

# slowest_stack [OPTION...]: of the slowest nap(), as far as the program's own functions go.
slowest_stack() {
	report '.calls[0].stack | map(select(test("^_|libc.so") | not)) | join(" ")' slowest -e nap "$@"
}

# ---- The walk ----

@test "each stack has its row, with inlined frames, lines and the sum of its values" {
	with_stacks plain
	assert_stacks 'allocate inlined seldom plain main=3' 'allocate often plain main=30'
	assert_equal "$(report '.functions[0] | [.value_sum, .stack_sites[1], .stack[-1]]' --by=stack --sort=value_sum)" \
		"[3000,\"$(line_of 'the inlined call')\",\"_start\"]"
	assert_equal "$(report '.warnings' --by=stack)" '[]'
	assert_equal "$(report '[.functions[].name]')" '["summit"]'
}

@test "a random walk over frames of every shape has exactly its own stacks" {
	assert_wanders 4000 "${TEST_SEED:-1}"
}

@test "stacks pass through timed calls, and name a function that jumped" {
	climb TSCPROF_STACKS=summit TSCPROF_SYMBOLS=relay,leap -- stubs
	assert_stacks 'allocate often relay stubs main=1' 'leap leaping relay stubs main=1'
}

@test "of several jumps in a row, the last is the caller in every view" {
	climb TSCPROF_STACKS=summit TSCPROF_SYMBOLS=vault,leap -- jumps
	assert_stacks 'leap vaulting main=2'
	assert_equal "$(field summit caller --by=site)" leap
	assert_equal "$(field leap caller --by=site)" vault
	local view
	for view in slowest calls; do
		assert_equal "$(report '[.calls[].caller]' $view -e summit)" '["leap","leap"]'
	done
}

@test "values that the default selection cannot reach are pointed out" {
	climb TSCPROF_ARGS=often:arg1,often:ret,summit:arg1 -- plain
	assert_contains "$(report .warnings)" "to get their values: 'often'\""
	assert_equal "$(report .warnings -e summit)" '[]'
}

@test "a negative value takes nothing from a sum or a weight" {
	local args
	for args in summit:arg1 summit:arg1,summit:errno; do
		climb TSCPROF_STACKS=summit TSCPROF_ARGS=$args -- jumps
		assert_equal "$(report '[.functions[].value_sum] | add' --by=stack)" 1000
		assert_contains "$(tscreport export --format=folded --weight=value)" ';summit 1000'
	done
}

@test "stacks pass through patched functions, which may have stacks too" {
	climb TSCPROF_STACKS=summit,often TSCPROF_SYMBOLS=plain,allocate -- plain
	assert_stacks 'allocate inlined seldom plain main=3' 'allocate often plain main=30'
	assert_equal "$(field often 'stack[:2]' --by=stack)" '["plain","main"]'
}

@test "--stacks takes any pattern, and its exclusions leave a function timed" {
	bounded tscprof --stacks='s*@climber.c,often' -e plain ./climber plain
	assert_equal "$(report '[.functions[] | [.name, .stack[0]]] | sort' --by=stack)" \
		'[["often","plain"],["plain",null],["seldom","plain"]]'
	climb TSCPROF_STACKS='often,seldom,!often' -- plain
	assert_equal "$(report '[.functions[] | [.name, .stack[0]]] | sort' --by=stack)" \
		'[["often",null],["seldom","plain"]]'
	assert_contains "$(tscprof --list --stacks=often ./climber)" often
}

@test "stacks pass through signal frames, on either stack" {
	with_stacks signals
	assert_stacks 'handler (signal) interrupted signals main=2'
}

@test "handlers that interrupt a walk make no stack wrong, and few cut" {
	assert_weathers_storm 2000
}

# A patch's extra jump, from padding or from an island, lies in no function and has no unwind rules.
@test "a signal at any instruction of a probe cuts no stack" {
	[[ $(uname -m) == x86_64 ]] || skip 'the program is written for x86-64'
	build_program stacks/stepping -lsummit
	local setting extra_jump='^handler .signal. (.generated code.|stepping\+0x[0-9a-f]+) .callers cut.='
	for setting in FENCE=full FENCE=none SAMPLE=4 ARGS=nap:arg1 SYMBOLS=doze,nap; do
		profile TSCPROF_STACKS=summit TSCPROF_SYMBOLS=nap "TSCPROF_$setting" ./stepping
		assert_calls summit 600
		stacks >found
		# Only these are sure to reach nap(): the others draw their calls, or take a longer way.
		[[ $setting != FENCE=* ]] || assert_contains "$(<found)" '(signal) nap doze sweep main='
		assert_equal "$setting: $(grep -Ev -e ' sweep main=' -e "$extra_jump" found)" "$setting: "
	done
}

@test "a signal that lands in a patched function's moved instructions cuts no stack" {
	[[ $(uname -m) == x86_64 ]] || skip 'only x86-64 patches code that has no padding'
	build_program stacks/faulting -lsummit
	profile TSCPROF_STACKS=summit TSCPROF_SYMBOLS=trap_at_once ./faulting
	assert_calls trap_at_once 1
	assert_stacks 'handler (signal) trap_at_once main=1'
}

@test "libraries that take turns at one address keep their own frames" {
	with_stacks plugins 6
	assert_stacks 'first enter_plugin visit_plugin main=3' 'second enter_plugin visit_plugin main=3'
}

@test "a coroutine's stack ends where it began" {
	with_stacks coroutine
	assert_stacks 'allocate often=1'
}

@test "a damaged stack is cut, and never faults" {
	assert_survives_damage 3000 "${TEST_SEED:-1}"
}

@test "a very deep stack keeps its inner frames, and is marked as cut" {
	with_stacks deep 900
	assert_equal "$(field summit 'stack | [(map(select(. == "descend")) | length), .[-1]]' --by=stack)" '[901,"_start"]'
	with_stacks deep 5000
	assert_equal "$(field summit 'stack | [length, .[0], .[-1]]' --by=stack)" '[1025,"descend","(callers cut)"]'
}

@test "generated code is passed by its frame pointer, and named from perf's map" {
	with_stacks generated >printed
	read -r pid address <printed
	map=/tmp/perf-$pid.map
	rm -f "$map"
	assert_stacks 'allocate often (generated code) generating main=1'
	printf '%s 40 replaced\nnonsense\n0x%s 0x0020 JS:*fib /a b.js:1\r\n' "$address" "$address" >"$map"
	named=$(stacks)
	touch -d '1 hour ago' "$map"
	stale=$(stacks)
	rm "$map"
	assert_equal "$named" 'allocate often JS:*fib /a b.js:1 generating main=1'
	assert_contains "$stale" '(generated code)'
}

# ---- Keeping them ----

@test "stacks survive the merging of threads and of processes" {
	with_stacks threads 3000
	assert_equal "$(report 'any(.functions[]; .merged)' --by=thread)" true
	assert_stacks 'allocate inlined seldom plain=9000' 'allocate often plain=90000'
	with_stacks forks 2001
	assert_equal "$(report 'any(.functions[]; .merged)' --by=process)" true
	assert_stacks 'allocate inlined seldom plain forks main=6000' 'allocate often main=1' \
		'allocate often plain forks main=60000'
	assert_equal "$(report '[.calls[].stack[0]] | unique' slowest)" '["allocate"]'
	assert_equal "$(report '[.functions[].value_sum] | add' --by=stack)" 6600010
}

@test "stacks survive a kill" {
	run -137 climb TSCPROF_STACKS=summit TSCPROF_SYMBOLS=nap -- killed
	assert_stacks 'allocate inlined seldom plain main=3' 'allocate often plain main=30'
	assert_equal "$(slowest_stack)" 'unlucky main'
}

@test "past the budget stacks are cut, and every call is still counted" {
	with_stacks wander 1200000 1 quietly
	assert_equal "$(report '[.functions[].calls] | add' --by=stack --depth=1)" 1200000
	assert_contains "$(report .warnings --by=stack --depth=1)" 'some stacks end in (callers cut)'
	(($(stat -c %s trace.bin) < 80 << 20))
}

@test "each attach has stacks" {
	require_attaching
	start_subject ./climber obey
	for _ in first second; do
		attach -e nap --stacks=summit
		order climb
		detach
		assert_stacks 'allocate inlined seldom plain obey main=3' 'allocate often plain obey main=30'
		assert_equal "$(slowest_stack)" 'unlucky obey main'
		order climb
	done
	finish_subject
}

# ---- The slowest calls ----

@test "with no flag, a spike among many quick calls has its stack in every view" {
	climb TSCPROF_SYMBOLS=nap -- spike 300000
	assert_equal "$(slowest_stack)" 'unlucky spike main'
	assert_equal "$(slowest_stack --tree)" 'unlucky spike main'
	assert_equal "$(report '[.calls[].stack[1]] | unique' slowest)" '["spike"]'
	assert_contains "$(tscreport slowest)" 'from unlucky < spike < main'
	assert_contains "$(tscreport slowest --lines)" $'\n    unlucky  '"$(line_of 'nap(300000)')"
	assert_contains "$(tscreport slowest --format=csv)" ',unlucky < spike < main < '
	assert_equal "$(tscreport export -q --format=chrome | jq -r '.traceEvents | max_by(.dur).args.stack[0]')" \
		"unlucky ($(line_of 'nap(300000)'))"
	assert_contains "$(report .warnings --by=stack)" 'only the slowest calls have stacks'
}

@test "a stack that is only the caller is not repeated beside it" {
	printf '%s\n' '#include <unistd.h>' 'int main(void) { return usleep(1000) + 1 < 0; }' >direct.c
	$CC -o direct direct.c
	profile TSCPROF_SYMBOLS=usleep ./direct
	assert_equal "$(report '.calls[0] | [.caller, .stack[0]]' slowest)" '["main","main"]'
	assert_equal "$(tscreport slowest | grep ^usleep | grep -ow main)" main
}

@test "a slow call has its stack on each clock, and with calls inside it" {
	for setting in CLOCK=monotonic FENCE=none SYMBOLS='*' ARGS=nap:ret; do
		climb TSCPROF_SYMBOLS=nap "TSCPROF_$setting" -- spike 2
		assert_equal "$setting $(slowest_stack)" "$setting unlucky spike main"
	done
}

@test "the last of many short processes has the stack of its spike" {
	climb TSCPROF_SYMBOLS=nap -- late 100
	assert_equal "$(slowest_stack)" 'unlucky forks main'
}

@test "a call in flight has its stack if that was asked for" {
	run -137 climb TSCPROF_STACKS=raise -- killed
	assert_equal "$(report '.calls[0] | [.name, .stack[0]]' open)" '["raise","main"]'
}

# ---- Views ----

@test "--by=stack combines with other keys, and --depth joins stacks" {
	with_stacks plain
	assert_equal "$(report '[.functions[] | [.stack[1], .arg, .calls]] | sort' --by=stack,arg,thread)" \
		'[["inlined",1000,3],["often",10,30]]'
	assert_equal "$(report '[.functions[] | [.stack, .calls]]' --by=stack --depth=1)" '[[["allocate"],33]]'
	run -0 tscreport --by=stack --sort=value_sum --top=1
	assert_contains "$output" $'\n    inlined  '"$(line_of 'the inlined call')"
	refute_contains "$output" _start
	assert_contains "$(tscreport hist --by=stack)" 'stack allocate < often < plain < main'
	assert_contains "$(tscreport timeline --by=stack)" 'allocate < often < plain < main'
	assert_equal "$(report '[.functions[].stack[1]] | sort' --depth=2)" '["inlined","often"]'
}

@test "--depth looks past the inlined frames of clang's and Rust's libraries" {
	require clang++ rustc
	printf '%s\n' '#include <mutex>' 'std::mutex one;' \
		'int main() { std::lock_guard<std::mutex> guard(one); }' >locking.cpp
	clang++ -O2 -g -pthread -o locking locking.cpp
	profile TSCPROF_STACKS=pthread_mutex_lock ./locking
	assert_contains "$(report '[.functions[].stack_sites[-1]]' --depth=1)" locking.cpp:3
	echo 'fn main() { std::hint::black_box(vec![1u8; 100]); }' >boxing.rs
	rustc -O -g boxing.rs
	profile TSCPROF_STACKS=malloc ./boxing
	assert_contains "$(report '[.functions[].stack_sites[-1]]' --depth=1)" boxing.rs:1
}

@test "the bottom-up tree has the real callers, by time, calls or value" {
	climb TSCPROF_STACKS=summit TSCPROF_ARGS=summit:arg1 TSCPROF_SYMBOLS=plain -- plain
	branches() {
		report '[.tree[] | "\(.name)=\(.weight)"] | join(" ")' tree summit --bottom-up --depth=3 "$@"
	}
	assert_equal "$(branches --weight=calls)" 'summit=33 allocate=33 often=30 inlined=3'
	assert_equal "$(branches --weight=value)" 'summit=3300 allocate=3300 inlined=3000 often=300'
	assert_equal "$(report '.tree[0].total | round' tree summit --bottom-up)" "$(field summit 'total | round')"
	assert_contains "$(tscreport tree --bottom-up --threshold=0)" "$(line_of 'the inlined call')"
	assert_equal "$(report '[.tree[].name]' tree)" '["plain","summit"]'
}

@test "folded stacks have the real callers, and lose no time" {
	climb TSCPROF_STACKS=summit,relay TSCPROF_ARGS=summit:arg1 TSCPROF_SYMBOLS=leap,stubs,often -- stubs
	folded() {
		tscreport export -q --format=folded "$@" | sed 's/_start;.*;main/main/'
	}
	assert_equal "$(folded --weight=value | sort)" \
		$'main;stubs;relay;leaping;leap;summit 1\nmain;stubs;relay;often;allocate;summit 10'
	assert_contains "$(folded --weight=value --lines --by=thread)" ";allocate ($(line_of 'summit(size)'));summit 10"
	for name in stubs relay; do
		sum=$(folded -e "$name,summit" | awk '{ sum += $NF } END { print sum }')
		assert_equal "$(report ".tree[0].total - $sum | fabs < 10" tree "$name")" true
	done
}

@test "pprof has lines and inlined frames" {
	require go
	with_stacks plain
	tscreport export -q -o out.pb.gz
	run -0 bounded go tool pprof -top -lines -sample_index=value out.pb.gz
	assert_equal "$(awk '$6 == "inlined" { sub(".*/", "", $7); print $4, $7, $8 }' <<<"$output")" \
		"3000 $(line_of 'the inlined call') (inline)"
}

@test "without its binary a stack is shown by offset, with a warning" {
	with_stacks plain
	rm climber
	assert_contains "$(field summit 'stack[0]' --by=stack)" climber+0x
	assert_contains "$(report .warnings tree --bottom-up)" 'not readable on this machine'
}
