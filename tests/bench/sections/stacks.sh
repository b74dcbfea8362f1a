# shellcheck shell=bash source-path=SCRIPTDIR/..
# What an allocation's stack and size cost beside heaptrack, and how long such a trace takes to read.
# All times are CPU time, that of children included.
source "$(dirname "$0")/../library.bash"
source "$ROOT/tests/bench/whole_programs.bash"

readonly ALLOCATIONS=2000000
HEAPTRACK_LIBRARY=$(dirname "$(command -v heaptrack)")/../lib/heaptrack/libheaptrack_preload.so

run_one-stack() {
	"$@" ./allocations "$ALLOCATIONS"
}

run_nothing() {
	"$@" ./allocations 0
}

run_python3-malloc() {
	PYTHONMALLOC=malloc "$@" /usr/bin/python3 -c '
import json
print(len(json.dumps(sorted(json.load(open("orders.json")), key=lambda order: order["city"]))))'
}

# The whole tool also runs a second process, which names the frames and compresses the result.
with_heaptrack() {
	heaptrack -o "$PWD/heaptrack" "$@"
}

with_heaptrack_library() {
	env LD_PRELOAD="$HEAPTRACK_LIBRARY" DUMP_HEAPTRACK_OUTPUT=/dev/null "$@"
}

with_stacks() {
	profile TSCPROF_STACKS=malloc TSCPROF_ARGS=malloc:arg1 "$@"
}

measure_program() {
	variant native cpu_milliseconds "run_$1" env
	variant heaptrack cpu_milliseconds "run_$1" with_heaptrack
	variant library cpu_milliseconds "run_$1" with_heaptrack_library
	variant tscprof cpu_milliseconds "run_$1" with_stacks
	measure 3
}

# compare PROGRAM LIMIT: what heaptrack takes to start is no cost of an allocation.
compare() {
	measure_program "$1"
	local calls ours="(${least[tscprof]} - ${least[native]})"
	calls=$(tscreport --format=json | jq -e '.functions[0].calls')
	figure "$1: each of $calls allocations" "$ours * 1e6 / $calls" ns
	target "$1: tscprof / heaptrack" "$ours / (${least[heaptrack]} - ${least[native]} - $start_up)" '<=' "$2"
	figure "$1: tscprof / heaptrack's library alone" "$ours / (${least[library]} - ${least[native]})" x
}

build_program allocations
prepare_whole_programs
measure_program nothing
start_up=${least[heaptrack]}

heading 'CPU time added by the stack and size of every malloc'
compare one-stack 0.5
expect_calls malloc "$ALLOCATIONS"
for program in sqlite3 jq python3-malloc clang; do
	compare "$program" 0.333
done

heading "Reading clang's stacks"
figure 'the trace' "$(stat -c %s trace.bin) / 2^20" MiB
for view in --by=stack 'tree --bottom-up' 'export --format=folded' 'export --format=pprof'; do
	# shellcheck disable=SC2086 # It is several words.
	figure "tscreport $view" "$(cpu_milliseconds tscreport $view)" ms
done
