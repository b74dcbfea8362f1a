# shellcheck shell=bash source-path=SCRIPTDIR/..
# Programs that start many processes or threads, a start-up that patches much, and whether the
# report's "run slowed by" is true of them. All times are CPU time, that of children included.
source "$(dirname "$0")/../library.bash"

# Each of these takes the words that start a program under a tool.

run_forks() {
	"$@" ./tasks forks 2000
}

run_threads() {
	"$@" ./tasks threads 10000
}

run_subshells() {
	"$@" bash -c 'for ((i = 0; i < 1000; i++)); do (:); done'
}

run_execs() {
	# shellcheck disable=SC2016 # The inner shell expands it.
	"$@" sh -c 'for i in $(seq 250); do /bin/true; cat /dev/null; done'
}

run_parallel-build() {
	rm -rf objects
	"$@" make -s -C "$ROOT" -j "$(nproc)" BUILD="$PWD/objects" CFLAGS=-O0 tools
}

run_idle-server() {
	"$@" ./idle_server 500 300
}

# The launcher's own work and its report count too.
launch() {
	tscprof -o "$PWD/launched.bin" -- "$@"
}

# slowed_milliseconds PROGRAM: also adds the report's own figure, as a ratio, to ./stated-PROGRAM.
slowed_milliseconds() {
	cpu_milliseconds "run_$1" profile TSCPROF_OUTPUT="$PWD/trace.bin"
	tscreport --format=json trace.bin | jq '1 + .runs[0].slowdown / 100' >>"stated-$1"
}

# check_stated PROGRAM: the median of the stated slow-downs against that of the measured ones.
check_stated() {
	local stated measured="(${median[$1]} / ${median[native-$1]})"
	stated=$(sort -g "stated-$1" | awk '{ all[NR] = $1 } END { print all[int(NR / 2) + 1] }')
	target "$(printf '%s: stated %.2f x, measured %.2f x' "$1" "$stated" "$(calculate "$measured")")" \
		"$stated > $measured ? $stated / $measured : $measured / $stated" '<=' 1.3
}

unset MAKEFLAGS
build_program tasks
build_program idle_server

readonly PROGRAMS=(forks subshells execs threads parallel-build)
heading 'CPU time / native CPU time, with the default selection'
for program in "${PROGRAMS[@]}"; do
	limit=1.4 rounds=7
	[[ $program != parallel-build ]] || limit=1.2 rounds=3
	variant "native-$program" cpu_milliseconds "run_$program" env
	variant "$program" slowed_milliseconds "$program"
	variant launched cpu_milliseconds "run_$program" launch
	measure "$rounds"
	target "$program" "${least[$program]} / ${least[native-$program]}" '<=' "$limit"
	target "$program, with the launcher and its report" \
		"${least[launched]} / ${least[native-$program]}" '<=' "$limit"
done

variant native-idle-server cpu_milliseconds run_idle-server env
variant idle-server slowed_milliseconds idle-server
measure 5

heading 'Factor between the stated slow-down and the measured one'
for program in "${PROGRAMS[@]}" idle-server; do
	check_stated "$program"
done

compiler=$(gcc -print-prog-name=cc1)
variant native cpu_milliseconds env "$compiler" -quiet /dev/null -o /dev/null
variant patched cpu_milliseconds profile TSCPROF_SYMBOLS='*@cc1' "$compiler" -quiet /dev/null -o /dev/null
measure 5

heading "Patching all of gcc's cc1"
target 'CPU time added' "${least[patched]} - ${least[native]}" '<=' 300 ms
