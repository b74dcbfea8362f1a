# shellcheck shell=bash
# Work for whole programs. Each run_NAME takes the words that start a program under a tool.
# shellcheck source=../programs/workloads.bash
source "$ROOT/tests/programs/workloads.bash"

# shellcheck disable=SC2034 # The sections use it.
readonly WHOLE_PROGRAMS=(sqlite3 jq python3 perl clang formulas sort)

prepare_whole_programs() {
	"${CXX:-c++}" -O2 -g -o formulas "$ROOT/tests/bench/programs/formulas.cpp"
	sed 's/50000/300000/' "$WORKLOADS/orders.sql" >orders.sql
	jq -nc '[range(60000) | {id: ., city: "c\(. * 7919 % 3001)", cents: (. * 104729 % 9973),
		tags: ["t\(. % 7)", "u\(. % 13)"]}]' >orders.json
	awk 'BEGIN { for (i = 0; i < 1500000; i++) print "line " i * 7919 % 1000003, i }' >lines.txt
}

run_sqlite3() {
	"$@" sqlite3 -init /dev/null -batch :memory: '.read orders.sql'
}

run_jq() {
	"$@" jq -c 'sort_by(.cents) | group_by(.city) | map({city: .[0].city, sum: map(.cents) | add})' \
		orders.json
}

run_python3() {
	"$@" /usr/bin/python3 -c '
import difflib, json, re
orders = json.load(open("orders.json"))
words = re.findall(r"\w+", json.dumps(sorted(orders, key=lambda order: order["city"])))
print(difflib.SequenceMatcher(None, words[:12000], words[6000:18000]).ratio())'
}

run_perl() {
	# shellcheck disable=SC2016 # The variables are perl's.
	"$@" perl -ne '$sum{substr $1, 0, 4} += $2 if /(\d+) (\d+)/;
		END { print "$_ $sum{$_}\n" for sort keys %sum }' lines.txt
}

run_clang() {
	"$@" clang++ -O2 -c -o /dev/null "$WORKLOADS/containers.cpp"
}

run_formulas() {
	"$@" ./formulas
}

# Two threads, whatever the machine.
run_sort() {
	"$@" sort --parallel=2 --buffer-size=500M lines.txt
}
