#!/usr/bin/env bats
# TSCPROF_CLOCK, TSCPROF_FENCE and `tscprof clocks`.
load helpers

CALLS=30000
CLOCKSOURCE=/sys/devices/system/clocksource/clocksource0/current_clocksource

setup_file() {
	compile "$BATS_FILE_TMPDIR/clock_user" clock_user
}

# assert_times_clock_user [WORD...]: the words start the program, with the preload.
assert_times_clock_user() {
	local started=${EPOCHREALTIME//[.,]/}
	TSCPROF_SYMBOLS=clock_gettime,gettimeofday,usleep "$@" "$BATS_FILE_TMPDIR/clock_user" $CALLS
	local elapsed_ns=$(((${EPOCHREALTIME//[.,]/} - started) * 1000))

	assert_equal "$(field clock_gettime timed) $(field gettimeofday timed)" "$CALLS $CALLS"
	# However loaded the machine, the sleep lies between what was asked and the whole run.
	assert_equal "$(field usleep "total > 19.8e6 and .total < $elapsed_ns" --unit=ns)" true
}

clock_used() {
	report '.runs[0].clock'
}

# with_clocksource NAME COMMAND...: in a mount namespace of its own, where the kernel seems to use it.
with_clocksource() {
	echo "$1" >clocksource
	# shellcheck disable=SC2016 # The inner shell expands these.
	bounded unshare --map-root-user --mount \
		sh -c 'mount --bind clocksource "$0" && exec "$@"' "$CLOCKSOURCE" "${@:2}"
}

@test "each clock times the kernel's clock functions, and converts to real time" {
	for clock in auto counter monotonic gettimeofday; do
		assert_times_clock_user profile TSCPROF_CLOCK=$clock
		[[ $clock == auto ]] || assert_equal "$(clock_used)" $clock
	done
}

@test "each fence works with the counter and with the kernel's clock" {
	for clock in counter monotonic; do
		for fence in none cpuid; do
			assert_times_clock_user profile TSCPROF_CLOCK=$clock TSCPROF_FENCE=$fence
		done
	done
}

@test "sampling works with the kernel's clock" {
	profile TSCPROF_CLOCK=monotonic TSCPROF_SAMPLE=8 "$BATS_FILE_TMPDIR/clock_user" $CALLS
	assert_calls clock_gettime $CALLS
	assert_equal "$(field clock_gettime "timed > $CALLS / 16 and .timed < $CALLS / 4")" true
}

@test "a CPU without rdtscp, xsave or an invariant counter works" {
	[[ $(uname -m) == x86_64 ]] || skip 'for x86-64 only'
	require qemu-x86_64
	for fence in full none cpuid; do
		assert_times_clock_user bounded qemu-x86_64 -cpu qemu64,-rdtscp,-xsave \
			-E "LD_PRELOAD=$PRELOAD,TSCPROF_CLOCK=counter,TSCPROF_FENCE=$fence"
	done
	bounded qemu-x86_64 -cpu qemu64,-rdtscp,-xsave "$BUILD/tscprof" clocks
}

@test "the preload and tscprof clocks make the same choice for each clocksource" {
	with_clocksource tsc true || skip 'mount namespaces are not allowed'
	for choice in tsc:counter kvm-clock:counter hpet:monotonic acpi_pm:monotonic; do
		assert_times_clock_user with_clocksource "${choice%:*}" env LD_PRELOAD="$PRELOAD"
		assert_equal "$(clock_used)" "${choice#*:}"
		assert_contains "$(with_clocksource "${choice%:*}" tscprof clocks)" \
			"auto chooses ${choice#*:}: "
	done
}

@test "tscprof clocks gives each clock's cost, step and rate" {
	run -0 bounded tscprof clocks
	[[ ${lines[1]} =~ ^counter\ +[0-9] ]]
	[[ ${lines[2]} =~ ^monotonic.*\ 1,000,000,000$ ]]
	run -0 bounded tscprof clocks --format=json
	jq -e '(.auto | length) > 0 and all(.clocks[]; .cost_ns > 0 and .step_ticks > 0)' <<<"$output"
	run -0 bounded tscprof clocks --format csv
	[[ ${lines[3]} =~ ^gettimeofday(,[0-9.]+){3},1000000 ]]
}

@test "tscprof clocks refuses an argument" {
	run -2 tscprof clocks fast
	assert_contains "$output" "'fast'"
}
