#!/usr/bin/env bats
# The header, clocks and unwinding on aarch64. `make test-arm` sets CC, CXX, GUEST_PRELOAD and EMULATOR.
load ../e2e/helpers
load ../e2e/value_helpers
load emulation

@test "the header compiles cleanly as C and as C++, and its regions are recorded" {
	for compiler in "$CC -std=c11" "$CXX -xc++ -std=c++11"; do
		$compiler -O2 -Wall -Wextra -pedantic -Werror -I"$ROOT/include" -Wl,--gc-sections \
			-o everywhere "$PROGRAMS"/header/{everywhere,elsewhere}.c
		profile ./everywhere
		assert_equal "$(field last timed) $(field inline timed)" '3 2'
	done
}

@test "values of every type are read" {
	build_library values/subjects
	build_program values/passer -lsubjects -lm -U_FORTIFY_SOURCE
	profile TSCPROF_SYMBOLS=main TSCPROF_ARGS="$(echo open:{arg1,ret} scale:{arg1/i32,arg1/f64,arg2/f32,ret/f64} \
		many:arg{8,10} touch:arg1/ptr lookup:arg1/str)" ./passer files floats sizes pointers bad
	run -0 tscreport calls
	for call in 'open("/no/such") = -1 ENOENT' 'scale(3, 0.25, 1.5) = 2.25' 'many(8, 10)' \
		'touch(buckets+0x2a8)' 'lookup("xxx"…)' 'lookup((bad pointer 0x8))'; do
		assert_contains "$output" "$call"
	done
}

# The launcher only looks the names up. The emulated program begins a run of its own.
@test "every value of random signatures is found by its name" {
	make_random_program
	for level in -O0 -O2; do
		$CC $level -g -DLINKAGE='__attribute__((weak))' -fpatchable-function-entry=2 -o random random.c
		bounded tscprof --no-report -e main -o host.bin --args="$(sed 's/ .*//; s|:|@./random:|' passed)" -- \
			env -u LD_PRELOAD -u TSCPROF_RUN -u TSCPROF_RUN_TRACE -u TSCPROF_OUTPUT \
			QEMU_SET_ENV="LD_PRELOAD=$GUEST_PRELOAD" "${QEMU[@]}" ./random
		assert_equal "$level $(diff passed <(recorded_values))" "$level "
	done
}

@test "the timer and the stopwatch work" {
	build_program header/timers
	bounded "${QEMU[@]}" ./timers
}

@test "regions and calls are counted on each clock, with each fence, and under sampling" {
	build_program header/regions
	for setting in CLOCK={counter,monotonic,gettimeofday} FENCE={none,cpuid} SAMPLE=8; do
		profile "TSCPROF_$setting" ./regions nested
		assert_calls outer 20000
		assert_calls getppid 20000
		assert_equal "$setting $(field getppid 'timed > 1000 and .max < 1e10' --unit=ns)" "$setting true"
	done
}

# A PLT has no unwind rules here, and qemu delivers signals only between the blocks that it translates.
@test "a signal at any instruction of the probes can unwind to main" {
	$CC -O2 -fPIC -shared -o libstep.so "$ROOT/tests/transparency/common/step.c"
	$CC -O2 -fno-plt -Wl,-z,now -o unwind "$ROOT/tests/arm/unwind_anywhere.c" -L. -lstep -Wl,-rpath,.
	run -0 profile QEMU_SINGLESTEP=1 QEMU_ONE_INSN_PER_TB=1 TSCPROF_SYMBOLS=step ./unwind
	assert_equal "$output" '3000 of 3000'
	assert_equal "$(field step 'timed > 0')" true
}

@test "an exception from a constructor gets through a timed dlopen, with the caller's registers" {
	$CXX -O2 -fPIC -shared -DPLUGIN -o libthrows.so "$ROOT/tests/arm/throwing_plugin.cpp"
	$CXX -O2 -o loader "$ROOT/tests/arm/throwing_plugin.cpp"
	native=$(bounded "${QEMU[@]}" ./loader)
	assert_contains "$native" caught
	assert_equal "$(profile TSCPROF_SYMBOLS=dlopen ./loader)" "$native"
	assert_calls dlopen 1
}

@test "a function that reads its return address is refused, padding or not" {
	build_program patch/relay -fpatchable-function-entry=2
	profile TSCPROF_SYMBOLS=asks_for_caller,calls_plainly ./relay
	assert_contains "$(report .warnings)" 'it reads its own return address'
	assert_calls calls_plainly 1
}
