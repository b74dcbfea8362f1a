# Short threads and processes, and what the report knows of the CPU time of a run.
load helpers

setup() {
	enter_scratch
	build_program short_tasks
}

assert_slowdown_is_known() {
	assert_equal "$(report '.runs[0] | .slowdown > 0 and (.slowdown_at_least | not)')" true
}

@test "threads of every length keep all their calls" {
	profile TSCPROF_SYMBOLS=getppid ./short_tasks threads
	assert_calls getppid 180300
	assert_equal "$(field getppid timed)" 180300
}

@test "children of every length keep all their calls, killed or not" {
	profile TSCPROF_SYMBOLS=getppid ./short_tasks children
	assert_calls getppid 180300
	assert_equal "$(field getppid timed)" 180300
}

@test "a program counts the same when an earlier one of the run has read its code" {
	profile TSCPROF_SYMBOLS='*' TSCPROF_SAMPLE=1 sh -c 'ls /dev/null; ls /dev/null; :'
	local counts
	counts=$(field strlen calls --by=process)
	assert_equal "$(sort <<<"$counts" | uniq -d | wc -l)" 1
}

@test "a short thread maps no memory" {
	require_strace
	bounded strace -f -o log -e trace=mmap,munmap -E LD_PRELOAD="$PRELOAD" ./short_tasks threads
	(($(grep -c 'map(' log) < 300)) || fail "$(grep -c 'map(' log) calls for 600 threads"
}

@test "the slow-down is known after an exit, and across an exec" {
	profile ./short_tasks idle
	assert_slowdown_is_known
	profile env ./short_tasks idle
	assert_slowdown_is_known
}

@test "the slow-down is known after a kill" {
	profile ./short_tasks killed || true
	assert_calls getppid 20000
	assert_slowdown_is_known
}

@test "the slow-down is known while the program runs" {
	mkfifo input
	profile ./short_tasks waiting <input 3>&- &
	local program=$! writer
	exec {writer}>input
	eventually test -e ready
	assert_equal "$(report '.runs[0].running')" true
	assert_slowdown_is_known
	exec {writer}>&-
	wait "$program"
}
