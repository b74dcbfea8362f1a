#!/usr/bin/env bats
# Light sampling: the first screen's advice, tscreport hot, and programs that cannot be preloaded.

load helpers

setup() {
	enter_scratch
	samples_cpu_clock || skip 'this kernel allows no sampling'
}

build_mixed() {
	build_library hot/layers
	build_program hot/mixed -llayers
}

hottest() {
	report ".functions[0].$1" hot
}

require_patching() {
	[[ $(uname -m) == x86_64 ]] || skip 'only x86-64 patches code that has no padding'
}

@test "the first screen's command times the hottest function when it is pasted" {
	require_patching
	build_mixed
	# shellcheck disable=SC2016 # The program must get it unexpanded.
	local words=('a b' "it's" '$HOME' '' $'new\nline\e' 'é\x' '*' '#' '~')
	COLUMNS=60 bounded tscprof ./mixed "${words[@]}" >first 2>screen
	assert_contains "$(<screen)" 'of the run is outside any timed call'
	refute_contains "$(<screen)" $'\e'
	assert_equal "$(report '.untimed[0].name')" 'shop::Till::add(int, char)'
	# On a loaded machine, the program is mostly preempted as it reads its CPU time.
	assert_equal "$(report '.uncovered_percent > 10 and .untimed_samples_percent > 50')" true
	bounded bash -c "$(sed -n 's/^to time them: //p' screen)" >second
	assert_calls 'shop::Till::add(int, char)' 1
	cmp first second
}

@test "a command that the trace holds only part of is not offered" {
	build_mixed
	bounded tscprof -q ./mixed "$(printf %03000d 1)"
	assert_contains "$(report .time_them)" ' -- COMMAND'
}

@test "code behind a timed call is not said to be outside it" {
	build_mixed
	bounded tscprof -q ./mixed library
	assert_equal "$(report '.untimed[0] | "\(.name): \(.note)"')" 'inner: may run inside timed calls'
	assert_equal "$(report '.uncovered_percent < 50')" true
}

@test "a timed function has its count in hot, and no advice" {
	require_patching
	build_mixed
	bounded tscprof -q --all ./mixed library
	assert_equal "$(hottest name) $(hottest calls)" 'inner 1'
	assert_equal "$(report '[.untimed[]?.name] | index("inner")')" null
}

@test "stripped code is listed by address, and timed by it" {
	require_patching
	build_mixed
	strip mixed
	bounded tscprof -q ./mixed
	assert_contains "$(hottest name)" 0x
	assert_equal "$(hottest calls)" null
	bounded bash -c "$(report .time_them)"
	assert_equal "$(report '.functions[0] | [(.name | startswith("0x")), .calls]')" '[true,1]'
}

@test "hot leaves out the profiler's code" {
	build_mixed
	bounded tscprof -q ./mixed dense
	assert_equal "$(field tiny calls hot)" 100000000
	refute_contains "$(report '[.functions[].object]' hot)" libtscprof
	assert_equal "$(report '[.functions[].percent] | add | round' hot)" 100
	assert_equal "$(report '.all_samples + .profiler_samples' hot)" "$(report .all_samples annotate)"
}

@test "a countdown stub's samples go to its function" {
	[[ $(uname -m) == x86_64 ]] || skip 'for x86-64 only'
	build_mixed
	bounded tscprof -q ./mixed dense
	(($(field tiny samples hot) > $(report '[.functions[] | select(.name == "tiny").samples] | add // 0' annotate)))
}

@test "exact names alone are not sampled, and a glob is" {
	build_mixed
	bounded tscprof -q -e 'getppid,!str*' ./mixed
	run -2 tscreport hot
	assert_contains "$output" 'holds no samples'
	bounded tscprof -q -e 'getp*' ./mixed
	assert_equal "$(hottest name)" 'shop::Till::add(int, char)'
}

@test "a paused run is not sampled lightly" {
	build_mixed
	bounded tscprof -q --paused ./mixed
	run -2 tscreport hot
}

@test "only hot warns of a binary that has gone" {
	build_mixed
	bounded tscprof -q ./mixed
	rm mixed
	refute_contains "$(report .warnings)" mixed
	assert_contains "$(report .warnings hot)" /mixed
}

@test "sampling finds a child's thread after a storm of threads" {
	build_program hot/storm
	bounded tscprof -q ./storm
	assert_equal "$(hottest name)" after_storm
	assert_equal "$(report .warnings hot)" '[]'
}

@test "a static program is sampled, and its ending is told" {
	build_program annotate/burner -static
	profile true
	cp trace.bin earlier
	run -0 bounded tscprof ./burner spread
	assert_contains "$output" 'exit 0'
	assert_contains "$output" 'the program is statically linked'
	for name in in_main in_child after_exec; do
		assert_contains "$output" "$name"
		(($(field "$name" samples hot) > 0))
	done
	assert_equal "$(report '.warnings | length')" 1
	cmp trace.bin.old earlier
	echo precious >trace.bin.old
	run -137 bounded tscprof ./burner kill
	assert_contains "$output" SIGKILL
	assert_equal "$(<trace.bin.old)" precious
}

@test "a musl program is given no preload" {
	local loader
	loader=$(readelf -p .interp "$(type -P sh)" | grep -o '/.*')
	ln -s "$loader" ld-musl-stand-in.so.1
	build_program annotate/burner -Wl,--dynamic-linker=./ld-musl-stand-in.so.1
	run -0 bounded tscprof ./burner spread
	assert_contains "$output" 'the program is linked with musl'
	assert_contains "$output" in_main
	# The stand-in is glibc's loader, so a preload would have left a trace to be set aside.
	[[ ! -e trace.bin.old ]]
}

@test "where sampling is denied, nothing is said of it, and a static program is refused" {
	require_strace
	local denied=(bounded strace -f -o /dev/null -e inject=perf_event_open:error=EPERM tscprof)
	build_mixed
	run -0 "${denied[@]}" ./mixed
	refute_contains "$output" sampl
	assert_calls getppid 1
	build_program launcher/obedient -static
	run -2 "${denied[@]}" ./obedient </dev/null
	assert_contains "$output" 'it is statically linked'
}

@test "instructions that a patch has moved are not taken for generated code" {
	require_patching
	build_library sampling/dense
	build_program sampling/crowd -ldense
	bounded tscprof -q --all ./crowd loop 200000000
	assert_equal "$(report '[.functions[] | select(.object == null).percent] | add < 2' hot)" true
}
