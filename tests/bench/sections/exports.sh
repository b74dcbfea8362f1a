# shellcheck shell=bash source-path=SCRIPTDIR/..
# What exports cost: each format on a trace with many functions, the page on large runs, and the
# timeline on many calls.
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

# record_crowd FUNCTIONS THREADS TRACE
record_crowd() {
	awk -v count="$1" -f "$ROOT/tests/bench/programs/crowd.awk" >crowd.c
	"${COMPILER[@]}" -fPIC -shared -pthread -o libcrowd.so crowd.c
	"${COMPILER[@]}" -o crowd -L. -lcrowd -Wl,-rpath,"$PWD"
	profile TSCPROF_SYMBOLS='one_of_*' TSCPROF_SAMPLE=1 TSCPROF_OUTPUT="$3" ./crowd "$2"
}

# measure_page HEADING TRACE...
measure_page() {
	local browser times
	heading "The page of $1"
	figure 'tscreport' "$(milliseconds tscreport -q "${@:2}") / 1000" s
	target 'export' "$(milliseconds peak_kib tscreport export -q -o page.html "${@:2}") / 1000" '<=' 10 s
	figure 'its memory' "$(<peak) / 1024" MiB
	target 'size' "$(stat -c %s page.html) / 2^20" '<=' 20 MiB
	for browser in chromium firefox; do
		read -ra times < <(node "$ROOT/tests/bench/page_times.mjs" "$browser" page.html)
		target "$browser opens it" "${times[0]}" '<=' 1000 ms
		target "$browser, the slowest click or key" "${times[1]}" '<=' 500 ms
	done
}

record_crowd 30000 1 functions.bin
measure_page '30,000 functions' functions.bin
record_crowd 200 500 threads.bin
measure_page '500 threads with 200 functions each' threads.bin
for rank in {0..255}; do
	profile TSCPROF_SYMBOLS='one_of_*' PMI_RANK="$rank" PMI_SIZE=256 ./crowd 1
done
measure_page '256 ranks with 200 functions each' trace.*.bin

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
