#!/usr/bin/env bats
# The profiler's own system calls never break a program's rules.

load faults

# jailed STEP...: runs natively, with everything wrapped, and with the library's functions wrapped.
jailed() {
	[[ -e jailed ]] || build_program faults/jailed -lticks -lseccomp
	bounded ./jailed "$@" || skip "the kernel refuses this sandbox"
	profile TSCPROF_SYMBOLS='*' ./jailed "$@"
	profile ./jailed "$@"
}

assert_timed() {
	assert_equal "$(field tick calls) $(field tick timed)" "$1 $1"
}

@test "a filter that allows only write and exit costs no calls" {
	for route in prctl raw-prctl seccomp; do
		jailed "bare-filter=$route" ticks=500000
		assert_timed 500000
		assert_equal "$(report '.runs[0].ending')" "exit 0"
	done
}

@test "libseccomp may forbid any call that the profiler makes" {
	for call in madvise mmap,mremap munmap,mprotect openat,newfstatat,fstat ftruncate,prlimit64 \
		rt_sigprocmask getpid,getppid,gettid kill,tgkill,prctl clock_gettime; do
		jailed "forbid=$call" ticks=50000 fork=50000
		assert_timed 100000
	done
}

@test "a filter may judge by arguments" {
	jailed forbid-by-argument ticks=50000 thread=50000
	assert_timed 100000
}

@test "a filter may bind threads that are recording at that moment" {
	jailed forbid-while-busy=openat,ftruncate,tgkill,prlimit64,clock_gettime
	assert_timed 2000000
}

@test "a program that inherits a filter keeps to it" {
	jailed forbid=flock,madvise,getppid,kill,readlinkat exec=./actor
	assert_timed 50000
}

@test "a program whose inherited filter keeps it from the trace lives, and is named" {
	jailed read-only exec=./actor
	assert_contains "$(warnings)" "1 program was not recorded"
}

@test "what a filter costs is reported" {
	TSCPROF_KEEP=all jailed bare-filter=prctl ticks=8000000
	assert_accounted 8000000
	assert_contains "$(warnings)" "seccomp filter"
}

@test "recording stops, and says so, when the counter is forbidden" {
	for way in tsc strict; do
		jailed ticks=5000 "no-counter=$way" ticks=50000 leave
		assert_timed 5000
		assert_calls during 1
		assert_contains "$(warnings)" "1 process forbade reading the counter"
	done
	jailed ticks=5000 no-counter=tsc ticks=50000
	assert_timed 5000
}

@test "bad pointers fail as they do natively" {
	jailed ticks=1 bad-pointers ticks=1
	assert_timed 2
}

@test "a sandbox that the kernel refuses costs nothing" {
	TSCPROF_KEEP=all jailed refused ticks=4000000 exec=./actor
	assert_timed 4050000
	assert_equal "$(warnings)" ""
}

service_calls() {
	grep -v '^#' "$PROGRAMS/faults/service_calls.txt" | xargs -n 1
}

# as_service SHELL-COMMAND: runs it under a killing filter that the library never saw.
as_service() {
	[[ -e jailed ]] || build_program faults/jailed -lticks -lseccomp
	bounded ./jailed forbid=acct || skip "the kernel refuses this sandbox"
	bounded ./jailed "allow-only=$(service_calls | paste -sd,)" "shell=$1"
}

@test "a service's filter that was there first costs no calls" {
	as_service "LD_PRELOAD='$PRELOAD' ./jailed ticks=500000 thread=50000 fork=50000 exec=./actor"
	assert_timed 650000
	TSCPROF_SYMBOLS='*,step_ticks@jailed' as_service "LD_PRELOAD='$PRELOAD' ./jailed ticks=500000"
	assert_calls tick 500000
}

@test "counters are given up under a filter that was there first, and the report says so" {
	TSCPROF_COUNTERS=page-faults,cycles as_service "LD_PRELOAD='$PRELOAD' ./jailed ticks=5000 thread=5000"
	assert_timed 10000
	assert_contains "$(warnings)" "a seccomp filter that was there before the run"
}

@test "the launcher lives under a service's filter, and says why it cannot sample" {
	TSCPROF_SYMBOLS='tic*' as_service "tscprof ./actor ticks=5000"
	assert_calls tick 5000
	run -0 as_service "tscprof --annotate ./actor ticks=5000"
	assert_contains "$output" "a seccomp filter might kill"
}

@test "the library names no system call that a service may not make" {
	# perf_event_open is guarded. The others are only made, or looked for, when the program makes them.
	assert_equal "$(grep -rhoP '(?<!#define |#ifndef )\bSYS_\K[a-z]\w*' "$ROOT/preload" | sort -u |
		grep -vxFf <(service_calls) | xargs)" \
		"mlock mlock2 mlockall munlock munlockall perf_event_open seccomp"
}

@test "a foreign thread's calls are counted, or else reported as lost" {
	build_program faults/foreigner -lticks -fno-stack-protector -Wl,-z,lazy
	profile ./foreigner
	assert_equal "$(field marked calls) $(field marked timed)" "3 2"
	assert_equal "$(report '.runs[0].lost_calls')" 1
	assert_contains "$(warnings)" "thread pointer that glibc did not set up"
}

@test "where signals cannot be held back, their handlers stay on the program's stack" {
	build_program faults/unmasked -lseccomp
	bounded ./unmasked || skip "the kernel refuses this sandbox"
	profile TSCPROF_SYMBOLS=getppid ./unmasked
}
