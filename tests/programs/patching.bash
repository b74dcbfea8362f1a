# shellcheck shell=bash
# How much of a program can be patched. The tests and the benchmarks share this.

BUILD_LARGE=$(realpath "$(dirname "${BASH_SOURCE[0]}")/build-large")

# large_program objdump|gtest gcc|clang: prints its path, building it the first time.
large_program() {
	BUILD=$BUILD "$BUILD_LARGE" "$@" 2>build.log || {
		tail build.log >&2
		return 1
	}
}

# count_functions PROGRAM: each address once, from .symtab or else from .dynsym.
count_functions() {
	readelf --wide --syms "$1" |
		awk '$4 == "FUNC" && $7 != "UND" && $8 !~ /\.cold/ && !seen[$2]++ { n++ } END { print n }'
}

# count_refusals: those of ./trace.bin.
count_refusals() {
	tscreport symbols --format=json |
		jq '[.symbols[] | select(.note // "" | test("cannot be wrapped|not patched"))] | length'
}
