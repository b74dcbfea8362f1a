#!/usr/bin/env bats
# tscprof compare, and the gate that it shares with diff. Verdicts are tested on made-up runs, in
# tests/unit. A busy machine can delay a run without limit, so these go by counts and CPU time.
# shellcheck disable=SC2016 # The quoted scripts are for the shell that is launched.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	compile inlined views/versions -DINLINED -fpatchable-function-entry=16
	build_program views/versions -fpatchable-function-entry=16
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{versions,inlined} .
}

teardown() {
	[[ -z ${comparer-} ]] || kill -KILL -- "-$comparer" 2>/dev/null || true
}

# compare STATUS ARGUMENT...
compare() {
	run "-$1" --separate-stderr bounded tscprof compare "${@:2}"
}

# json FILTER: of the last output.
json() {
	jq --raw-output --compact-output "$1" <<<"$output"
}

assert_no_litter() {
	assert_equal "$(find . "$TMPDIR" -mindepth 1 ! -name versions ! -name inlined ! -name 'log*')" ''
}

@test "the sides take turns, with progress, and leave nothing behind" {
	compare 0 --runs=3 "sh -c 'printf A >>log'" "sh -c 'printf B >>log'"
	assert_equal "$(cat log)" ABABAB
	assert_contains "$stderr" 'run 3 of 3'
	assert_contains "$output" '3 base runs against 3 new runs'
	assert_no_litter
}

@test "JSON is that of diff, without the programs' output" {
	compare 0 -q --runs=2 --format=json -o kept './versions 3 1' './versions 5 1'
	assert_equal "$stderr" ''
	assert_equal "$(json '.functions[] | select(.name == "step") | [.base_calls, .new_calls]')" '[3,5]'
	assert_equal "$(json '[.program[].name]')" '["cpu_time","elapsed"]'

	local keys='[keys - ["program", "native_runs"], (.functions[0] | keys)]'
	assert_equal "$(json "$keys")" "$(report "$keys" diff --base kept/base.*.bin --new kept/new.*.bin)"
	compare 2 -o kept true true
	assert_contains "$stderr" 'not empty'
}

@test "commands are split with a shell's quotes, and nothing is expanded" {
	cat >log-words <<-'END'
		#!/bin/sh
		printf '[%s]' "$@" >log
	END
	chmod +x log-words
	compare 0 --runs=1 true "  ./log-words a\\ b 'c\\.d' \"e\\\"\\f\" '' \$HOME * ~ g'h i' > j"
	assert_equal "$(cat log)" '[a b][c\.d][e"\f][][$HOME][*][~][gh i][>][j]'
	assert_contains "$stderr" 'there is no shell'
}

@test "bad commands and flags are refused with the cause" {
	refused() {
		compare "$1" "${@:3}"
		assert_contains "$stderr" "$2"
		assert_equal "$output" ''
	}
	refused 2 'two commands' true
	refused 2 'two commands' ./versions 1 1
	refused 2 empty true ' '
	refused 2 'left open' true "echo 'a"
	refused 2 "env A=1 true" true 'A=1 true'
	refused 2 runs --runs=0 true true
	refused 2 runs --runs=100000 true true
	refused 2 paused --paused true true
	refused 2 'no function was timed' --runs=1 --fail-above=5% -e absent true true
	refused 127 absent true ./absent
	assert_no_litter
}

@test "a directory's name holds no placeholders" {
	compare 0 --runs=1 -o 'kept%p%%' true true
	[[ -s kept%p%%/base.1.bin && -s kept%p%%/new.1.bin ]]
}

@test "more calls of an unchanged function fail the gate" {
	compare 1 --fail-above=5% --format=json -e step './versions 200 20000' './versions 6000 20000'
	assert_contains "$(json '.gate_reasons[].reason')" 'step (in total, with more calls)'
	assert_equal "$(json '[.gate_failed, .functions[0].metric, .program[0].verdict]')" \
		'[true,"total","slower"]'
}

@test "a factor of thousands is written out" {
	compare 0 --runs=1 -e step './versions 1 1' './versions 200 400000'
	refute_contains "$output" 'e+0'
}

@test "a faster program passes the gate" {
	compare 0 --fail-above=5% --format=json -e step './versions 200 400000' './versions 200 10000'
	assert_equal "$(json '[.gate_failed, .program[0].verdict]')" '[false,"faster"]'
}

@test "a static program is judged as a whole" {
	samples_cpu_clock || skip 'this kernel allows no sampling'
	compile log-static views/versions -static
	compare 1 --fail-above=5% './log-static 200 20000' './log-static 200 400000'
	assert_contains "$output" "the program's CPU time"
}

@test "a different ending fails the gate at once, and nothing is called faster" {
	compare 1 --fail-above=5% './versions 200 400000' './versions 1 1 abort'
	assert_contains "$output" '1 base run against 1 new run'
	assert_contains "$output" 'gate failed: the sides ended differently (base: exit 0; new: cut short by'
	refute_contains "$output" faster
	assert_contains "$stderr" 'new said: to stderr'
	compare 1 --fail-above=5% './versions 1 1' './versions 1 1 3'
	assert_contains "$output" 'base: exit 0; new: exit 3'
	compare 1 --fail-above=5% './versions 1 1 abort' './versions 1 1 abort'
	compare 1 --fail-above=5% "sh -c './versions 1 1; :'" "sh -c './versions 1 1 abort; :'" --runs=2
	assert_contains "$output" 'a child process crashed'
	compare 0 --runs=1 --fail-above=100000000% './versions 1 1 3' './versions 1 1 3'
	assert_contains "$stderr" 'both commands exit with status 3'
	assert_no_litter
}

@test "without a gate or warnings, the result still says why nothing is judged" {
	compare 0 -q './versions 1 1' './versions 1 1 3'
	assert_contains "$output" 'Nothing is judged, because the sides ended differently (base: exit 0; new: exit 3)'
	refute_contains "$output" 'Too few runs'
}

@test "a crash that a script hides ends the runs early" {
	compare 1 --fail-above=5% --format=json "sh -c './versions 1 1; :'" "sh -c './versions 1 1 abort; :'"
	assert_equal "$(json .new_runs)" 5
}

@test "a gate whose patterns select nothing stops early, and says why" {
	compare 2 --fail-above=100000000% -e absent "sh -c 'printf A >>log'" "sh -c 'printf B >>log'"
	assert_equal "$(cat log)" ABABAB
	assert_contains "$stderr" "'absent' matched no function"
}

@test "a named function that is inlined fails the gate" {
	compare 1 --runs=1 --fail-above=100000000% -e step './versions 9 1' './inlined 9 1'
	assert_contains "$output" 'missing from the new runs (inlined, renamed or not called): step'
	compare 0 --runs=1 --fail-above=100000000% './versions 9 1' './inlined 9 1'
}

@test "the gate of diff fails on a different ending" {
	profile TSCPROF_OUTPUT=good.bin ./versions 1 1
	run -3 profile TSCPROF_OUTPUT=status.bin ./versions 1 1 3
	run profile TSCPROF_OUTPUT=abort.bin ./versions 1 1 abort
	for broken in status.bin abort.bin; do
		run -1 tscreport diff good.bin $broken --fail-above=100000000%
		assert_contains "$output" 'gate failed: the sides ended differently'
		run -0 tscreport diff good.bin $broken
		run -0 tscreport diff $broken $broken --fail-above=5%
	done
	run -1 --separate-stderr tscreport diff good.bin abort.bin --fail-above=5% --format=csv
	assert_contains "$stderr" 'gate failed'
}

@test "the gate of diff misses a function only if it was named" {
	for selection in 'step,finish' '*'; do
		tscprof -q --all -e "$selection" -o "log-base$selection" ./versions 9 1
		tscprof -q --all -e "$selection" -o "log-new$selection" ./inlined 9 1
	done
	run -1 tscreport diff log-{base,new}step,finish --fail-above=100000000%
	assert_contains "$output" 'missing from the new runs (inlined, renamed or not called): step'
	run -1 tscreport diff log-{new,base}step,finish --fail-above=100000000%
	assert_contains "$output" 'missing from the base runs'
	run -0 tscreport diff log-{base,new}'*' --fail-above=100000000%
	run -1 tscreport diff log-{base,new}'*' --fail-above=100000000% -e step,finish
}

# dense [SHELL-COMMAND]: a command that logs whether it is recorded, and calls step() densely.
dense() {
	echo "sh -c 'printf \${LD_PRELOAD:+r}- >>log; ./versions 300000 60; ${1-:}'"
}

@test "dense calls bring native runs, whose samples give their cost" {
	samples_cpu_clock || skip 'this kernel allows no sampling'
	local step='.functions[0] | [.judged, .metric == "samples", .estimated]'
	compare 0 --runs=2 --format=json -e step -o log-kept "$(dense)" "$(dense)"
	assert_equal "$(cat log)" r-r-----r-r-
	assert_equal "$(json .native_runs)" 2
	assert_equal "$(json "$step")" '["cost",true,true]'
	assert_equal "$(report '.functions[0].name' hot log-kept/native-new.2.bin)" step
	compare 0 --runs=1 --format=json -e step --overlap=no "$(dense)" "$(dense)"
	assert_equal "$(json "$step")" '["cost",true,false]'
}

@test "a command that fails only natively fails the gate" {
	compare 1 --fail-above=5% -e step "$(dense)" "$(dense 'test -n "$LD_PRELOAD"')"
	assert_contains "$output" 'in a native run'
	assert_no_litter
}

@test "diff judges short calls that were all timed in latency, and says so" {
	tscprof -q -e step -o log-base ./versions 3000 20
	tscprof -q -e step -o log-new ./versions 3000 400
	assert_equal "$(field step judged diff log-base log-new --metric=p50)" latency
	assert_contains "$(tscreport diff log-base log-new --metric=p50)" 'slower in latency'
	cp log-base log-copy
	tscprof -q -e step -o log-base ./versions 3000 20
	assert_contains "$(tscreport diff log-base log-copy --metric=p50)" ' in latency'
}

@test "--native only samples" {
	run -3 tscprof --native sh -c 'printf "[$LD_PRELOAD]" >log; exit 3'
	assert_equal "$(cat log)" '[]'
	assert_equal "$(report '.functions | length')" 0
	run -2 tscprof --native --paused true
	run -2 tscprof --native -p $$
}

# start_stuck SHELL-COMMAND: a comparison, as a shell's job, whose third new run goes on to that.
start_stuck() {
	set -m
	env --default-signal tscprof compare --runs=5 --fail-above=5% true \
		"sh -c 'printf x >>log; test \$(cat log) != xxx || { $1; }'" >log-out 2>log-errors 3>&- &
	comparer=$!
	set +m
	eventually test -s log-pid
}

has_gone() {
	! grep -qsE '^State:\s[RSDTt]' "/proc/$1/status"
}

assert_ended_by() {
	local status=0
	eventually has_gone "$comparer"
	wait "$comparer" || status=$?
	assert_equal "$status" $((128 + $(kill -l "$1")))
	eventually has_gone "$(cat log-pid)"
}

@test "Ctrl-C ends the run, and reports the finished pairs without a gate" {
	start_stuck 'echo $$ >log-pid; exec sleep 100'
	kill -INT -- "-$comparer"
	assert_ended_by INT
	assert_contains "$(cat log-out)" '2 base runs against 2 new runs'
	refute_contains "$(cat log-out)" gate
	assert_no_litter
}

@test "Ctrl-C in the first pair says why there is no result" {
	printf xx >log
	start_stuck 'echo $$ >log-pid; exec sleep 100'
	kill -INT -- "-$comparer"
	assert_ended_by INT
	assert_contains "$(cat log-errors)" 'interrupted before both commands had run'
	assert_no_litter
}

@test "a signal to compare alone reaches the program" {
	start_stuck 'echo $$ >log-pid; exec sleep 100'
	kill -TERM "$comparer"
	assert_ended_by TERM
	assert_no_litter
}

@test "a second Ctrl-C kills a program that ignores the first" {
	interrupt() {
		has_gone "$comparer" || { kill -INT "$comparer" && false; }
	}
	start_stuck 'trap "" INT; echo $$ >log-pid; exec sleep 100'
	eventually interrupt
	assert_ended_by INT
}
