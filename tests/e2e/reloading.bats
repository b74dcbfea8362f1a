#!/usr/bin/env bats
# Libraries that are unloaded, and come back or give their addresses to others.

load helpers

setup() {
	[[ $(uname -m) == x86_64 ]] || skip 'only x86-64 patches code that has no padding'
	enter_scratch
	build_program reload/host -ldl
	build_library reload/plugin
}

# More than there are pages for moved instructions.
LOADS=5000

# assert_nothing_gained OUTPUT-OF-HOST: the trace and our tables may have grown by a step.
assert_nothing_gained() {
	local mappings data_kib
	read -r mappings data_kib <<<"$1"
	((mappings < 50 && data_kib < 1024)) || fail "gained $mappings mappings and $data_kib KiB"
}

@test "a library that comes back at new addresses uses nothing up" {
	run -0 profile TSCPROF_SYMBOLS='strverscmp,*@libplugin' ./host moving $LOADS 1 ./libplugin.so
	assert_calls plug $LOADS
	assert_calls inner $LOADS
	assert_calls strverscmp $LOADS
	assert_nothing_gained "$output"
}

@test "a library that is reached only through slots uses nothing up either" {
	run -0 profile TSCPROF_SYMBOLS='strverscmp,plu*' ./host moving $LOADS 1 ./libplugin.so
	assert_calls plug $LOADS
	assert_calls strverscmp $LOADS
	assert_nothing_gained "$output"
}

@test "thousands of different files are all patched" {
	local copy
	mkdir copies
	for ((copy = 0; copy < LOADS; copy += 500)); do
		# shellcheck disable=SC2046 # Each name is one word.
		tee $(seq -f copies/libplugin%g.so $copy $((copy + 499))) <libplugin.so >/dev/null
	done
	run -0 profile TSCPROF_SYMBOLS=inner ./host moving $LOADS 1 copies/*
	assert_calls inner $LOADS
	((${output% *} < 200)) || fail "gained ${output% *} mappings"
}

@test "skipped calls keep their callers when libraries move or take each other's place" {
	compile libother.so reload/plugin -fPIC -shared -DINNER=lower -DOUTER=upper
	local way
	for way in staying moving; do
		profile TSCPROF_SAMPLE=8 TSCPROF_SYMBOLS='*er@libplugin,*er@libother' \
			./host $way 30 2000 ./libplugin.so ./libother.so ./libother.so
		assert_calls inner 20000
		assert_calls lower 40000
		assert_equal "$(tscreport export --format=folded 2>/dev/null | grep -e inner -e lower |
			cut -d ' ' -f 1 | sort | xargs)" 'outer;inner upper;lower'
	done
}
