#!/usr/bin/env bats
# What the preload records, and what that costs in space and system calls.
load helpers

setup() {
	enter_scratch
	build_library recording/callees -fno-optimize-sibling-calls
	build_program recording/caller -lcallees
}

# holds FUNCTION CONDITION [TSCREPORT-ARGUMENT...]: a jq condition on each of the function's rows.
holds() {
	assert_equal "$(FUNCTION=$1 report "[.functions[] | select(.name == env.FUNCTION)]
		| if length > 0 and all($2) then \"yes\" else . end" "${@:3}")" yes
}

@test "with no settings, the executable's calls are timed and the library's own are not" {
	local flags
	for flags in -Wl,-z,lazy -Wl,-z,now -fno-plt; do
		build_program recording/caller -lcallees "$flags"
		run -0 profile ./caller mixed 100
		assert_equal "$output" ''
		assert_calls leaf 100
		assert_calls calls_leaf_twice 100
		assert_calls apply 100
	done
}

@test "a named function is timed whoever calls it, also through a pointer" {
	profile TSCPROF_SYMBOLS=leaf ./caller mixed 100
	holds leaf '.calls == 400 and .timed == 400'
}

@test "two names for one function keep their own calls" {
	profile TSCPROF_SYMBOLS='*leaf' ./caller aliases 100
	assert_calls leaf 100
	assert_calls same_code_as_leaf 200
	profile TSCPROF_SYMBOLS=leaf ./caller aliases 100
	assert_calls leaf 100
}

@test "ten million calls are all timed, in a trace of under 2 MiB" {
	profile TSCPROF_SYMBOLS=leaf ./caller loop 10000000
	holds leaf '.calls == 10000000 and .timed == 10000000'
	(($(stat -c %s trace.bin) <= 2 << 20))
}

@test "keeping every call takes at most 8 bytes for each" {
	profile TSCPROF_SYMBOLS='*leaf*' TSCPROF_KEEP=all ./caller mixed 200000
	assert_calls leaf 800000
	local bytes
	bytes=$(stat -c %s trace.bin)
	((bytes > 2 * 1000000 && bytes <= 8 * 1000000))
}

@test "a million calls make fewer than two thousand system calls" {
	require_strace
	bounded strace -o calls.log -E LD_PRELOAD="$PRELOAD" ./caller loop 1000000
	assert_calls leaf 1000000
	(($(wc -l <calls.log) < 2000))
}

@test "a function's only call is timed, though it had to be bound first" {
	build_program recording/caller -lcallees -Wl,-z,lazy
	profile ./caller recurse 0
	holds ping '.calls == 1 and .timed == 1 and .total >= 2e6' --unit=ns
}

@test "recursion is counted once in a total" {
	profile TSCPROF_SYMBOLS=ping,pong,nap ./caller recurse 50
	holds ping '.calls == 51 and .min >= 2e6 and (.total / .max - 1 | fabs) < 0.01' --unit=ns
	holds pong '.calls == 50 and (.total / .max - 1 | fabs) < 0.01' --unit=ns
}

@test "a call left by longjmp does not enclose later ones" {
	profile TSCPROF_SYMBOLS=nap_or_jump,nap ./caller jump-then-nap 5
	holds nap_or_jump '.calls == 6 and .timed == 5 and (.total / .mean | round) == 5'
}

@test "sampling counts every call and times about one in N" {
	local setting
	for setting in TSCPROF_FENCE=full TSCPROF_FENCE=none TSCPROF_ARGS=leaf:arg1; do
		profile TSCPROF_SYMBOLS='*leaf*' TSCPROF_SAMPLE=64 "$setting" ./caller mixed 160000
		holds leaf '.calls == 640000 and .timed > 9000 and .timed < 11000'
		holds calls_leaf_twice '.calls == 160000 and .timed > 2100 and .timed < 2900'
	done
}

@test "sampling does not lock on to a period of the program" {
	profile TSCPROF_SYMBOLS=leaf TSCPROF_SAMPLE=4 ./caller four-sites 40000
	assert_equal "$(field leaf calls --by=site | wc -l)" 4
	assert_calls leaf 160000 --by=site
	holds leaf '(.calls - 40000 | fabs) < 2000 and .timed > 9000 and .timed < 11000' --by=site
}

@test "sampling always times the first calls" {
	profile TSCPROF_SYMBOLS=leaf TSCPROF_SAMPLE=1000000 ./caller loop 10
	holds leaf '.calls == 10 and .timed == 10'
}

@test "loading a library again and again uses up nothing" {
	cp libcallees.so libplugin.so
	profile TSCPROF_SYMBOLS='*leaf*' ./caller reload 3000
	holds calls_leaf_twice '.calls == 3000 and .timed == 3000'
	assert_calls leaf 6000
	(($(stat -c %s trace.bin) < 700000))
}

@test "a trace is read without the binaries" {
	profile ./caller mixed 100
	rm caller libcallees.so
	assert_calls apply 100
	assert_equal "$(report .warnings)" '[]'
}

@test "the library needs glibc alone, and imports no function" {
	run -0 readelf --wide --dynamic --dyn-syms "$PRELOAD"
	assert_equal "$(grep NEEDED <<<"$output" | grep -vE 'libc\.so|ld-linux' || true)" ''
	assert_equal "$(grep -E ' FUNC .* UND ' <<<"$output" || true)" ''
}
