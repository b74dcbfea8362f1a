#!/usr/bin/env bats
# tscprof.h and the clocks on aarch64. `make test-arm` sets CC, CXX, GUEST_PRELOAD and EMULATOR.
load ../e2e/helpers
read -ra QEMU <<<"$EMULATOR"

# emulate [VARIABLE=VALUE...] -- PROGRAM...
emulate() {
	local variables=()
	while [[ $1 != -- ]]; do
		variables+=("$1")
		shift
	done
	bounded env QEMU_SET_ENV="LD_PRELOAD=$GUEST_PRELOAD" "${variables[@]}" "${QEMU[@]}" "${@:2}"
}

@test "the header compiles cleanly as C and as C++, and its regions are recorded" {
	for compiler in "$CC -std=c11" "$CXX -xc++ -std=c++11"; do
		$compiler -O2 -Wall -Wextra -pedantic -Werror -I"$ROOT/include" -Wl,--gc-sections \
			-o everywhere "$PROGRAMS"/header/{everywhere,elsewhere}.c
		emulate -- ./everywhere
		assert_equal "$(field last timed) $(field inline timed)" '3 2'
	done
}

@test "the timer and the stopwatch work" {
	build_program header/timers
	bounded "${QEMU[@]}" ./timers
}

@test "regions and calls are counted on each clock, with each fence, and under sampling" {
	build_program header/regions
	for setting in CLOCK={counter,monotonic,gettimeofday} FENCE={none,cpuid} SAMPLE=8; do
		emulate "TSCPROF_$setting" -- ./regions nested
		assert_calls outer 20000
		assert_calls getppid 20000
		assert_equal "$setting $(field getppid 'timed > 1000 and .max < 1e10' --unit=ns)" "$setting true"
	done
}
