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
