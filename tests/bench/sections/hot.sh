# shellcheck shell=bash source-path=SCRIPTDIR/..
# Light sampling: what it costs, and whether `tscreport hot` agrees with perf.
source "$(dirname "$0")/../library.bash"
source "$ROOT/tests/programs/workloads.bash"

# Neither times anything, and only the glob is sampled.
readonly PLAIN=(tscprof --no-report -e no_such_function)
readonly SAMPLED=(tscprof --no-report -e 'no_such_function*')
# shellcheck disable=SC2016 # The inner shell expands it.
readonly QUERIES=(bash -c 'for _ in {1..20}; do sqlite3 -init /dev/null -batch <"$0"; done'
	"$WORKLOADS/orders.sql")

# The launcher's own time is included.
cpu_seconds() {
	local TIMEFORMAT='%3U + %3S'
	calculate "$({ time "$@" >/dev/null; } 2>&1)"
}

# cost LABEL COMMAND...
cost() {
	variant plain cpu_seconds "${PLAIN[@]}" "${@:2}"
	variant sampled cpu_seconds "${SAMPLED[@]}" "${@:2}"
	measure 5
	target "CPU time sampled / not, $1" "${least[sampled]} / ${least[plain]}" '<=' 1.1
}

our_shares() {
	tscreport hot --format=json | jq -r '[.functions[] |
		select(.name // "" | startswith("sqlite3"))][:10][] | "\(.name) \(.percent)"'
}

perf_shares() {
	perf report --stdio --quiet --sort=symbol 2>/dev/null | awk '$2 == "[.]" { print $3, $1 + 0 }'
}

# perf samples a native run, and tscprof one with its default selection.
largest_gap() {
	tscprof --no-report "${QUERIES[@]}" >/dev/null
	perf record --quiet --no-buildid-cache --freq=4000 --event=cpu-clock:u "${QUERIES[@]}" >/dev/null
	awk 'NR == FNR { theirs[$1] += $2; next }
		{ gap = $2 - theirs[$1]; gap = gap < 0 ? -gap : gap; if (gap > most) most = gap; rows++ }
		END { if (rows < 10) exit 1; print most + 0 }' <(perf_shares) <(our_shares)
}

build_program restless

heading 'Light sampling'
cost sqlite3 "${QUERIES[@]}"
cost '2,000 forks' ./restless forks
cost '10,000 threads' ./restless threads
# On two cores the scheduler's placement decides the time, far more than sampling does.
cost '80,000 context switches' taskset --cpu-list 0 ./restless switches

variant plain milliseconds "${PLAIN[@]}" true
variant sampled milliseconds "${SAMPLED[@]}" true
measure 15
target 'added to the run of true' "${least[sampled]} - ${least[plain]}" '<' 1 ms

variant gap largest_gap
variant screen milliseconds tscreport
measure 3
target "largest gap of hot to perf's share, 10 functions of sqlite3" "${median[gap]}" '<=' 5 points
figure 'the first screen of that run' "${least[screen]}" ms
