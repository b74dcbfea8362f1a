#!/usr/bin/env bats
# Nothing that happens to the trace's name during a run harms the program or loses its calls.

load faults

@test "a trace that is emptied during its run is whole afterwards, children and all" {
	profile ./actor ticks=5 'system=: >trace.bin' ticks=50000 fork=3 spawn=./actor
	assert_calls tick 50015
	assert_equal "$(warnings)" ""
	assert_files trace.bin
}

@test "so is one that is then killed" {
	for spoil in ': >trace.bin' 'cp actor trace.bin' 'truncate -s 100 trace.bin'; do
		run -137 profile ./actor ticks=5 "system=$spoil" ticks=50000 end=kill
		assert_calls tick 50005
		rm trace.bin*
	done
}

@test "a file that was written over the trace stays, and the launcher reports all the same" {
	profile TSCPROF_OUTPUT=other.bin ./actor ticks=1
	for source in actor other.bin; do
		run -0 bounded tscprof --format=csv ./actor "system=cp $source trace.bin" ticks=50000
		assert_contains "$output" tick,50000,
		cmp "$source" trace.bin
		assert_calls tick 50000 trace.bin.*.work
		rm trace.bin*
	done
}

@test "a run whose emptied trace another run took spares that one" {
	hold profile ./actor ticks=5 'system=: >trace.bin' meet=gate ticks=5
	profile ./actor ticks=1
	release
	assert_calls tick 1
	assert_calls tick 10 trace.bin.*.work
}

@test "a child that outlives its parent is as safe, and leaves one file" {
	for _ in {1..20}; do
		profile ./actor detach detach 'system=: >trace.bin' ticks=9000 | cat
		assert_calls tick 9000
		assert_files trace.bin
		rm trace.bin
	done
}

@test "the launcher leaves one file after a kill" {
	run -137 bounded tscprof -q ./actor ticks=5 'system=: >trace.bin' end=kill
	assert_calls tick 5
	assert_files trace.bin
}

@test "a killed run's trace can be copied or moved, however many runs follow" {
	for count in 1 2 3 4; do
		run -137 profile ./actor "ticks=$count" end=kill
		cp trace.bin "copy$count"
	done
	mkdir elsewhere
	mv trace.bin elsewhere
	assert_calls tick 4 elsewhere/trace.bin
	mv trace.bin.*.work copy1 elsewhere
	assert_calls tick 1 elsewhere/copy1
	assert_contains "$(warnings copy2)" "only a placeholder"
}

@test "the working file is a whole trace by itself" {
	run -137 profile ./actor ticks=5 end=kill
	mv trace.bin.*.work trace.bin
	assert_calls tick 5
	refute_contains "$(warnings)" placeholder
}

@test "a new file under the name of a killed run's trace does not lead to that run" {
	run -137 profile ./actor ticks=5 end=kill
	rm trace.bin
	# File times advance in steps of a few milliseconds.
	sleep 0.05
	: >trace.bin
	run ! tscreport
	assert_contains "$output" "the file is empty"
}

@test "children join a trace that has been renamed, and it ends as one file" {
	profile ./actor ticks=1 rename=other.bin spawn=./actor
	assert_calls tick 8 other.bin
	assert_files other.bin
}

@test "the launcher finds a trace that has been renamed, moved away or deleted" {
	mkdir elsewhere
	for step in rename=other.bin rename=elsewhere/other.bin 'system=rm trace.bin'; do
		run -0 bounded tscprof --format=csv ./actor ticks=1 "$step" ticks=2
		assert_contains "$output" tick,3,
	done
	assert_calls tick 3 other.bin
	assert_calls tick 3 elsewhere/other.bin
}

@test "pause refuses a copy of a live trace, and follows a renamed one" {
	hold profile ./actor ticks=5 meet=gate ticks=5
	cp trace.bin copy.bin
	cp trace.bin.*.work snapshot.bin
	for copy in copy.bin snapshot.bin; do
		run -2 tscprof pause "$copy"
		assert_contains "$output" "only a copy"
	done
	mv trace.bin moved.bin
	tscprof pause moved.bin
	release
	assert_calls tick 5 moved.bin
}

@test "a copy of a live trace can be read after the run" {
	profile ./actor ticks=5 'system=cp trace.bin copy.bin' ticks=5
	assert_calls tick 10 copy.bin
}

@test "a name that leaves no room for the working file's is recorded to all the same" {
	name=$(printf 'n%.0s' {1..250})
	run -0 profile TSCPROF_OUTPUT="$name" ./actor ticks=5 spawn=./actor
	assert_equal "$output" ""
	assert_calls tick 12 "./$name"
	assert_files "$name"
}

@test "an empty file that the caller holds open gets the trace" {
	: >given
	exec 7<given
	profile TSCPROF_OUTPUT=given ./actor ticks=5
	cat <&7 >read.bin
	rm given
	assert_calls tick 5 read.bin
	assert_files read.bin
}

@test "a program that is spawned beside a zombie, just before the end, is as safe" {
	compile ../hasty faults/hasty
	for _ in {1..10}; do
		profile ../hasty ./actor 'system=: >trace.bin' ticks=9000 | cat
		assert_calls tick 9000
		assert_files trace.bin
		rm trace.bin
	done
}
