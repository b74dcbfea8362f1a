# shellcheck shell=bash
# For the tests of exports: `load export_helpers` after `load helpers`.

# How programs/export_nesting.c's hostile names read once they are escaped.
# shellcheck disable=SC2034
HOSTILE_NAMES=($'semi;colon "quoted" \\' 'two\x0alines\xff' '</script><!--<img src=x onerror=alert(1)>'
	'phase 2' '(1) @DATA@')

# record_nesting [VARIABLE=VALUE...] [hostile]
record_nesting() {
	local settings=() arguments=() word
	for word in "$@"; do
		if [[ $word == *=* ]]; then settings+=("$word"); else arguments+=("$word"); fi
	done
	[[ -e export_nesting ]] || build_program export_nesting
	profile TSCPROF_SYMBOLS=write TSCPROF_ARGS=write:arg3 "${settings[@]}" \
		./export_nesting "${arguments[@]}"
}

# assert_near ACTUAL EXPECTED: each node of an export is rounded, and no single call reads below zero.
assert_near() {
	jq -en "$1 - $2 | fabs <= 5 + ($2) / 2000" >/dev/null || fail "expected about: $2" "actual:         $1"
}

# visit URL SCRIPT [INPUT]: see browser/visit.mjs.
visit() {
	node -e 'null ?? 0' 2>/dev/null || skip 'node is older than 14'
	bounded node "$ROOT/tests/e2e/browser/visit.mjs" "$@"
}

# check_pages chromium|firefox CHECKS: see browser/check.mjs. One browser runs many checks.
check_pages() {
	TIMEOUT_SECONDS=$((10 * TIMEOUT_SECONDS)) bounded node "$ROOT/tests/e2e/browser/check.mjs" "$@"
}
