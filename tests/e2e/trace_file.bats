#!/usr/bin/env bats
# A new run gets its file without harming any other.

load faults

# shellcheck disable=SC2154 # `run` sets it
assert_complaint() {
	assert_equal "${#lines[@]}" 1
	assert_contains "$output" "$1"
}

@test "the previous trace is kept as trace.bin.old, and no earlier one" {
	for count in 1 2 3; do
		run -0 profile ./actor "ticks=$count"
		assert_equal "$output" ""
	done
	assert_calls tick 3
	assert_calls tick 2 trace.bin.old
	assert_files trace.bin trace.bin.old
}

@test "a killed run's trace is kept like any other" {
	run -137 profile ./actor ticks=1 end=kill
	profile ./actor ticks=2
	assert_calls tick 1 trace.bin.old
}

@test "a run that is still writing is left alone, and can be read" {
	hold profile ./actor ticks=5000 meet=gate ticks=5000
	assert_calls tick 5000
	assert_contains "$(warnings)" "still running"
	run -0 profile ./actor ticks=1
	release
	assert_complaint "is still being written; recording to"
	assert_calls tick 10000
	assert_calls tick 1 trace.[0-9]*.bin
}

# refused_lock ERROR WHEN STEP...: strace picks the calls to flock() that fail.
refused_lock() {
	bounded strace -qq -o /dev/null -e "inject=flock:error=$1:when=$2" -E LD_PRELOAD="$PRELOAD" \
		./actor "${@:3}"
}

@test "a lock that cannot be tested counts as held" {
	require_strace
	profile ./actor ticks=1
	for error in EBADF ENOLCK ENOSYS; do
		run -0 refused_lock "$error" 1+ ticks=2
		assert_complaint "may still be in use; recording to"
		assert_calls tick 1
		assert_calls tick 2 trace.[0-9]*.bin
		rm trace.[0-9]*.bin
	done
}

@test "a lock that needs a writable descriptor, as on NFS, is tested with one" {
	require_strace
	profile ./actor ticks=1
	run -0 refused_lock EBADF 1 ticks=2
	assert_equal "$output" ""
	assert_calls tick 1 trace.bin.old
}

@test "on overlayfs, a run in another container is left alone, and a finished one is not" {
	can_contain overlay || skip "containers cannot be made here"
	mkfifo gate
	# shellcheck disable=SC2016 # for the inner shell
	on_overlay overlay timeout "$TIMEOUT_SECONDS" bash -ec '
		contained() { unshare -pf --mount-proc env LD_PRELOAD="$0" ../../actor "$@"; }
		contained ticks=5 meet=../../gate &
		exec 9>../../gate
		contained ticks=6 9>&-
		contained ticks=6 9>&-
		exec 9>&-
		wait $!
		contained ticks=7' "$PRELOAD"
	assert_calls tick 7 overlay/upper/trace.bin
	assert_calls tick 5 overlay/upper/trace.bin.old
	assert_calls tick 12 overlay/upper/trace.[0-9]*.bin
}

# traces_hold CALLS
traces_hold() {
	[[ $(report '.functions[0].calls' trace*.bin 2>/dev/null) == "$1" ]]
}

# release_waiting PID...: lets through those that wait at the gate, and succeeds if all have ended.
release_waiting() {
	: <>gate
	! kill -0 "$@" 2>/dev/null
}

@test "runs that start together never share a file" {
	mkfifo gate
	local runs=()
	for count in {1..12}; do
		profile ./actor "ticks=$count" meet=gate 2>/dev/null 3>&- &
		runs+=($!)
	done
	eventually traces_hold 78
	eventually release_waiting "${runs[@]}"
	assert_equal "$(report '[.runs[].calls] | sort' trace*.bin)" "[$(seq -s , 12)]"
}

@test "a file that is not a trace stays as it is" {
	echo precious >trace.bin
	run -0 profile ./actor ticks=1
	assert_complaint "is not a trace of ours; recording to"
	assert_equal "$(<trace.bin)" precious
	assert_calls tick 1 trace.[0-9]*.bin
}

@test "so does one that is called trace.bin.old" {
	profile ./actor ticks=1
	echo precious >trace.bin.old
	run -0 profile ./actor ticks=2
	assert_complaint "cannot be kept as .old"
	assert_equal "$(<trace.bin.old)" precious
	assert_calls tick 1
}

@test "links are never followed" {
	echo precious >source.c
	touch empty
	for link in "ln -s source.c" "ln -s absent" "ln -s empty" "ln empty"; do
		$link trace.bin
		run -0 profile ./actor ticks=1
		assert_complaint "is not a trace of ours"
		rm trace.bin trace.[0-9]*.bin
	done
	assert_equal "$(<source.c):$(<empty)" precious:
	assert_files source.c empty
}

@test "a device, a pipe or a directory is refused" {
	mkfifo pipe
	for name in /dev/null pipe .; do
		run -0 profile TSCPROF_OUTPUT="$name" ./actor ticks=1 spawn=./actor
		assert_complaint "is not a regular file; not recording"
	done
	[[ -c /dev/null && -p pipe ]]
	assert_files pipe
}

@test "the mode is 0600, whatever the umask or an empty file's mode" {
	(umask 0 && profile ./actor)
	assert_equal "$(stat -c %a trace.bin)" 600
	install -m 666 /dev/null made.bin
	profile TSCPROF_OUTPUT=made.bin ./actor ticks=1
	assert_equal "$(stat -c %a made.bin)" 600
	assert_calls tick 1 made.bin
}

@test "the environment stays out of the trace" {
	profile PASSWORD=open-sesame TSCPROF_SYMBOLS='*' ./actor spawn=./actor system=true
	run -1 grep -c -e open-sesame -e PASSWORD -e PATH= trace.bin
}

@test "with LD_PRELOAD exported, tscreport leaves the trace in place" {
	profile ./actor ticks=42
	cp trace.bin before
	assert_contains "$(profile tscreport --format=csv)" tick,42,
	cmp trace.bin before
	assert_files trace.bin before
}

@test "with LD_PRELOAD exported, tscreport reads past the trace of its own pipeline" {
	for _ in {1..40}; do
		profile ./actor ticks=42
		run -0 bounded bash -c "export LD_PRELOAD=$PRELOAD; tscreport --format=csv | head"
		assert_contains "$output" tick,42,
	done
}

@test "with LD_PRELOAD exported, tscreport reads a run that ended just before" {
	profile ./actor ticks=1
	run -0 bounded bash -c "export LD_PRELOAD=$PRELOAD; ./actor ticks=2; tscreport --format=csv"
	assert_contains "$output" tick,2,
}
