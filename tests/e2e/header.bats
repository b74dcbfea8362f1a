#!/usr/bin/env bats
# tscprof.h by itself: how it compiles and links, the timer and the stopwatch.
load helpers

STRICT=(-Wall -Wextra -pedantic -Wshadow -Wconversion -Wundef -Werror -I"$ROOT/include")
SOURCES=("$PROGRAMS/header/everywhere.c" "$PROGRAMS/header/elsewhere.c")

# records_regions COMPILER FLAG...
records_regions() {
	echo "built by: $*"
	"$@" "${STRICT[@]}" -o everywhere "${SOURCES[@]}"
	./everywhere
	profile TSCPROF_SYMBOLS=nothing ./everywhere
	assert_equal "$(report '[.functions[] | select(.calls > 0) | "\(.name) \(.timed)"] | sort')" \
		'["generic 1","inline 2","inner 2","last 3","main 1","second 1","watch 2"]'
}

@test "regions compile cleanly and record in each dialect of C" {
	require gcc clang
	for compiler in gcc clang; do
		records_regions "$compiler" -std=c11 -O2
		records_regions "$compiler" -std=gnu11 -O0
	done
}

@test "regions compile cleanly and record in each dialect of C++" {
	require g++ clang++
	for compiler in g++ clang++; do
		records_regions "$compiler" -xc++ -std=c++11 -O2
		records_regions "$compiler" -xc++ -std=c++20 -O0
		for standard in c++14 c++17; do
			"$compiler" -xc++ -std=$standard -fsyntax-only "${STRICT[@]}" "${SOURCES[@]}"
		done
	done
}

@test "each linker keeps one note while it collects unused sections" {
	require gcc ld.gold ld.lld ld.mold readelf
	for linker in bfd gold lld mold; do
		records_regions gcc -O1 -fuse-ld=$linker -ffunction-sections -fdata-sections -Wl,--gc-sections
		assert_equal "$(readelf --notes everywhere | grep -c '^ *tscprof ')" 1
	done
}

@test "regions survive link-time optimisation" {
	require gcc clang ld.lld
	records_regions gcc -O2 -flto -flto-partition=max -Wl,--gc-sections
	records_regions clang -O2 -flto -fuse-ld=lld -Wl,--gc-sections
	records_regions clang -O2 -flto=thin -fuse-ld=lld -Wl,--gc-sections
}

@test "regions record at a fixed address, and in a stripped program" {
	records_regions "$CC" -O2 -fno-pie -no-pie -s
}

@test "the header assembles in Intel syntax" {
	[[ $(uname -m) == x86_64 ]] || skip 'for x86-64 only'
	require gcc clang
	records_regions gcc -O2 -masm=intel
	records_regions clang -O2 -masm=intel
}

@test "a static program runs" {
	$CC -O2 -static "${STRICT[@]}" -o everywhere "${SOURCES[@]}"
	./everywhere
}

@test "TSCPROF_DISABLE leaves no region and no note" {
	$CC -O2 -DTSCPROF_DISABLE "${STRICT[@]}" -o everywhere "${SOURCES[@]}"
	profile ./everywhere
	assert_calls last 0
	refute_contains "$(readelf --notes everywhere)" tscprof
}

@test "a name that is not constant does not compile" {
	echo 'void f(const char *name) { (void)name; TSCPROF_BEGIN(NAME); }' >named.c
	for compiler in "$CC -xc" "$CXX -xc++"; do
		$compiler -fsyntax-only -include "$ROOT/include/tscprof.h" -DNAME='"constant"' named.c
		# shellcheck disable=SC2086 # The compiler comes with a flag.
		run ! $compiler -fsyntax-only -include "$ROOT/include/tscprof.h" -DNAME=name named.c
	done
}

@test "a C++ temporary may name a region" {
	cat >temporary.cpp <<-'END'
		#include <string>
		#include <tscprof.h>

		int main(int argc, char **) { TSCPROF_SCOPE_DYNAMIC((std::string(40, 'x') + std::to_string(argc)).c_str()); }
	END
	$CXX -O2 "${STRICT[@]}" -o temporary temporary.cpp
	profile MALLOC_PERTURB_=1 ./temporary
	assert_calls "$(printf 'x%.0s' {1..40})1" 1
}

@test "the header compiles for a CPU that it does not know" {
	require clang
	[[ -d /usr/aarch64-linux-gnu/include ]] || skip 'libc6-dev-arm64-cross is not installed'
	clang --target=riscv64-linux-gnu -isystem /usr/aarch64-linux-gnu/include -std=c11 -O2 \
		"${STRICT[@]}" -S "${SOURCES[@]}"
	assert_contains "$(<everywhere.s)" clock_gettime
}

@test "the timer and the stopwatch work on either clock" {
	for clock in -UTSCPROF_MONOTONIC -DTSCPROF_MONOTONIC; do
		build_program header/timers $clock
		run -0 ./timers
		assert_equal "${lines[0]}" 'naps: count 0'
		[[ ${lines[1]} =~ ^'naps: count 3, min '[0-9]+', mean '[0-9.]+' cycles, excess '[0-9.]+'%, share '[0-9.]+%$ ]]
	done
}
