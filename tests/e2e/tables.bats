#!/usr/bin/env bats
# A table that fills up harms no program, and the report says what it cost.

load faults

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{actor,libticks.so} .
	[[ $($CC -dumpmachine) == x86_64* ]] || skip "the programs are generated as x86-64 assembly"
}

# assemble OUTPUT FLAG... reads the text section from stdin.
assemble() {
	$CC -x assembler - -x none -Wa,--noexecstack -Wl,-L.,-rpath,\$ORIGIN -o "$@"
}

main_around() {
	printf '%s\n' ".globl main; main: push %rbp" "$(cat)" "pop %rbp; xor %eax, %eax; ret"
}

@test "calls from more sites than there are stubs are counted, and left untimed" {
	printf '.rept 270000\nxor %%edi, %%edi; call tick@PLT\n.endr\n' | main_around |
		assemble sites -lticks
	profile TSCPROF_SYMBOLS=tick ./sites
	assert_calls tick 270000
	(($(field tick timed) > 250000 && $(field tick timed) < 270000))
	assert_contains "$(warnings)" "not timed, because the process has more call sites than the profiler has stubs:"
	run -0 tscreport
	assert_contains "${lines[0]}" ' of them in no total'
	refute_contains "${lines[0]}" 'none lost'
}

@test "functions beyond the last stub are left alone, and counted" {
	seq 135000 | sed 's/.*/.globl f&; .type f&, @function; f&: ret/' | assemble libmany.so -shared
	seq -f 'call f%g@PLT' 135000 | main_around | assemble many -lmany
	profile TSCPROF_SYMBOLS='f*@libmany*' ./many
	local unwrapped
	unwrapped=$(warnings --top=1 | sed -n 's/ selected functions left unwrapped.*//p' | tr -d ,)
	assert_equal "$(($(report '.runs[0].calls' --top=1 2>/dev/null) + unwrapped))" 135000
	((unwrapped > 0))
}

@test "calls deeper than the last frame are counted, and left untimed" {
	ulimit -s 1000000 || skip "the stack cannot be made large enough"
	profile TSCPROF_SYMBOLS=nest ./actor nest=2100000
	assert_calls nest 2100000
	assert_equal "$(field nest timed)" $((1 << 21))
	assert_contains "$(warnings)" "not timed, because too many calls were open at once:"
}

@test "calls past the longest path are timed, and their callers are cut" {
	{
		seq 8300 | awk '{ printf ".globl f%d; .type f%d, @function; f%d: ", $1, $1, $1
			printf "push %%rbp; call f%d@PLT; pop %%rbp; ret\n", $1 + 1 }'
		echo '.globl f8301; .type f8301, @function; f8301: ret'
	} | assemble libchain.so -shared
	echo 'call f1@PLT' | main_around | assemble chain -lchain
	profile TSCPROF_SYMBOLS='f*@libchain*' TSCPROF_SAMPLE=1 ./chain
	assert_equal "$(field f8301 timed)" 1
	assert_contains "$(warnings)" "on deep call paths that were cut"
}
