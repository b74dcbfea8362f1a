# shellcheck shell=bash source-path=SCRIPTDIR/..
# What counting events adds to each call, beside uftrace's reading of page faults.
source "$(dirname "$0")/../library.bash"

readonly SIZE=(15 4000)
readonly CALLS=$((SIZE[0] * SIZE[1]))
# The last two are read from a ring of samples, and by the kernel on request.
readonly LISTS=(page-faults 'page-faults,context-switches' task-clock 'page-faults,task-clock'
	'cycles,instructions' topdown page-faults:u nanoseconds@1/1)

# counted EVENTS
counted() {
	profile TSCPROF_SYMBOLS=leaf TSCPROF_COUNTERS="$1" TSCPROF_OUTPUT="${1//\//-}.bin" \
		./calls simple "${SIZE[@]}"
}

added() {
	echo "(${least[$1]} - ${least[native]})"
}

build_library callees -fno-optimize-sibling-calls
build_program calls -lcallees

variant native ./calls simple "${SIZE[@]}"
variant timed counted ''
variant uftrace with_uftrace -T leaf@read=page-fault ./calls simple "${SIZE[@]}"
for list in "${LISTS[@]}"; do
	variant "$list" counted "$list"
done
measure 5

heading 'Time added to each call, with counters'
figure 'none' "$(added timed)" ns
for list in "${LISTS[@]}"; do
	trace=${list//\//-}.bin
	expect_calls leaf "$CALLS" "$trace"
	if [[ $(tscreport "$trace") == *'not counted'* ]]; then
		printf '%-58s cannot be counted here\n' "$list"
	else
		figure "$list" "$(added "$list")" ns
	fi
done
figure 'uftrace, reading page faults' "$(added uftrace)" ns
echo
target 'page-faults / uftrace' "$(added page-faults) / $(added uftrace)" '<=' 1
