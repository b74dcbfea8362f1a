#!/usr/bin/env bats
# The header, clocks and unwinding on aarch64. `make test-arm` sets CC, CXX, GUEST_PRELOAD and EMULATOR.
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

# A PLT has no unwind rules here, and qemu delivers signals only between the blocks that it translates.
@test "a signal at any instruction of the probes can unwind to main" {
	$CC -O2 -fPIC -shared -o libstep.so "$ROOT/tests/transparency/common/step.c"
	$CC -O2 -fno-plt -Wl,-z,now -o unwind "$ROOT/tests/arm/unwind_anywhere.c" -L. -lstep -Wl,-rpath,.
	run -0 emulate QEMU_SINGLESTEP=1 QEMU_ONE_INSN_PER_TB=1 TSCPROF_SYMBOLS=step -- ./unwind
	assert_equal "$output" '3000 of 3000'
	assert_equal "$(field step 'timed > 0')" true
}

@test "an exception from a constructor gets through a timed dlopen, with the caller's registers" {
	$CXX -O2 -fPIC -shared -DPLUGIN -o libthrows.so "$ROOT/tests/arm/throwing_plugin.cpp"
	$CXX -O2 -o loader "$ROOT/tests/arm/throwing_plugin.cpp"
	native=$(bounded "${QEMU[@]}" ./loader)
	assert_contains "$native" caught
	assert_equal "$(emulate TSCPROF_SYMBOLS=dlopen -- ./loader)" "$native"
	assert_calls dlopen 1
}

@test "a function that reads its return address is refused, padding or not" {
	build_program patch/relay -fpatchable-function-entry=2
	emulate TSCPROF_SYMBOLS=asks_for_caller,calls_plainly -- ./relay
	assert_contains "$(report .warnings)" 'it reads its own return address'
	assert_calls calls_plainly 1
}
