# shellcheck shell=bash source-path=SCRIPTDIR/..
# What exports cost: each format on a trace with many functions, and the timeline on many calls.
source "$(dirname "$0")/../library.bash"

readonly FORMATS=(chrome folded pprof callgrind html)

quietly() {
	"$@" 2>export.log || { cat export.log >&2 && false; }
}

profile TSCPROF_SYMBOLS='*' TSCPROF_OUTPUT=clang.bin \
	clang++ -O2 -c -o /dev/null "$ROOT/tests/programs/workloads/containers.cpp"
for format in "${FORMATS[@]}"; do
	variant "$format" quietly milliseconds tscreport export --format="$format" -o "$format.out" clang.bin
done
measure 5

heading "Exporting the trace of clang under '*'"
for format in "${FORMATS[@]}"; do
	target "$format, $(($(stat -c %s "$format.out") / 1024)) KiB" "${least[$format]}" '<=' 1000 ms
done

build_library callees
build_program calls -lcallees
for millions in 10 100; do
	profile TSCPROF_SYMBOLS=leaf TSCPROF_KEEP=all TSCPROF_OUTPUT="kept-$millions.bin" \
		./calls simple "$millions" 1000000 >/dev/null
	variant "memory-$millions" quietly peak_kib tscreport export --format=chrome "kept-$millions.bin"
done
measure 1
grep -q 'holds 100,000,000 of' export.log

with_uftrace ./calls simple 10 1000000 >/dev/null
variant uftrace milliseconds uftrace dump --chrome --no-pager
variant timeline quietly milliseconds tscreport export --format=chrome kept-10.bin
measure 2

heading 'A timeline of 10 million calls'
figure 'uftrace dump --chrome' "${least[uftrace]}" ms
figure 'tscreport export --format=chrome' "${least[timeline]}" ms
figure 'its memory' "${least[memory-10]} / 1024" MiB
target 'uftrace / tscreport' "${least[uftrace]} / ${least[timeline]}" '>=' 5
target 'memory for 100 million calls / 10 million' "${least[memory-100]} / ${least[memory-10]}" '<=' 1.2
