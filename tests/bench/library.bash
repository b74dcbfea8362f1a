# shellcheck shell=bash
# Shared by the sections. A section names its variants, measures them in turn, and prints rows:
#
#	variant native milliseconds ./app
#	variant profiled milliseconds profile TSCPROF_SYMBOLS=f ./app
#	measure 9
#	target 'profiled / native' "${least[profiled]} / ${least[native]}" '<=' 1.5
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
unset "${!TSCPROF_@}"

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
PRELOAD=$BUILD/libtscprof.so
PATH=$BUILD:$PATH
read -ra COMPILER <<<"${CC:-cc} ${WARNINGS:--Wall -Wextra}"

# build_program NAME [FLAG...] makes ./NAME from programs/NAME.c.
build_program() {
	"${COMPILER[@]}" -O2 -g -D_GNU_SOURCE -pthread -I"$ROOT/include" -o "$1" \
		"$ROOT/tests/bench/programs/$1.c" -Wl,-L.,-rpath,\$ORIGIN "${@:2}"
}

# build_library NAME [FLAG...] makes ./libNAME.so.
build_library() {
	build_program "$@" -fPIC -shared -fsemantic-interposition
	mv "$1" "lib$1.so"
}

# profile [VARIABLE=VALUE...] COMMAND...: writes ./trace.bin.
profile() {
	env LD_PRELOAD="$PRELOAD" "$@"
}

# with_uftrace [FLAG...] COMMAND...: records the calls into libraries in ./uftrace.data.
with_uftrace() {
	uftrace record --force --no-event "$@"
}

# expect_calls FUNCTION COUNT [TRACE]: a cost means nothing unless the calls were recorded.
expect_calls() {
	tscreport --format=json "${3:-trace.bin}" | jq -e --arg name "$1" --argjson count "$2" \
		'[.functions[] | select(.name == $name) | .calls] | add == $count' >/dev/null && return
	echo "${3:-trace.bin} does not hold $2 calls of $1" >&2
	return 1
}

# ---- Measuring ----

milliseconds() {
	local start=$EPOCHREALTIME
	"$@" >/dev/null
	calculate "($EPOCHREALTIME - $start) * 1000"
}

# cpu_milliseconds COMMAND...: of the command and all that it waited for.
cpu_milliseconds() {
	local TIMEFORMAT='(%3U + %3S) * 1000'
	calculate "$({ time "$@" >/dev/null 2>errors; } 2>&1)"
}

# peak_kib [VARIABLE=VALUE...] PROGRAM...: its largest resident size.
peak_kib() {
	command time --format=%M --output=peak env "$@" >/dev/null
	cat peak
}

variant_names=()
declare -A variant_commands least median

# variant NAME COMMAND...: the command prints one number each time it runs.
variant() {
	variant_names+=("$1")
	variant_commands[$1]=${*@Q}
}

# measure ROUNDS: fills least[NAME] and median[NAME] for the variants named since the last call.
# They take turns, so that a slow spell of the machine falls on all alike. ROUNDS in the
# environment overrides the count.
# shellcheck disable=SC2034 # The sections read the results.
measure() {
	local -A samples
	local round name sorted
	for ((round = 0; round < ${ROUNDS:-$1}; round++)); do
		for name in "${variant_names[@]}"; do
			samples[$name]+=$(eval "set -- ${variant_commands[$name]}" && "${@:2}")$'\n'
		done
	done
	for name in "${variant_names[@]}"; do
		mapfile -t sorted < <(printf %s "${samples[$name]}" | sort -g)
		least[$name]=${sorted[0]}
		median[$name]=${sorted[${#sorted[@]} / 2]}
	done
	variant_names=()
}

calculate() {
	awk "BEGIN { printf \"%.9g\n\", ($1) }"
}

# ---- Printing ----

heading() {
	printf '\n== %s\n' "$1"
}

# figure LABEL EXPRESSION UNIT
figure() {
	local value
	value=$(calculate "$2")
	printf '%-58s %10.2f %s\n' "$1" "$value" "$3"
}

# verdict CONDITION: prints met or missed, and counts it.
verdict() {
	awk "BEGIN { print ($1) ? \"met\" : \"missed\" }" | tee -a "${VERDICTS:-/dev/null}"
}

# target LABEL EXPRESSION OPERATOR LIMIT [UNIT]
target() {
	local value
	value=$(calculate "$2")
	printf '%-58s %10.3f %-6s target %-2s %-6s' "$1" "$value" "${5:-x}" "$3" "$4"
	verdict "$value $3 $4"
}
