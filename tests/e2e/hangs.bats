#!/usr/bin/env bats
# Calls in flight: tscreport open, and the overdue calls that other views point out.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_library spikes/service
	build_program spikes/hanging -lservice
}

SYMBOLS=transfer,pthread_mutex_lock,next_job,poll,read,pause,fetch,usleep

teardown() {
	[[ -z ${hanging-} ]] || kill -KILL "$hanging" 2>/dev/null || true
}

has_waited() {
	[[ -e ready && $(report '[.calls[] | select(.name == "poll") | .age_ns > 6e8] | any' open) == true ]]
}

# start MODE VARIABLE=VALUE...
start() {
	env LD_PRELOAD="$PRELOAD" "${@:2}" "$BATS_FILE_TMPDIR/hanging" "$1" 3>&- &
	hanging=$!
}

# hang MODE: starts the program, and waits until its calls are old.
hang() {
	start "$1" TSCPROF_SYMBOLS=$SYMBOLS TSCPROF_ARGS=pthread_mutex_lock:arg1
	eventually has_waited
}

OVERDUE='[.overdue[]? | .name]'
BOTH_LOCKS='["pthread_mutex_lock","pthread_mutex_lock"]'

@test "open lists the calls in flight with thread, age, value and enclosing calls" {
	hang deadlock
	assert_equal "$(report '[.calls[].name] | sort | join(" ")' open)" \
		'next_job next_job pause poll poll pthread_mutex_lock pthread_mutex_lock transfer transfer'
	assert_equal "$(report '.calls[:2] | [map([.name, .enclosing, .thread_name, .overdue, .age_ns > 3e8])[0],
		(map(.thread) | unique | length), (map(.value) | sort)]' open)" \
		'[["pthread_mutex_lock","transfer","teller",true,true],2,["locks","locks+0x28"]]'
	assert_equal "$(report '[.calls[].name]' open pause)" '["pause"]'
	assert_equal "$(tscreport open --format=csv --top=1 2>/dev/null | cut -d, -f1,4 | xargs)" \
		'name,overdue pthread_mutex_lock,true'
}

@test "a call in flight overlaps every window since it began" {
	hang deadlock
	assert_equal "$(report '[.calls[].name]' calls pthread_mutex_lock --from=-10ms)" "$BOTH_LOCKS"
	assert_equal "$(report '[.calls[].name]' calls pthread_mutex_lock --to=0)" '[]'
	assert_equal "$(tscreport export --format=chrome -e pthread_mutex_lock --from=-10ms |
		jq -c '[.traceEvents[].name | select(. == "pthread_mutex_lock")]')" "$BOTH_LOCKS"
}

@test "a deadlock is pointed out, whether or not the function has ever returned" {
	local mode view
	for mode in deadlock late-deadlock; do
		rm -f ready
		hang "$mode"
		for view in report slowest; do
			assert_equal "$(report "$OVERDUE" "$view")" "$BOTH_LOCKS"
			run tscreport "$view"
			assert_contains "$output" 'overdue: pthread_mutex_lock(locks'
			assert_equal "$(grep -c overdue: <<<"$output")" 1
		done
		assert_contains "$(tscreport --format=csv 2>&1 >/dev/null)" 'overdue: pthread_mutex_lock'
		assert_contains "$(tscreport top --count=2 --interval=0.2 | tail -n +8)" 'overdue: pthread_mutex_lock'
		assert_contains "$(tscreport top --count=2 --interval=0.2 -e pthread_mutex_lock)" 'no call returned'
		assert_equal "$(report "$OVERDUE" -e poll)" '[]'
		kill -KILL "$hanging"
		wait "$hanging" || true
	done
}

@test "an idle server is not overdue, however busy it was" {
	hang idle
	assert_equal "$(report '[.calls[] | select(.name == "next_job") | .max_ns < .age_ns]' open)" '[true,true]'
	assert_equal "$(report "$OVERDUE")" '[]'
	refute_contains "$(tscreport)" overdue
}

@test "a killed run's calls are as old as the last thing known" {
	# shellcheck disable=SC2016 # The shell that is profiled expands it.
	run -137 bounded tscprof --no-report -e "$SYMBOLS" -- \
		sh -c '(until [ -e ready ]; do sleep 0.1; done; sleep 0.5; kill -KILL $$) & exec "$0" deadlock' \
		"$BATS_FILE_TMPDIR/hanging"
	local filter='[.calls[:2][] | [.name, .age_ns > 4e8, .age_estimated]]'
	assert_equal "$(report "$filter" open)" '[["pthread_mutex_lock",true,false],["pthread_mutex_lock",true,false]]'
	assert_contains "$(tscreport)" 'had been open for'
	assert_equal "$(report '.calls[0].age_ns' open)" "$(report '.calls[0].age_ns' open)"
}

@test "the calls of a killed child last until the run's end, and that is called an estimate" {
	# shellcheck disable=SC2016 # The shell that is profiled expands it.
	profile TSCPROF_SYMBOLS=$SYMBOLS bash -c '"$0" deadlock & "$0" late-deadlock & read -rt 1 <> <(:); kill $(jobs -p); wait' \
		"$BATS_FILE_TMPDIR/hanging"
	assert_equal "$(report '[.calls[] | select(.name == "pthread_mutex_lock")] |
		[length, (map(.process) | unique | length), all(.age_estimated), any(.age_ns > 3e8)]' open)" \
		'[4,2,true,true]'
	assert_contains "$(report .warnings open)" 'run to the last thing known'
}

@test "a call in which its thread was cancelled is not in flight at the exit" {
	profile TSCPROF_SYMBOLS=$SYMBOLS "$BATS_FILE_TMPDIR/hanging" exit
	assert_calls fetch 1
	assert_equal "$(report '[.calls[].name] | unique | join(" ")' open)" \
		'next_job poll pthread_mutex_lock transfer'
}

@test "a call that killed its process is not overdue" {
	profile TSCPROF_SYMBOLS=write env --default-signal=PIPE bash -c 'yes | true; sleep 0.4; true'
	assert_equal "$(report '[.calls[] | [.name, .overdue]]' open)" '[["write",false]]'
}

@test "a call that began during a pause is not denied" {
	start paused-deadlock TSCPROF_SYMBOLS=pthread_mutex_lock
	eventually test -e ready
	local view
	for view in report slowest open symbols; do
		run tscreport "$view"
		assert_contains "$output" 'began during a pause is unknown'
		refute_contains "$output" 'no call was in flight'
		refute_contains "$output" 'never called'
	done
}

@test "a timeline does not pass a pause off as a time without calls" {
	hang idle
	refute_contains "$(tscreport timeline poll)" 'Recording was paused'
	bounded tscprof pause
	assert_contains "$(tscreport timeline poll)" 'Recording was paused'
	refute_contains "$(tscreport timeline poll --to=0.2)" 'Recording was paused'
}

@test "a window within a pause claims neither that nothing was called nor the calls in flight" {
	hang idle
	assert_contains "$(tscreport | head -n 1)" 'still open'
	bounded tscprof pause
	sleep 1
	run -0 tscreport --from=-700ms --to=-300ms
	assert_contains "$output" 'no recorded call of any function ended in this window, but recording was paused'
	refute_contains "$output" 'still open'
}

@test "a pause after a killed run's last call lies within the run" {
	hang idle
	bounded tscprof pause
	bounded tscprof resume
	kill -KILL "$hanging"
	wait "$hanging" || true
	# A call had been open for 0.6 s before the pause.
	assert_equal "$(report '.runs[0].seconds > 0.5')" true
}
