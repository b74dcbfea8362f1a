#!/usr/bin/env bats
# tscreport annotate: finding a function, and what is shown of it.

load helpers
load annotate_helpers
load export_helpers

# build_placed NAME PADDING: the loop lies 14 + PADDING bytes into a 64-byte line.
build_placed() {
	[[ $(uname -m) == x86_64 ]] || skip 'the program is written for x86-64'
	compile "$1" annotate/placed -DPADDING="$2"
	sample -o "$1.bin" "./$1"
}

@test "instructions add up to their blocks, and blocks to the function's row" {
	build_program annotate/burner
	sample ./burner
	local samples
	samples=$(annotated '.functions[] | select(.name == "in_main") | .samples')
	assert_equal "$(annotated '[.samples, ([.blocks[].samples] | add),
		([.instructions[].samples] | add)]' in_main)" "[$samples,$samples,$samples]"
}

@test "the addresses are objdump's, with source lines and named calls" {
	require objdump
	build_program annotate/burner -no-pie
	sample ./burner
	assert_hot in_main
	assert_equal "$(annotated '.instructions[].address' in_main)" \
		"$(objdump --disassemble=in_main --no-show-raw-insn burner | sed -nE 's/^ +([0-9a-f]+):.*/0x\1/p')"
	assert_contains "$(annotated '.instructions[].source' in_main)" burner.c:
	assert_contains "$(annotated '.instructions[].assembly' in_main)" ' clock_gettime@plt'
}

@test "a C++ name finds the hottest overload, and a signature chooses another" {
	build_program annotate/overloads
	sample ./overloads
	assert_equal "$(annotated .function shapes::area)" 'shapes::area(int)'
	assert_contains "$(annotated '.warnings[]' shapes::area)" 'shapes::area(long, char)@overloads'
	for name in 'shapes::area(long, char)@overloads' _ZN6shapes4areaElc; do
		assert_equal "$(annotated '[.function, .warnings]' "$name")" '["shapes::area(long, char)",[]]'
	done
}

@test "an indirect function shows the code that ran, timed or not" {
	build_program annotate/burner
	for timed in nothing memcpy; do
		sample -e "$timed" ./burner copy
		assert_hot memcpy
		assert_equal "$(annotated '.percent > 50' memcpy)" true
	done
}

@test "a stripped file is annotated by exported name, or by address" {
	build_program annotate/burner
	build_library annotate/burning -s
	sample ./burner load ./libburning.so
	assert_hot exported
	assert_refused "no sampled file has a function" unexported
	assert_hot "$(annotated '[.functions[].name // "" | select(startswith("0x"))][0]')@libburning.so"
}

@test "a rebuilt or missing binary is refused, and a copy stands in" {
	for build_id in sha1 none; do
		build_program annotate/burner -Wl,--build-id=$build_id
		sample ./burner
		cp -p burner kept
		build_program annotate/burner -Wl,--build-id=$build_id -O1
		assert_refused 'burner was rebuilt after the run' in_main
		assert_refused 'burner was rebuilt after the run' in_main --binary=burner
		rm burner
		assert_refused 'burner is missing' in_main
		assert_hot in_main --binary=kept
	done
}

@test "a slip, a missing trace and a trace without samples each get their own answer" {
	build_program annotate/burner
	sample ./burner
	assert_refused "did you mean 'in_main'?" in_mian
	assert_refused 'absent.bin: No such file' absent.bin
	profile ./burner
	assert_refused 'holds no samples' in_main
}

@test "a patched function says where its first instructions ran" {
	build_program annotate/burner
	sample -e in_main ./burner
	assert_calls in_main 1
	assert_equal "$(annotated .patched in_main)" true
	assert_contains "$(tscreport annotate in_main)" "patched: samples here are the jump's"
	assert_equal "$(annotated .patched main)" false
}

@test "loops, their alignment and a .cold part are marked" {
	build_placed across 44
	assert_equal "$(annotated '[.blocks[] | select(.loop_bytes) | .line_offset, .loop_bytes, .crosses]' \
		placed across.bin)" '[58,9,64]'
	assert_equal "$(annotated '[.instructions[] | select(.crosses) | .assembly, .note]' \
		placed across.bin)" '["jnz block 3","fused branch crosses 64"]'
	assert_equal "$(annotated '.blocks[-1].note' placed across.bin)" placed.cold
	build_placed flush 9
	assert_equal "$(annotated '[.instructions[] | select(.ends_on) | .assembly, .ends_on]' \
		placed flush.bin)" '["jnz block 3",32]'
}

@test "two builds are paired block by block, though one has a block more" {
	build_placed good 0
	build_placed bad 44
	assert_equal "$(annotated '[.blocks[] | [.a_block, .b_block]]' placed good.bin bad.bin)" \
		'[[1,1],[null,2],[2,3],[3,4],[4,5],[5,6]]'
	assert_equal "$(annotated '.blocks[2] | .loop_ratio > 0 and .a_loop_percent > 80' placed good.bin bad.bin)" true
	assert_contains "$(tscreport annotate placed good.bin bad.bin)" \
		'B: loop of 9 bytes at 64n+58, crosses a 64-byte boundary'
}

@test "--merge adds two traces up" {
	build_program annotate/burner
	sample -o a.bin ./burner
	sample -o b.bin ./burner
	assert_equal "$(annotated .samples --merge in_main a.bin b.bin)" \
		"$(annotated '.a_samples + .b_samples' in_main a.bin b.bin)"
}

@test "text fits the terminal, and CSV has a row for each instruction" {
	build_program annotate/overloads
	sample ./overloads
	for traces in trace.bin 'trace.bin trace.bin'; do
		# shellcheck disable=SC2086 # One or two operands.
		COLUMNS=80 tscreport annotate main $traces >text
		(($(LC_ALL=C.UTF-8 wc -L <text) <= 80))
	done
	assert_equal "$(tscreport annotate main --format=csv | tail -n +2 | wc -l)" \
		"$(annotated '.instructions | length' main)"
}

@test "both sides keep the same columns at any width" {
	build_program annotate/burner
	sample ./burner
	for width in {60..180..6}; do
		COLUMNS=$width tscreport annotate in_main trace.bin trace.bin | grep ASSEMBLY | xargs >heading
		grep -qE '^A (.*) B \1$' heading || fail "at $width columns: $(<heading)"
	done
}

@test "the HTML report shows the hot functions, and a timed function's instructions" {
	require chromium node
	build_program annotate/late
	sample -e late_loop ./late
	tscreport export -o page.html
	build_program annotate/burner
	sample -o other.bin -e in_main ./burner
	tscreport export -o both.html trace.bin other.bin
	check_pages chromium sample_checks.mjs
}
