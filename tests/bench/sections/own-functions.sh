# shellcheck shell=bash source-path=SCRIPTDIR/..
# Functions that are timed by patching their code: what a call costs, and how many can be patched.
source "$(dirname "$0")/../library.bash"
source "$ROOT/tests/programs/patching.bash"

readonly BATCHES=15 BATCH_CALLS=50000
readonly SIZE=("$BATCHES" "$BATCH_CALLS")

heading 'Functions that are timed by patching'
if [[ $(uname -m) != x86_64 ]]; then
	echo 'only x86-64 patches code that has no padding'
	exit
fi

# added VARIANT NATIVE-VARIANT: nanoseconds per call.
added() {
	echo "(${least[$1]} - ${least[native-$2]})"
}

measure_cost() {
	local kind
	build_library callees
	build_program own_calls -lcallees
	# uftrace refuses a function that is as short as own_leaf unless it has padding.
	build_program own_calls -lcallees -fpatchable-function-entry=5 -o padded_calls
	for kind in imported own own-global; do
		variant "native-$kind" ./own_calls "$kind" "${SIZE[@]}"
		variant "$kind" profile TSCPROF_SYMBOLS=leaf,own_leaf,own_global \
			TSCPROF_OUTPUT="$kind.bin" ./own_calls "$kind" "${SIZE[@]}"
	done
	variant uftrace with_uftrace --no-libcall -P own_leaf ./padded_calls own "${SIZE[@]}"
	measure 9
	expect_calls own_leaf $((BATCHES * BATCH_CALLS)) own.bin
	expect_calls own_global $((BATCHES * BATCH_CALLS)) own-global.bin
	uftrace report | grep -q " $((BATCHES * BATCH_CALLS)) .*own_leaf"

	figure 'added to an imported function' "$(added imported imported)" ns
	figure 'added to a patched function' "$(added own own)" ns
	figure '  that begins with a rip-relative load' "$(added own-global own-global)" ns
	figure 'uftrace -P, rebuilt with padding' "$(added uftrace own)" ns
	target 'patched / imported' "$(added own own) / $(added imported imported)" '<=' 1.1
	target '  rip-relative / imported' \
		"$(added own-global own-global) / $(added imported imported)" '<=' 1.1
}

# uftrace_patched PROGRAM ARGUMENT...: by its own statistics.
uftrace_patched() {
	with_uftrace --no-libcall -P . --debug-domain=dynamic:1 "$@" 2>&1 |
		sed -nE 's/.*patched: *([0-9]+).*/\1/p' | awk '{ n += $1 } END { print n + 0 }'
}

# measure_coverage LABEL PROGRAM ARGUMENT...
measure_coverage() {
	local all pattern
	all=$(count_functions "$2")
	pattern="*@$(basename "$(realpath "$2")")"
	variant native milliseconds "${@:2}"
	variant patched milliseconds profile TSCPROF_SYMBOLS="$pattern" "${@:2}"
	measure 5
	echo
	target "$1: of $all functions, wrapped" "100 - 100 * $(count_refusals) / $all" '>=' 97 %
	figure '  uftrace -P' "100 * $(uftrace_patched "${@:2}") / $all" %
	figure '  start-up added by wrapping all' "${least[patched]} - ${least[native]}" ms
}

measure_cost
measure_coverage redis-server "$(command -v redis-server)" --version
for compiler in gcc clang; do
	program=$(large_program objdump $compiler)
	measure_coverage "objdump by $compiler" "$program" --version
	program=$(large_program gtest $compiler)
	measure_coverage "googletest by $compiler" "$program" --help
done
