#!/usr/bin/env bats
# --by=process shows the title that a process gave itself.

load faults

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_program faults/titled
}

setup() {
	enter_scratch
	mkdir bin
	cp "$BATS_FILE_TMPDIR/titled" bin
	export TSCPROF_SYMBOLS=getppid
}

titles() {
	report '[.functions[].command] | sort | join("|")' --by=process
}

@test "each process has its last title, and the run keeps its command" {
	profile bin/titled title=starting call title=master fork call 'title=worker: idle   '
	assert_equal "$(titles)" 'master|worker: idle'
	assert_contains "$(report '.runs[0].command')" 'bin/titled title=starting'
	assert_contains "$(field getppid started_as --by=process)" 'bin/titled title=starting'
	assert_contains "$(tscreport export --format=chrome)" 'worker: idle'
}

@test "a killed process keeps its title, and a child inherits its parent's" {
	profile bin/titled call title=master fork call fork title=worker call kill
	assert_equal "$(titles)" 'master|master|worker'
}

@test "a live process has the title that it took just before it fell asleep" {
	hold profile bin/titled call title=asleep meet=gate
	run -0 titles
	release
	assert_equal "$output" asleep
}

@test "the main thread's name is a title, unless there is a better one" {
	run -137 profile bin/titled call name=named thread=other kill
	assert_equal "$(titles)" named
	profile bin/titled title=written name=named call
	assert_equal "$(titles)" written
}

@test "a long title is cut, and stays text" {
	profile bin/titled call "title=$(printf '\e[2J%0100d' 0)"
	assert_equal "$(titles)" "$(printf '\e[2J%059d' 0)"
	refute_contains "$(tscreport --by=process)" $'\e'
}

@test "dirname, and a start through the loader, give no title" {
	profile bin/titled dirname call
	assert_equal "$(titles)" 'bin/titled dirname call'
	hold profile "$(ldd bin/titled | awk '$1 ~ /^\/.*ld-/ { print $1 }')" bin/titled call meet=gate
	run -0 titles
	release
	assert_equal "$output" 'bin/titled call meet=gate'
}
