#!/usr/bin/env bats
# One run leaves one trace, however many processes and threads it has.

load faults

@test "children are followed through fork, vfork, posix_spawn, system and exec" {
	profile ./actor ticks=1 fork=10 vfork=./actor spawn=./actor \
		system="cd / && exec '$PWD/actor' ticks=100" exec=./actor
	assert_calls tick 132
	assert_equal "$(report '.runs[0].processes')" 5
	refute_contains "$(warnings)" "not recorded"
	assert_files trace.bin
	assert_trimmed
}

@test "a relative LD_PRELOAD reaches a child in another directory" {
	cp "$PRELOAD" .
	run -0 bounded env LD_PRELOAD=./libtscprof.so sh -c "cd / && $PWD/actor ticks=5"
	assert_equal "$output" ""
	assert_calls tick 5
}

@test "a daemon is followed, and trims the trace" {
	# The pipe closes when the last process has gone.
	profile ./actor ticks=1 daemon daemon ticks=50000 | cat
	assert_calls tick 50001
	assert_files trace.bin
	assert_trimmed
}

@test "a parallel build of a thousand programs leaves one small trace" {
	printf 'all: %s\n%%.job:\n\t@./actor ticks=3\n' "$(seq -s ' ' -f %g.job 1000)" >Makefile
	profile make -j8
	assert_calls tick 3000
	assert_equal "$(report '.runs[0].processes')" 1001
	assert_files Makefile trace.bin
	assert_trimmed
	assert_size_below 6000
}

@test "ten thousand short threads share their rings" {
	profile ./actor threads=10000
	assert_calls tick 30000
	assert_size_below 6000
}

@test "killed children leave their calls, and not their rings" {
	profile ./actor doomed-children=1000
	assert_calls tick 5000
	assert_equal "$(field tick timed)" 5000
	assert_contains "$(warnings)" "1,000 child processes cut short"
	assert_contains "$(warnings)" "during (1,000)"
	assert_size_below 4000
}

@test "a static child is named, however it was started" {
	build_program faults/idle -static
	for way in vfork spawn exec; do
		profile ./actor "$way=./idle"
		assert_contains "$(warnings)" "1 program was not recorded"
		assert_contains "$(warnings)" ./idle
	done
	profile ./actor spawn="$PWD/idle"
	assert_contains "$(warnings)" "(statically linked): $PWD/idle; "
}

@test "a child with a cleared environment is named" {
	profile ./actor clearenv vfork=./actor spawn=./actor system=true
	assert_contains "$(warnings)" "3 programs were not recorded (started without the run's LD_PRELOAD"
	refute_contains "$(tscreport)" "none lost"
	assert_contains "$(warnings)" "./actor (2), /bin/sh"
}

@test "an environment that is passed as an argument is judged too, with one cause and its remedy" {
	for way in execve execle execveat fexecve; do
		profile ./actor bare=$way
		assert_contains "$(warnings)" "(started without the run's LD_PRELOAD or TSCPROF_RUN variables)"
		assert_contains "$(warnings)" 'have the parent pass on'
	done
	profile env LD_PRELOAD=libm.so.6 ./actor
	assert_contains "$(warnings)" "(started without the run's LD_PRELOAD"
	profile env TSCPROF_OUTPUT=other.bin ./actor
	assert_contains "$(warnings)" '(given other TSCPROF_ settings'
}

@test "a bad environment fails as it does natively" {
	profile ./actor bad-environment ticks=1
	assert_calls tick 1
	assert_equal "$(warnings)" ''
}

@test "a program that could not be started is not missed" {
	profile ./actor vfork=./absent spawn=./absent exec=./absent
	refute_contains "$(warnings)" "not recorded"
}

@test "a trace that is renamed during its run goes on growing" {
	profile TSCPROF_KEEP=all ./actor rename=other.bin ticks=3000000
	assert_calls tick 3000000 other.bin
	assert_equal "$(warnings other.bin)" ""
}

# Only binding may add a wrapper. A round that did so could take the place of the program's own.
@test "a child's first calibration makes no wrapper, since another thread may be binding" {
	require gdb
	run bounded gdb -nx -batch -ex 'set startup-with-shell off' -ex 'set breakpoint pending on' \
		-ex "set environment LD_PRELOAD $PRELOAD" -ex 'set environment LD_BIND_NOW 1' \
		-ex 'tcatch exec' -ex run -ex 'tbreak measure_round' -ex continue \
		-ex 'break wrapper_add' -ex finish --args env sleep 2
	[[ $output =~ breakpoint\ 2,.*measure_round.*Breakpoint\ 3\ at.*Value\ returned ]] || fail "$output"
}
