#!/usr/bin/env bats
# Unusual ways in which the program, or the library, gets loaded.

load faults

@test "a program that is run through the loader is followed, with its children" {
	local loader
	loader=$(readelf --program-headers actor | sed -n 's/.*interpreter: \(.*\)]/\1/p')
	run -0 profile "$loader" --library-path . ./actor ticks=3 spawn=./actor
	assert_equal "$output" ""
	assert_calls tick 10
	assert_files trace.bin
}

@test "loaded by dlopen, the library says so and does nothing" {
	build_program faults/opener -ldl
	run -0 bounded ./opener "$PRELOAD"
	assert_equal "$output" "tscprof: loaded by dlopen, not by LD_PRELOAD; not recording"
	assert_files opener
}

@test "another namespace is reported as unseen" {
	build_program faults/opener -ldl
	profile ./opener ./libticks.so
	assert_contains "$(warnings)" "1 dlmopen call"
}

@test "lazy slots that the loader keeps for its own profiling are reported as unseen" {
	build_program faults/actor -lticks -Wl,-z,lazy
	profile LD_PROFILE=libticks.so LD_PROFILE_OUTPUT="$TMPDIR" ./actor ticks=3
	assert_contains "$(warnings)" "so some calls were not seen"
}

@test "a library that gives no notice is bound when dlopen returns, and its early calls are reported" {
	printf '%s\n' 'long labs(long); extern long (*registered)(long);' \
		'static long work(long x) { return labs(x) + 1; }' \
		'__attribute__((constructor)) static void begin(void) { registered = work; }' >silent.c
	printf '%s\n' '#include <dlfcn.h>' 'long (*registered)(long);' \
		'int main(void) { return !dlopen("./libsilent.so", RTLD_NOW) || registered(-1) != 2; }' >host.c
	$CC -fno-builtin -fPIC -shared -nostartfiles -o libsilent.so silent.c
	$CC -rdynamic -o host host.c -ldl
	profile TSCPROF_SYMBOLS=labs ./host
	assert_calls labs 1
	assert_contains "$(warnings)" "early calls may be missing"
}

@test "the library claims no control-flow protection, and the report says what that cost" {
	run -0 readelf --notes "$PRELOAD"
	refute_contains "$output" SHSTK
	refute_contains "$output" IBT
	profile GLIBC_TUNABLES=glibc.cpu.hwcaps=SHSTK /bin/true
	assert_contains "$(report .warnings)" 'asks for a shadow stack'
	profile GLIBC_TUNABLES=glibc.cpu.hwcaps=-SHSTK /bin/true
	refute_contains "$(report .warnings)" 'shadow stack'
}
