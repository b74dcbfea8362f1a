# shellcheck shell=bash source-path=SCRIPTDIR/..
# How often `tscreport diff` is wrong. Every trial records runs of its own, the sides taking turns.
source "$(dirname "$0")/../library.bash"

readonly TRIALS=${ROUNDS:-100} RUNS=5
readonly QUERY='WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000)
	SELECT i, hex(i * 7919 % 1009) FROM n ORDER BY 2'

# record TRACE COMMAND...
record() {
	profile TSCPROF_OUTPUT="$1" "${@:2}" >/dev/null
}

# count NAME FILTER DIFF-ARGUMENT...: adds a line to the file NAME if the filter holds.
count() {
	local status=0
	tscreport diff --format=json --fail-above=5% "${@:3}" >diff.json || status=$?
	((status < 2))
	jq "select($2) | 1" diff.json >>"$1"
}

# percent NAME
percent() {
	echo "100 * $(wc -l <"$1") / $TRIALS"
}

readonly ALARM='any(.functions[]; .verdict == "slower" or .verdict == "faster")'
readonly CAUGHT='.gate_failed and any(.functions[]; .name == "hash_bytes" and .verdict == "slower")'

build_library hash
build_program records -lhash
for ((trial = 0; trial < TRIALS; trial++)); do
	for ((run = 0; run < RUNS; run++)); do
		record "base.$run.bin" ./records 100
		record "same.$run.bin" ./records 100
		record "slow.$run.bin" ./records 110
		record "sql-base.$run.bin" sqlite3 -init /dev/null :memory: "$QUERY"
		record "sql-same.$run.bin" sqlite3 -init /dev/null :memory: "$QUERY"
	done
	record double.bin ./records 200
	count alarms "$ALARM" --base base.?.bin --new same.?.bin
	count sql-alarms "$ALARM" --base sql-base.?.bin --new sql-same.?.bin
	count caught "$CAUGHT" --base base.?.bin --new slow.?.bin
	count single-alarms "$ALARM" sql-base.0.bin sql-same.0.bin
	count single-caught "$CAUGHT" base.0.bin double.bin
done

functions() {
	tscreport --format=json "$1" | jq '.functions | length'
}

heading "tscreport diff over $TRIALS trials, $RUNS runs a side"
target "false alarms, $(functions base.0.bin) functions" "$(percent alarms)" '<' 5 %
target "false alarms, sqlite3's $(functions sql-base.0.bin) functions" "$(percent sql-alarms)" '<' 5 %
target '10% slow-downs caught' "$(percent caught)" '>=' 90 %
heading 'The same with one run a side'
target 'false alarms, sqlite3' "$(percent single-alarms)" '<' 5 %
target '100% slow-downs caught' "$(percent single-caught)" '>=' 90 %
