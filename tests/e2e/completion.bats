#!/usr/bin/env bats
load helpers

# offers WORD...: what is offered for the last word. Words are split as bash splits them.
offers() {
	bash -c 'source "$1"; COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2)); "_$2" "$2"; echo "${COMPREPLY[*]}"' \
		- "$ROOT/tools/completion/tscprof.bash" "$@"
}

@test "flags and their choices are completed" {
	assert_equal "$(offers tscprof --sam)" --sample=
	assert_equal "$(offers tscprof --fence =)" 'full none cpuid'
	assert_equal "$(offers tscprof -e ns :: f --keep = a)" all
	assert_equal "$(offers tscprof --clock m)" monotonic
	assert_equal "$(offers tscprof compare --fail)" --fail-above=
	assert_equal "$(offers tscreport --unit = t)" ticks
}

@test "pids are completed, also in a list" {
	assert_contains " $(offers tscprof -p $$) " " $$ "
	assert_contains " $(offers tscprof --pid = 1,$$) " " 1,$$ "
}

@test "commands and programs are completed" {
	assert_contains "$(offers tscprof resu)" resume
	assert_contains "$(offers tscprof --paused tscrep)" tscreport
	assert_contains "$(offers tscprof -e malloc -- tscrep)" tscreport
	assert_equal "$(offers tscreport symb)" symbols
}

@test "the program's flags are not taken for ours" {
	assert_equal "$(offers tscprof ls --sam)" ''
}
