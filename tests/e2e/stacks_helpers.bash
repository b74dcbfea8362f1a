# shellcheck shell=bash
# For the tests of stacks, on either CPU.

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_library stacks/summit
	build_program stacks/climber -lsummit
	compile libfirst.so stacks/plugin -fPIC -shared -lsummit -DINNER=first -DROOM=16
	compile libsecond.so stacks/plugin -fPIC -shared -lsummit -DINNER=second -DROOM=80
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{climber,lib*.so} .
}

# climb [VARIABLE=VALUE...] -- SCENE...
climb() {
	local variables=()
	while [[ $1 != -- ]]; do
		variables+=("$1")
		shift
	done
	profile "${variables[@]}" ./climber "${@:2}"
}

# Prints a line for each stack of summit(), with its calls. It leaves out libc's frames.
stacks() {
	report '[.functions[] | {calls, text: ([.stack[] | select(test("^_|raise|pthread_kill|clone|start_thread|thread_start|libc.so") | not)] | join(" "))}] |
		group_by(.text)[] | "\(.[0].text)=\(map(.calls) | add)"' --by=stack -e summit
}

# assert_stacks LINE...
assert_stacks() {
	assert_equal "$(stacks)" "$(printf '%s\n' "$@")"
}

# assert_wanders CALLS SEED: the program prints the stacks that it should have.
assert_wanders() {
	climb TSCPROF_STACKS=summit -- wander "$@" | sort | uniq -c | awk '{ print $2, $1 }' | sort >expected
	tscreport export -q --format=folded --weight=calls | sed 's/^_start;.*;main;/main;/; s/;wander[^;]*//g' | sort >actual
	(($(wc -l <expected) > $1 / 10))
	diff expected actual | head -n 6 | cut -c -400 | (! grep .)
}

# assert_survives_damage CALLS SEED: on each of two stacks.
assert_survives_damage() {
	climb TSCPROF_STACKS=summit TSCPROF_SYMBOLS=nap -- damage "$@"
	assert_calls summit $((2 * $1 + 1))
	assert_equal "$(report '[.functions[] | select(.stack[-1] == "(callers cut)").calls] | add > 100' --by=stack)" true
	assert_contains "$(report .warnings --by=stack)" 'some stacks end in (callers cut)'
	assert_contains "$(stacks)" 'allocate often main=1'
}

# calls_found PATTERN: the calls of the stacks in ./found that match.
calls_found() {
	awk -F= -v pattern="$1" '$1 ~ pattern { sum += $2 } END { print sum + 0 }' found
}

# assert_weathers_storm SIGNALS
# A handler's call that comes between a stack's note and its entry leaves that entry without one.
assert_weathers_storm() {
	local often seldom handled cut
	climb TSCPROF_STACKS=summit TSCPROF_ARGS=summit:arg1 -- storm "$1" >counts
	read -r often seldom handled <counts
	stacks >found
	cut=$(calls_found '^allocate .callers cut.$')
	assert_equal "$(calls_found '^handler .signal. .*storm main$')" "$handled"
	assert_equal "$(calls_found '^allocate (inlined seldom|often) plain storm main$')" $((often + seldom - cut))
	(($(calls_found '^allocate inlined') <= seldom && $(calls_found '^allocate often') <= often && cut < handled))
}
