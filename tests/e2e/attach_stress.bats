#!/usr/bin/env bats
# Cycles of attach and detach against a process that checks all its results. `make test-attaches`
# sets CYCLES.
# shellcheck disable=SC2154 # The helpers set $subject.
load helpers
load attach_helpers

: "${CYCLES:=10}"

SETTINGS=(
	'-e malloc,free,own_mix,own_halve'
	'--all'
	'-e * --sample=1'
	'-e epoll_wait,nanosleep,poll,read,write,dlopen,dlsym,fork,waitpid,strtol'
	'-e *@hammer,*@libplugin*,malloc@libc --args=malloc:arg1,own_mix:ret'
	'--sample=4 --counters=page-faults'
	'-e own_*@hammer,sigtimedwait --fence=none --keep=all'
	'-e malloc,usleep,strtol --stacks=own_mix,free,strdup --args=malloc:arg1,malloc:ret'
)

start_hammer() {
	build_library attach/plugin -Wl,-z,lazy
	build_program attach/hammer -Wl,-z,lazy
	start_subject ./hammer "$@"
	RANDOM=${TEST_SEED:-1}
}

choose_settings() {
	read -r -a settings <<<"${SETTINGS[$1 % ${#SETTINGS[@]}]}"
}

cycle() {
	choose_settings "$1"
	if ! bounded tscprof -q -p "$subject" --duration=$((1 + RANDOM % 20))ms "${settings[@]}" 2>tscprof.err 8>&- ||
		grep -v 'attached to' tscprof.err; then
		fail "cycle $1, ${settings[*]}: $(<tscprof.err) $(<subject.out)"
	fi
}

# kill_cycle NUMBER WHOM: kills the launcher, or all of tscprof, within the time of a cycle.
kill_cycle() {
	choose_settings "$1"
	rm -f trace.bin*
	tscprof -q -p "$subject" --duration=5ms "${settings[@]}" 2>tscprof.err 3>&- 8>&- &
	recorder=$!
	sleep "0.$(printf %06d $(((RANDOM * 32768 + RANDOM) % cycle_us)))"

	local keeper=
	[[ $2 == launcher ]] || read -r keeper _ 2>/dev/null <"/proc/$recorder/task/$recorder/children" || true
	# shellcheck disable=SC2086 # There may be no keeper yet.
	[[ $(jobs -rp) != *"$recorder"* ]] || kill -KILL $keeper "$recorder" || true
	wait "$recorder" 2>/dev/null || (($? != 137)) || landed=$((landed + 1))
	kill -0 "$subject"
}

kill_cycles() {
	local start=${EPOCHREALTIME/./} landed=0 i
	for i in 0 1 2; do cycle $i; done
	cycle_us=$(((${EPOCHREALTIME/./} - start) / 3))
	((cycle_us < 1000000)) || cycle_us=999999
	# A kill that comes after tscprof has finished does not count.
	for ((i = 0; landed < CYCLES; i++)); do
		((i < 20 * CYCLES))
		kill_cycle $i "$1" 2>/dev/null ||
			{ wait "$subject" || fail "cycle $i, ${settings[*]}: status $?: $(<subject.out)"; }
	done
	rm -f trace.bin*
	cycle 0
	assert_left_alone
}

cycles() {
	for ((i = 0; i < CYCLES; i++)); do cycle $i; done
	assert_left_alone
}

@test "a process with threads is unharmed by attach after attach" {
	start_hammer
	cycles
	finish_subject
}

@test "a process with one thread is unharmed by attach after attach" {
	start_hammer alone
	cycles
	finish_subject
}

@test "killing tscprof at any moment changes no result" {
	start_hammer
	kill_cycles launcher
	finish_subject
}

@test "with its keeper killed too, a process with threads runs on" {
	start_hammer patient
	kill_cycles all
	finish_subject
}

@test "with its keeper killed too, a process with one thread runs on" {
	start_hammer alone patient
	kill_cycles all
	finish_subject
}
