# shellcheck shell=bash source-path=SCRIPTDIR/..
# Instruction samples: whether they agree with perf's, what they cost, and how soon they are shown.
source "$(dirname "$0")/../library.bash"
source "$ROOT/tests/programs/workloads.bash"

readonly RECORD=(tscprof --no-report -e no_such_function)
# shellcheck disable=SC2016 # The inner shell expands it.
readonly QUERIES=(bash -c 'for _ in {1..20}; do sqlite3 -init /dev/null -batch <"$0"; done'
	"$WORKLOADS/orders.sql")

# Prints `NAME PERCENT` for the library's ten hottest functions that have names.
our_shares() {
	tscreport annotate --format=json | jq -r '[.functions[] |
		select(.name // "" | startswith("sqlite3"))][:10][] | "\(.name) \(.percent)"'
}

perf_shares() {
	perf report --stdio --quiet --sort=symbol 2>/dev/null | awk '$2 == "[.]" { print $3, $1 + 0 }'
}

# Each tool samples a run of its own. A function that perf lacks counts with a share of 0.
largest_gap() {
	"${RECORD[@]}" --annotate "${QUERIES[@]}" >/dev/null
	perf record --quiet --no-buildid-cache --freq=4000 \
		--event="$(tscreport annotate --format=json | jq -r .event):u" "${QUERIES[@]}" >/dev/null
	awk 'NR == FNR { theirs[$1] += $2; next }
		{ gap = $2 - theirs[$1]; gap = gap < 0 ? -gap : gap; if (gap > most) most = gap; rows++ }
		END { if (rows < 10) exit 1; print most + 0 }' <(perf_shares) <(our_shares)
}

"${RECORD[@]}" --annotate -o clang.bin clang -O2 -c "$WORKLOADS/containers.cpp"

variant gap largest_gap
variant plain milliseconds "${RECORD[@]}" "${QUERIES[@]}"
variant sampled milliseconds "${RECORD[@]}" --annotate "${QUERIES[@]}"
variant libc milliseconds tscreport annotate 'malloc@libc*' clang.bin
# One of the library's largest functions.
variant llvm milliseconds tscreport annotate llvm::SelectionDAGISel::SelectCodeCommon clang.bin
variant both milliseconds tscreport annotate llvm::SelectionDAGISel::SelectCodeCommon clang.bin clang.bin
variant list milliseconds tscreport annotate clang.bin
measure 3

heading 'Instruction samples'
target "largest gap to perf's share, 10 functions of sqlite3" "${median[gap]}" '<=' 5 points
figure 'run time with --annotate / without' "${least[sampled]} / ${least[plain]}" x
target 'annotate malloc in libc' "${least[libc]} / 1000" '<' 1 s
target 'annotate a large function of libLLVM' "${least[llvm]} / 1000" '<' 1 s
target 'the same, side by side' "${least[both]} / 1000" '<' 1 s
target "list all of clang's sampled functions" "${least[list]} / 1000" '<' 1 s
