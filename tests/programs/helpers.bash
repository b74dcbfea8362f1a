# shellcheck shell=bash source-path=SCRIPTDIR
: "${TIMEOUT_SECONDS:=300}"
source "$BATS_TEST_DIRNAME/../e2e/helpers.bash"
source "$BATS_TEST_DIRNAME/workloads.bash"
PROGRAMS=$WORKLOADS

# The user's own settings must not steer git.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.invalid
export GIT_{AUTHOR,COMMITTER}_DATE=2020-01-01T00:00:00Z

# callgrind OUTPUT COMMAND...
callgrind() {
	bounded valgrind --quiet --tool=callgrind --vgdb=no --compress-strings=no \
		--separate-recs=1 --callgrind-out-file="$1" "${@:2}"
}

# callgrind_calls OUTPUT FUNCTION
callgrind_calls() {
	awk -F '[= ]' -v name="$2" '
		$1 == "cfn" { callee = $2; sub(/@.*/, "", callee) }
		$1 == "calls" && callee == name { total += $2 }
		END { print total + 0 }' "$1"
}

# assert_calls_as_callgrind OUTPUT FUNCTION...
assert_calls_as_callgrind() {
	local name calls
	for name in "${@:2}"; do
		calls=$(callgrind_calls "$1" "$name")
		((calls > 0)) || fail "callgrind saw no call of $name"
		assert_calls "$name" "$calls"
	done
}

# observe LABEL COMMAND...: keeps all that it shows in the directory LABEL.
observe() {
	local status=0
	mkdir "$1"
	"${@:2}" </dev/null >"$1/stdout" 2>"$1/stderr" || status=$?
	echo "$status" >"$1/status"
}

# profile_everything COMMAND...: whatever its working directory, it writes ./trace.bin.
profile_everything() {
	profile TSCPROF_SYMBOLS='*' TSCPROF_OUTPUT="$PWD/trace.bin" "$@"
}

assert_trace_is_sound() {
	assert_equal "$(report '[.functions[].timed] | add > 0')" true
	refute_contains "$(report .warnings)" damaged
}

# assert_as_native COMMAND...: it succeeds, and shows the same with everything wrapped.
assert_as_native() {
	observe native bounded env "$@"
	[[ $(<native/status) == 0 && -s native/stdout ]] ||
		fail "the native run ended with $(<native/status)" "$(cat native/std*)"
	observe profiled profile_everything "$@"
	diff -r native profiled
	assert_trace_is_sound
}
