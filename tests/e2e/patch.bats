#!/usr/bin/env bats
# Timing functions that no slot leads to, and accounting for those that cannot be timed.

load helpers

setup() {
	[[ $(uname -m) == x86_64 ]] || skip 'only x86-64 patches code that has no padding'
	enter_scratch
	build_library patch/exports -Wl,-Bsymbolic
}

build_own() {
	build_program patch/own -lexports "$@"
}

# time_own PATTERNS [PREFIX...]: its output must be the native one.
time_own() {
	assert_equal "$(profile TSCPROF_SYMBOLS="$1" "${@:2}" ./own 2>&1)" "$(./own)"
}

# verdict FUNCTION: its status and note in `tscreport symbols`.
verdict() {
	FUNCTION=$1 report '.symbols[] | select((.name // .pattern) == env.FUNCTION)
		| "\(.status): \(.note)"' symbols
}

split_debug_file() {
	objcopy --only-keep-debug own own.debug
	objcopy --strip-all --add-gnu-debuglink=own.debug own
}

# loads_module PATTERNS
loads_module() {
	profile TSCPROF_SYMBOLS="$1" grep -c tscprof-patch /proc/self/maps
}

@test "exact names find main and static functions, even one named as in libc" {
	build_own
	time_own main,parse_line,error
	assert_calls main 1
	assert_calls parse_line 10
	assert_calls error 10
	assert_equal "$(report .warnings[] | grep -c -e main -e parse_line -e error)" 0
}

@test "each linker's padding is understood" {
	local linker
	for linker in bfd gold lld mold; do
		require "ld.$linker"
		build_own -fuse-ld=$linker
		time_own '*@own'
		assert_calls parse_line 10
	done
}

@test "a glob patches a library only if it names it, and otherwise says how to get there" {
	build_own
	time_own 'parse_*,exported_*'
	assert_calls parse_line 10
	assert_calls exported_outer 10
	assert_contains "$(verdict exported_inner)" "select 'exported_inner@libexports.so'"
	time_own 'parse_*@own,exported_*@libexports,!parse_word'
	assert_calls parse_line 10
	assert_calls parse_word 0
	assert_calls exported_inner 10
	assert_calls exported_outer 10
}

@test "a lazy import is listed only under the object that defines it" {
	build_own -Wl,-z,lazy
	time_own execv@libnone,@libexports
	assert_contains "$(verdict execv@libnone)" 'not found'
	assert_equal "$(verdict execv)" ''
	time_own execv@libc
	assert_contains "$(verdict execv)" 'never called'
}

@test "the module is loaded only when code must be patched" {
	local patterns
	for patterns in '' '*' malloc,write 'no_such_function' 'nothing*@grep' 'pcre2_*'; do
		assert_equal "$(loads_module "$patterns")" 0
	done
	(($(loads_module write@libc) > 0))
}

@test "a name that slots cover needs no module, and one that needs it says when it is missing" {
	build_own
	cp "$PRELOAD" .
	PRELOAD=$PWD/libtscprof.so time_own exported_outer,parse_line
	assert_calls exported_outer 10
	assert_equal "$(verdict exported_outer)" 'timed: null'
	assert_contains "$(verdict parse_line)" 'libtscprof-patch.so could not be loaded'
}

@test "the module is found through a link to the library" {
	build_own
	ln -s "$PRELOAD" .
	PRELOAD=$PWD/libtscprof.so time_own parse_line
	assert_calls parse_line 10
}

@test "symbols come from a split debug file, with or without a build id" {
	local style
	for style in sha1 none; do
		build_own -Wl,--build-id=$style
		split_debug_file
		time_own parse_line
		assert_calls parse_line 10
	done
}

@test "the debug file of another build is not used" {
	local style
	for style in sha1 none; do
		build_own -Wl,--build-id=$style -O0
		objcopy --only-keep-debug own other.debug
		build_own -Wl,--build-id=$style
		split_debug_file
		mv other.debug own.debug
		time_own parse_line
		assert_contains "$(verdict parse_line)" 'not found'
	done
}

@test "a damaged debug file does no harm" {
	build_own
	split_debug_file
	mv own.debug whole
	local size round offset
	size=$(stat -c %s whole)
	RANDOM=8
	for ((round = 0; round < 40; round++)); do
		cp whole own.debug
		# The section headers are at the end.
		offset=$((size - 1 - RANDOM % 2400))
		printf '\377\377\377\177' | dd of=own.debug bs=1 seek=$offset conv=notrunc status=none
		((round % 4)) || truncate -s $((RANDOM % size)) own.debug
		time_own main,parse_line
	done
}

@test "a misspelt static function gets its nearest name" {
	build_own
	time_own parse_lien
	assert_equal "$(verdict parse_lien)" "not found: did you mean 'parse_line'?"
	time_own parse_line@libexports
	assert_equal "$(verdict parse_line@libexports)" "not found: did you mean 'parse_line@own'?"
}

@test "inlined calls are reported, from compressed debug information too" {
	build_own -gz
	time_own vanished,half_gone,parse_line
	assert_contains "$(verdict vanished)" 'unreachable: it was inlined everywhere'
	assert_contains "$(verdict half_gone)" 'timed: some calls were inlined'
	assert_equal "$(verdict parse_line)" 'timed: null'
	assert_contains "$(report .warnings)" "'vanished' is defined but not reachable"
}

@test "functions with one body have one count, and the report says so" {
	build_own
	time_own same_code,parse_word
	assert_calls parse_word 10
	assert_contains "$(verdict parse_word)" 'includes a function with the same code: same_code'
	assert_contains "$(report .warnings)" "'parse_word' is not counted alone"
	assert_contains "$(verdict same_code)" 'under a function with the same code: parse_word'
}

@test "a refusal names its cause" {
	build_own
	time_own asks_for_caller,_start
	assert_contains "$(verdict asks_for_caller)" 'it reads its own return address'
	assert_contains "$(verdict _start)" 'it is entered without a call'
}

@test "a kernel that forbids new code leaves the program as it was" {
	build_own
	build_program patch/forbid
	./forbid ./own || skip 'the kernel has no PR_SET_MDWE'
	time_own parse_line,exported_outer ./forbid
	assert_calls exported_outer 10
	assert_contains "$(verdict parse_line)" 'the kernel does not let this process change its code'
}

@test "every process of a run is patched" {
	build_own
	profile TSCPROF_SYMBOLS=parse_line ./own ./own /bin/sh -c './own; ./own'
	assert_calls parse_line 40
}

@test "gdb unwinds from a moved instruction, and its breakpoints stay safe" {
	require gdb
	build_program patch/crash
	local gdb=(bounded gdb -nx -batch -ex 'set startup-with-shell off'
		-ex "set environment LD_PRELOAD $PRELOAD" -ex 'set environment TSCPROF_SYMBOLS first_of')
	run "${gdb[@]}" -ex run -ex backtrace ./crash
	assert_contains "$output" 'in arch_moved_code'
	[[ $output =~ \#1\ .*first_of.*twice_first.*main ]] || fail "$output"

	run "${gdb[@]}" -ex 'break *first_of' -ex run -ex continue -ex "info symbol \$pc" ./crash
	assert_contains "$output" 'first_of in section .text'
	assert_contains "$(verdict first_of)" breakpoint
}

@test "Go functions are refused" {
	require go
	printf '%s\n' 'package main' 'import "C"' '//go:noinline' \
		'func depth(n int) int { if n == 0 { return 0 }; return depth(n-1) + 1 }' \
		'func main() { println(depth(100000)) }' >deep.go
	GOCACHE=$BUILD/tests/go-cache go build -o deep deep.go
	assert_equal "$(profile TSCPROF_SYMBOLS='*@deep' ./deep 2>&1)" 100000
	assert_contains "$(verdict main.depth)" 'Go code'
}

@test "a variant that the headers chose is timed" {
	build_program patch/opener -D_FILE_OFFSET_BITS=64
	profile TSCPROF_SYMBOLS=open,basename,sigsetjmp,sscanf ./opener
	assert_equal "$(report '[.functions[].name | sub("isoc.."; "isoc")] | sort | join(" ")')" \
		'__isoc_sscanf __sigsetjmp __xpg_basename open64'
}

@test "seeded random functions give the same results and exact counts, near and far" {
	local layout seed=0
	for layout in -pie -no-pie -shared; do
		awk -v seed=$((++seed)) -v count=1500 -f "$PROGRAMS/patch/random_functions.awk" >random.S
		$CC -O2 -fPIC $layout -I"$ROOT/tests/transparency/common" -o random random.S \
			"$PROGRAMS/patch/random_driver.c"
		cp random program
		[[ $layout != -shared ]] || $CC -o program ./random
		./program >native
		profile TSCPROF_SYMBOLS='random_*@random,random_*@program' ./program >patched
		cmp native patched
		report '.functions[] | "\(.name) \(.calls)"' | sort >counted
		(($(wc -l <counted) > 1300))
		assert_equal "$(sort native | comm -13 - counted)" ''
	done
}

@test "calls from generated code keep their return address, and are counted" {
	build_program patch/generated_caller
	profile TSCPROF_SYMBOLS=runtime_entry ./generated_caller
	assert_calls runtime_entry 10
	assert_contains "$(report .warnings)" 'because the caller is generated code or lacks unwind information'
}

@test "a deleted object counts once under its destructor" {
	build_program patch/deleter
	profile TSCPROF_SYMBOLS='shape::~shape' ./deleter
	assert_calls 'shape::~shape()' 10
	assert_calls 'shape::~shape(deleting)' 10
	profile TSCPROF_SYMBOLS='shape::~shape(deleting)' ./deleter
	assert_calls 'shape::~shape(deleting)' 10
}

@test "a name that is not found is put down to stripping or inlining" {
	build_own -s
	time_own 'parse_line,parse_*@own'
	assert_contains "$(verdict parse_line)" 'own is stripped'
	assert_contains "$(verdict 'parse_*@own')" 'own is stripped'
	build_own -g0
	time_own vanished env
	assert_contains "$(verdict vanished)" 'inlined everywhere is only known in a build with -g'
}

@test "a function that jumps to one that reads the return address is refused" {
	build_program patch/relay
	./relay
	profile TSCPROF_SYMBOLS=relays,relays_twice,calls_plainly ./relay
	assert_contains "$(verdict relays_twice)" 'jumps to code that reads its return address'
	assert_calls calls_plainly 1
}

@test "a class with a virtual base is destroyed once" {
	command -v clang++ || skip 'only clang chains the two destructors'
	CXX=clang++ build_program patch/deleter
	profile TSCPROF_SYMBOLS='sheet::~sheet' ./deleter
	assert_calls 'sheet::~sheet()' 10
}

@test "a split function is said to be inlined, even without debug information" {
	build_program patch/split -g0
	profile TSCPROF_SYMBOLS=check ./split
	assert_contains "$(verdict check)" 'timed: some calls were inlined'
}
