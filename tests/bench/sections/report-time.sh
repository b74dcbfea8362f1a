# shellcheck shell=bash source-path=SCRIPTDIR/..
# What it costs to read a long run.
source "$(dirname "$0")/../library.bash"

# record MILLIONS TRACE [VARIABLE=VALUE...]
record() {
	profile TSCPROF_SYMBOLS=leaf,clock_gettime TSCPROF_OUTPUT="$2" "${@:3}" \
		./calls simple "$1" 1000000 >/dev/null
	expect_calls leaf $(($1 * 1000000)) "$2"
}

# The program reads the clock around each million calls. To list those, all must be decoded.
readonly DECODE_ALL=(tscreport calls -e clock_gettime)

build_library callees
build_program calls -lcallees
with_uftrace ./calls simple 10 1000000 >/dev/null
for millions in 10 100; do
	record "$millions" "folded-$millions.bin"
	record "$millions" "kept-$millions.bin" TSCPROF_KEEP=all
	variant "report-$millions" peak_kib tscreport "folded-$millions.bin"
	variant "decode-$millions" peak_kib "${DECODE_ALL[@]}" "kept-$millions.bin"
done
(($("${DECODE_ALL[@]}" kept-10.bin | grep -c clock_gettime) >= 20))
measure 1

variant uftrace milliseconds uftrace report --no-pager
variant report milliseconds tscreport folded-10.bin
variant decode milliseconds "${DECODE_ALL[@]}" kept-10.bin
measure 3

heading 'Reading 10 million calls'
figure 'uftrace report' "${least[uftrace]}" ms
figure 'tscreport' "${least[report]}" ms
figure 'tscreport, decoding every call' "${least[decode]}" ms
target 'uftrace report / tscreport' "${least[uftrace]} / ${least[report]}" '>=' 100
target 'uftrace report / decoding every call' "${least[uftrace]} / ${least[decode]}" '>=' 10
target 'size of the default trace' "$(stat -c %s folded-10.bin) / 2 ^ 20" '<=' 2 MiB
for task in report decode; do
	target "memory to $task 100 million calls / 10 million" \
		"${least[$task-100]} / ${least[$task-10]}" '<=' 1.2
done
