#!/usr/bin/env bats
# tscprof --annotate: what is sampled, and what reaches the trace.

load helpers
load annotate_helpers

@test "threads, forked children and the programs that they exec are sampled" {
	build_program annotate/burner
	sample ./burner spread
	for name in in_main in_thread in_child after_exec; do
		assert_hot "$name"
	done
	assert_equal "$(annotated .warnings in_main)" '[]'
}

@test "libraries that take one address in turn keep their own samples" {
	build_program annotate/burner
	build_library annotate/burning
	compile libother.so annotate/burning -fPIC -shared -O1
	sample ./burner load ./libburning.so ./libother.so
	assert_hot 'exported@libburning*'
	assert_hot 'exported@libother*'
	assert_contains "$(annotated '.warnings[]' exported)" 'other matches have samples too: exported@lib'
}

@test "the program gains no thread, descriptor or blocked signal" {
	local look=(grep -hE '^(Threads|Sig[BIC]|Max open)' /proc/self/{status,limits})
	ulimit -Sn 500
	assert_equal "$(sample "${look[@]}")" "$(bounded "${look[@]}")"
	assert_equal "$(sample ls /proc/self/fd)" "$(bounded ls /proc/self/fd)"
}

@test "closed streams cost no event" {
	build_program annotate/burner
	sample ./burner <&- >&-
	assert_hot in_main
	assert_equal "$(annotated .warnings)" '[]'
}

@test "a killed program keeps its samples" {
	build_program annotate/burner
	run -137 sample ./burner kill
	assert_hot in_main
}

@test "a daemon that goes on writing loses no call, and spoils no sample" {
	build_program annotate/burner
	sample -e getppid ./burner daemon >calls 3>&-
	assert_hot in_main
	touch stop
	eventually test -s calls
	assert_calls getppid "$(<calls)"
	assert_hot in_main
	assert_equal "$(annotated .warnings in_main)" '[]'
}

@test "samples that found no room are counted" {
	build_program annotate/burner
	sample --annotate-rate=50000 ./burner outrun
	assert_contains "$(annotated '.warnings[]')" 'samples lost'
}

@test "a paused run is not sampled" {
	build_program annotate/burner
	sample --paused ./burner spread
	assert_equal "$(annotated '[.functions[].name] | any(. == "in_main" or . == "in_child")')" false
}

@test "an ordinary user can sample" {
	((EUID == 0)) || skip 'the other tests have shown it'
	(($(paranoid_level) <= 2)) || skip 'perf_event_paranoid forbids it'
	require setpriv
	build_program annotate/burner
	local open
	open=$(mktemp -d /tmp/tscprof-test.XXXXXX)
	cp burner "$BUILD"/{tscprof,libtscprof.so} "$open"
	chmod 777 "$open"
	run env -C "$open" setpriv --reuid=65534 --regid=65534 --clear-groups \
		./tscprof --annotate -q ./burner
	mv "$open" open
	assert_equal "$status $output" '0 '
	assert_hot in_main --binary=burner open/trace.bin
}

@test "where sampling is denied, calls are timed and both tools say why" {
	require_strace
	build_program annotate/burner -fno-builtin
	run -0 strace -o /dev/null -e inject=perf_event_open:error=EPERM \
		tscprof --annotate -q -e strcmp ./burner
	assert_contains "$output" 'calls are timed, but instructions are not sampled: '
	assert_refused 'instructions were not sampled: ' in_main
	assert_calls strcmp 7
}

@test "a bad rate is refused before the program starts" {
	for rate in 0 50001 4k ''; do
		run -2 tscprof --annotate-rate="$rate" touch started
		assert_contains "$output" 'is not a whole number from 1 to 50000'
	done
	[[ ! -e started ]]
}

@test "hardware events give clockticks and CPI" {
	samples_cycles || skip 'no PMU samples cycles here'
	build_program annotate/burner
	sample ./burner
	assert_equal "$(annotated .event)" cycles
	assert_equal "$(annotated '.clockticks > 0 and .cpi > 0.05 and .cpi < 20' in_main)" true
}
