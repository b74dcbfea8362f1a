# shellcheck shell=bash source-path=SCRIPTDIR/..
# What each call costs. A batch spans many rings, so folding is included.
source "$(dirname "$0")/../library.bash"

readonly BATCHES=15 BATCH_CALLS=50000
readonly CALLS=$((BATCHES * BATCH_CALLS))
readonly SIZE=("$BATCHES" "$BATCH_CALLS")
CORES=$(nproc)

# recorded [VARIABLE=VALUE...] COMMAND...
recorded() {
	profile TSCPROF_SYMBOLS=leaf,descend_even,descend_odd "$@"
}

# added VARIANT [NATIVE-VARIANT]: nanoseconds per call.
added() {
	echo "(${least[$1]} - ${least[${2:-native}]})"
}

build_library callees -fno-optimize-sibling-calls
build_program calls -lcallees

variant native ./calls simple "${SIZE[@]}"
variant bare ./calls bare "${SIZE[@]}"
variant fenced ./calls fenced "${SIZE[@]}"
variant default recorded TSCPROF_OUTPUT=default.bin ./calls simple "${SIZE[@]}"
variant none recorded TSCPROF_OUTPUT=none.bin TSCPROF_FENCE=none ./calls simple "${SIZE[@]}"
variant cpuid recorded TSCPROF_FENCE=cpuid ./calls simple 5 5000
variant sample recorded TSCPROF_OUTPUT=sample.bin TSCPROF_SAMPLE=64 ./calls simple "${SIZE[@]}"
variant keep recorded TSCPROF_OUTPUT=keep.bin TSCPROF_KEEP=all ./calls simple "${SIZE[@]}"
variant uftrace with_uftrace ./calls simple "${SIZE[@]}"
variant ltrace ltrace -c -o /dev/null -e leaf ./calls simple 3 200
variant native-busy ./calls simple "${SIZE[@]}" "$CORES"
variant busy recorded TSCPROF_OUTPUT=busy.bin ./calls simple "${SIZE[@]}" "$CORES"
for shape in sites deep; do
	variant "native-$shape" ./calls "$shape" "${SIZE[@]}"
	variant "$shape" recorded TSCPROF_OUTPUT="$shape.bin" ./calls "$shape" "${SIZE[@]}"
done
measure 9

for trace in default none sample keep sites; do
	expect_calls leaf "$CALLS" "$trace.bin"
done
expect_calls leaf $((CALLS * CORES)) busy.bin
expect_calls descend_odd $((CALLS / 2)) deep.bin

heading 'Time added to each call'
figure 'two bare counter reads' "$(added bare)" ns
figure 'two fenced counter reads' "$(added fenced)" ns
figure 'uftrace' "$(added uftrace)" ns
figure 'ltrace' "$(added ltrace)" ns
figure 'tscprof' "$(added default)" ns
figure '  TSCPROF_FENCE=none' "$(added none)" ns
figure '  TSCPROF_FENCE=cpuid' "$(added cpuid)" ns
figure '  TSCPROF_SAMPLE=64' "$(added sample)" ns
figure '  TSCPROF_KEEP=all' "$(added keep)" ns
figure "  all $CORES cores busy" "$(added busy native-busy)" ns
figure '  1,000 hot sites' "$(added sites native-sites)" ns
figure '  nested 100 deep' "$(added deep native-deep)" ns
echo
target 'default / uftrace' "$(added default) / $(added uftrace)" '<=' 0.5
target 'default / fenced reads' "$(added default) / $(added fenced)" '<=' 1.15
target 'TSCPROF_FENCE=none / uftrace' "$(added none) / $(added uftrace)" '<=' 0.25
target 'TSCPROF_FENCE=none / bare reads' "$(added none) / $(added bare)" '<=' 1.2
target 'TSCPROF_SAMPLE=64 / bare reads' "$(added sample) / $(added bare)" '<=' 0.4
target 'all cores busy / default' "$(added busy native-busy) / $(added default)" '<=' 1.2
target '1,000 hot sites / default' "$(added sites native-sites) / $(added default)" '<=' 1.2
target 'nested 100 deep / default' "$(added deep native-deep) / $(added default)" '<=' 1.2
target 'TSCPROF_KEEP=all / uftrace' "$(added keep) / $(added uftrace)" '<=' 0.5
target 'TSCPROF_KEEP=all, size per call' "$(stat -c %s keep.bin) / $CALLS" '<=' 8 bytes
figure 'uftrace, size per call' "$(du -sb uftrace.data | cut -f1) / $CALLS" bytes
