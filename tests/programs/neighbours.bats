#!/usr/bin/env bats
# Beside other tools that reach into the program: debuggers, allocators, sanitizers and preloads.

load helpers

GDB=(gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set breakpoint pending on'
	-iex 'set print address off' -iex 'set print inferior-events off')

build_nested() {
	build_library nested
	build_program nested_main -lnested
}

# assert_as_with_only LIBRARY COMMAND...: whether ours is loaded before it or after.
assert_as_with_only() {
	local order
	observe native bounded env LD_PRELOAD="$1" "${@:2}"
	assert_equal "$(<native/status)" 0
	for order in "$PRELOAD $1" "$1 $PRELOAD"; do
		rm -rf profiled trace.bin
		observe profiled bounded env LD_PRELOAD="$order" TSCPROF_SYMBOLS='*' "${@:2}"
		diff -r native profiled
		assert_trace_is_sound
	done
}

# assert_sanitizer_works COMPILER
assert_sanitizer_works() {
	CXX=$1 build_program containers -fsanitize=address
	assert_as_native ./containers
	run -1 profile_everything ./containers overflow
	assert_contains "$output" 'AddressSanitizer: heap-buffer-overflow'
	assert_contains "$output" 'in main'
}

@test "gdb itself runs with everything wrapped" {
	build_nested
	assert_as_native "${GDB[@]}" -ex 'unset environment LD_PRELOAD' -ex 'break inner' -ex run \
		-ex backtrace -ex 'print n * 2' -ex 'python print(6 * 7)' ./nested_main
}

@test "gdb's backtrace through our stubs shows the real callers" {
	build_nested
	run -0 bounded "${GDB[@]}" -ex "set exec-wrapper env LD_PRELOAD=$PRELOAD TSCPROF_SYMBOLS='*'" \
		-ex 'break inner' -ex run -ex backtrace -ex continue ./nested_main
	assert_equal "$(sed -nE 's/^#[0-9]+ +(inner|outer|main) .*/\1/p' <<<"$output" | xargs)" \
		'inner outer main'
	assert_contains "$output" 'exited normally'
	assert_calls inner 1
}

@test "jemalloc" {
	build_program containers
	assert_as_with_only libjemalloc.so.2 ./containers
}

@test "another preload that forwards with RTLD_NEXT" {
	build_library other_preload
	assert_as_with_only "$PWD/libother_preload.so" perl -e 'getppid for 1 .. 100'
	assert_equal "$(<profiled/stdout)" '100 calls of getppid'
}

@test "gcc's AddressSanitizer" {
	assert_sanitizer_works g++
}

@test "clang's AddressSanitizer" {
	assert_sanitizer_works clang++
}

@test "ThreadSanitizer" {
	CXX=clang++ build_program containers -fsanitize=thread
	assert_as_native setarch --addr-no-randomize ./containers
}
