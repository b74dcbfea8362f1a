# shellcheck shell=bash
# Shared by all bats files: `load helpers`. Each test runs in an empty directory of its own, with
# tscreport and tscprof on PATH.

bats_require_minimum_version 1.5.0

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILD=$(realpath "${BUILD:-$ROOT/build}")
PROGRAMS=$ROOT/tests/e2e/programs
PRELOAD=$BUILD/libtscprof.so
PATH=$BUILD:$PATH
: "${CC:=cc}" "${CXX:=c++}" "${TIMEOUT_SECONDS:=60}"
unset "${!TSCPROF_@}"

# shellcheck source=../skips/machine.bash
source "$ROOT/tests/skips/machine.bash"

# A file with its own setup() calls this first. TMPDIR can be too long for a socket's address, so
# give sockets relative paths.
enter_scratch() {
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
	mkdir "$BATS_TEST_TMPDIR/work" "$TMPDIR"
	cd "$BATS_TEST_TMPDIR/work" || return
	ulimit -c 0
}

setup() {
	enter_scratch
}

# compile OUTPUT NAME [FLAG...]: from NAME.c or NAME.cpp in $PROGRAMS.
compile() {
	local output=$1 source=$PROGRAMS/$2.c compiler=$CC
	shift 2
	if [[ -e ${source}pp ]]; then
		source+=pp compiler=$CXX
	fi
	$compiler -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE -pthread -I"$ROOT/include" \
		-o "$output" "$source" -Wl,-L.,-rpath,\$ORIGIN "$@" \
		-Wl,--push-state,--as-needed -ldl -lrt -lutil -Wl,--pop-state # apart before glibc 2.34
}

# build_program NAME [FLAG...] makes ./NAME. The flag -lOTHER links a library built here.
build_program() {
	compile "${1##*/}" "$@"
}

# build_library NAME [FLAG...] makes ./libNAME.so.
build_library() {
	compile "lib${1##*/}.so" "$@" -fPIC -shared -fsemantic-interposition
}

# bounded COMMAND...: a hang fails the test instead of stalling the suite.
bounded() {
	timeout --kill-after=5 "$TIMEOUT_SECONDS" "$@"
}

# eventually COMMAND...: repeats it until it succeeds, and fails the test if it never does.
eventually() {
	local deadline=$((SECONDS + TIMEOUT_SECONDS))
	until "$@"; do
		((SECONDS < deadline)) || fail "never true: $*" || return
		sleep 0.01
	done
}

# profile [VARIABLE=VALUE...] COMMAND...: runs it under the preload, which writes ./trace.bin.
profile() {
	bounded env LD_PRELOAD="$PRELOAD" "$@"
}

# report FILTER [TSCREPORT-ARGUMENT...]: the JSON report through a jq filter. Other tests may keep
# the machine busy, so the warning about that is left out.
report() {
	local json
	json=$(bounded tscreport "${@:2}" --format=json) || return
	jq --raw-output --compact-output "del(.warnings[]? | select(test(\"for a CPU\"))) | $1" \
		<<<"$json"
}

# field FUNCTION FIELD [TSCREPORT-ARGUMENT...]: one line for each row that the function has.
field() {
	FUNCTION=$1 report ".functions[] | select(.name == env.FUNCTION) | .$2" "${@:3}"
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
	[[ $1 == "$2" ]] || fail "expected: $2" "actual:   $1"
}

# assert_contains TEXT PART
assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# refute_contains TEXT PART
refute_contains() {
	[[ $1 != *"$2"* ]] || fail "did not expect: $2" "in: $1"
}

# assert_calls FUNCTION COUNT [TSCREPORT-ARGUMENT...]: a function without a row has 0 calls.
assert_calls() {
	local calls
	calls=$(FUNCTION=$1 report \
		'[.functions[] | select(.name == env.FUNCTION) | .calls] | add // 0' "${@:3}") || return
	assert_equal "$calls calls of $1" "$2 calls of $1"
}

# require COMMAND...: skips the test where one is not installed.
require() {
	local name
	for name in "$@"; do
		command -v "$name" >/dev/null || skip "$name is not installed"
	done
}

require_root() {
	((EUID == 0)) || skip "needs root"
}

require_strace() {
	require strace
	strace -o /dev/null true || skip "ptrace is not permitted"
}
