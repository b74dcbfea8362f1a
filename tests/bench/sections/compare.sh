# shellcheck shell=bash source-path=SCRIPTDIR/..
# How often `tscprof compare` is wrong. The truth is what the programs measure of themselves, unrecorded.
source "$(dirname "$0")/../library.bash"

readonly TRIALS=${ROUNDS:-10}
readonly TRADE_TRIALS=$(((TRIALS + 1) / 2))
readonly SQLITE="sqlite3 -init /dev/null :memory: 'WITH RECURSIVE n(i) AS
	(SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000) SELECT i, hex(i * 7919 % 1009) FROM n ORDER BY 2'"

# try FILE ARGUMENT...: adds a comparison to the file.
try() {
	local status=0
	tscprof compare -q --format=json --fail-above=5% "${@:2}" >>"$1" || status=$?
	((status < 2))
}

# percent FILE FILTER: of the comparisons for which the filter holds.
percent() {
	jq --slurp "100 * (map(select($2)) | length) / length" "$1"
}

# middle FILE FILTER
middle() {
	jq --slurp "map($2) | sort | .[length / 2 | floor]" "$1"
}

# trade FUNCTION OLD NEW: the versions, which were measured natively.
trade() {
	local file=$1.$2.json row="(.functions[] | select(.name == \"$1\"))" trial native truth
	native=$(calculate "100 * (${median[$1.$3]} / ${median[$1.$2]} - 1)")
	[[ $native == -* ]] && truth=faster || truth=slower
	for ((trial = 0; trial < TRADE_TRIALS; trial++)); do
		try "$file" -e "$1" "./version.$2 $1" "./version.$3 $1"
	done
	heading "tscprof compare: $1, from version $2 to $3, $TRADE_TRIALS trials"
	figure 'native change' "$native" %
	figure 'change of cost' "$(middle "$file" "$row.change")" %
	figure 'change of latency' "$(middle "$file" "$row.latency_change")" %
	figure 'runs a side' "$(middle "$file" .new_runs)" ''
	target "called $truth, and gated so" "$(percent "$file" "$row.verdict == \"$truth\" and
		$row.judged == \"cost\" and .gate_failed == (\"$truth\" == \"slower\")")" '>=' 95 %
}

for version in 0 1; do
	build_program tradeoffs -DVERSION=$version
	mv tradeoffs version.$version
	for function in search mix; do
		variant $function.$version ./version.$version $function
	done
done
measure 9
for function in search mix; do
	trade $function 0 1
	trade $function 1 0
done

for ((trial = 0; trial < TRIALS; trial++)); do
	try same.json './version.1 search' './version.1 search'
	try sqlite.json "$SQLITE" "$SQLITE"
done

readonly ALARM='.gate_failed or any(.functions[], .program[]; .verdict == "slower" or .verdict == "faster")'

heading "tscprof compare: a program against itself, $TRIALS trials each"
figure 'false alarms, search' "$(percent same.json "$ALARM")" %
figure "false alarms, sqlite3's $(middle sqlite.json '.functions | length') functions" \
	"$(percent sqlite.json "$ALARM")" %
target 'false alarms in all' "$(percent <(cat same.json sqlite.json) "$ALARM")" '<=' 5 %
figure 'runs a side, search' "$(middle same.json .new_runs)" ''
