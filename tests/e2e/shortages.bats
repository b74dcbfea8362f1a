#!/usr/bin/env bats
# Whatever the trace lacks, the program is unharmed and the report accounts for every call.

load faults

WORK=(ticks=9000 nest=300 static-thread=9000 fork=9000)
WORK_CALLS=27600

# shellcheck disable=SC2154 # `run` sets it
assert_one_line() {
	assert_equal "${#lines[@]}" 1
	assert_contains "$output" "$1"
}

# tampered STRACE-OPTION... -- STEP...
tampered() {
	local options=()
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	bounded strace -f -qq -o "$BATS_TEST_TMPDIR/calls" -E LD_PRELOAD="$PRELOAD" "${options[@]}" \
		./actor "${@:2}"
}

# The working file's name holds the pid, which -D lets the actor keep. The pipe waits for strace.
unmappable() {
	# shellcheck disable=SC2016 # for the inner shell
	bounded bash -c 'exec strace -D -f -qq -o /dev/null -P "$PWD/trace.bin.$$.work" \
		-e inject=mmap:error=ENODEV -E LD_PRELOAD="$0" ./actor "$@"' "$PRELOAD" "$@" | cat
	return "${PIPESTATUS[0]}"
}

# limited PRLIMIT-OPTION STEP...
limited() {
	bounded prlimit "$1" env LD_PRELOAD="$PRELOAD" ./actor "${@:2}" 3>&-
}

# on_small_disk KIB COMMAND...: the trace, if there is one, is then copied here.
on_small_disk() {
	# shellcheck disable=SC2016 # for the inner shell
	bounded unshare --map-root-user --mount bash -ec 'mount -t tmpfs -o "size=$1" none disk
		"${@:2}"; [[ ! -e disk/trace.bin ]] || cp disk/trace.bin .' - "$@"
}

require_mounts() {
	mkdir disk
	on_small_disk 4k true 2>/dev/null || skip "mounting is not permitted"
}

# After a failure, a run says one line at most, and either has a full account or says why not.
check_outcome() {
	local trace
	assert_equal "$1: status $status" "$1: status 0"
	((${#lines[@]} <= 1)) || fail "$1: $output"
	trace=$(find . "$TMPDIR" -name '*.bin')
	if [[ $output == *"not recording" ]]; then
		assert_equal "$1: $trace" "$1: "
	elif [[ $(warnings "$trace") != *"unrecorded"* && $(warnings "$trace") != *"wrapped"* ]]; then
		assert_accounted "$WORK_CALLS" "$trace" || fail "$1"
	fi
	rm -f "$trace"
}

# walk SYSTEM-CALL ERROR: fails each of the profiler's uses of it, alone and with all later ones.
walk() {
	local first last
	require_strace
	tampered -e "trace=$1,uname" -- "${WORK[@]}"
	rm trace.bin
	# The loader has finished before the profiler asks for the host's name.
	first=$(awk '/ uname\(/ { print NR; exit }' "$BATS_TEST_TMPDIR/calls")
	last=$(awk '!pid { pid = $1 } $1 == pid && !/ uname\(|---/' "$BATS_TEST_TMPDIR/calls" | wc -l)
	((first <= last))
	for when in $(seq "$first" "$last") $(seq -f %g+ "$first" "$last"); do
		run tampered -e "inject=$1:error=$2:when=$when" -- "${WORK[@]}"
		check_outcome "$1 $when"
	done
}

@test "a missing directory costs one line, and the trace goes to a temporary one" {
	run -0 profile TSCPROF_OUTPUT=absent/trace.bin ./actor ticks=5 spawn=./actor
	assert_one_line "no such file or directory; recording to '$TMPDIR/tscprof."
	assert_calls tick 12 "$TMPDIR"/tscprof.*.bin
}

@test "so does a read-only directory" {
	require_mounts
	run -0 on_small_disk 64k,ro env LD_PRELOAD="$PRELOAD" TSCPROF_OUTPUT=disk/trace.bin \
		./actor ticks=5
	assert_one_line "read-only file system; recording to"
	assert_calls tick 5 "$TMPDIR"/tscprof.*.bin
}

@test "a disk may fill up at any allocation" {
	require_mounts
	for kib in $(seq 4 4 48) $(seq 64 32 800); do
		run on_small_disk "${kib}k" env LD_PRELOAD="$PRELOAD" TSCPROF_OUTPUT=disk/trace.bin \
			./actor "${WORK[@]}"
		((kib != 96)) || assert_contains "$(warnings)" "No space left on device"
		check_outcome "$kib KiB"
	done
}

@test "a full btrfs lets the run rewrite its pages" {
	require mkfs.btrfs
	can_mount_btrfs disk || skip "btrfs cannot be mounted here"
	kernel_is_at_least 6.16 || skip "this btrfs may need space to rewrite any mapped page"
	# shellcheck disable=SC2016 # for the inner shell
	local fill='sync -f disk; for size in 8M 1M 64k 4k; do
		while fallocate -l $size disk/$((count += 1)); do :; done; sync -f disk; done'
	on_btrfs disk env LD_PRELOAD="$PRELOAD" TSCPROF_OUTPUT=disk/trace.bin \
		./actor ticks=100000 "system=exec env -i sh -c '$fill'" ticks=100000
}

@test "RLIMIT_FSIZE may be low from the start" {
	for kib in 0 8 16 20 24 32 64 96 128 256 512; do
		run limited --fsize=$((kib * 1024)) "${WORK[@]}"
		((kib != 8)) || assert_one_line "file too large; not recording"
		check_outcome "$kib KiB"
	done
}

@test "RLIMIT_AS may be low from the start" {
	local kib=8192 said=
	# Below some limit the loader cannot map the library, and says so itself.
	until [[ $said == tscprof:* ]] || ((kib > 200000)); do
		kib=$((kib + 512))
		said=$(limited --as=$((kib * 1024)) 2>&1) || true
	done
	assert_contains "$said" "not recording"
	for step in {0..40}; do
		run limited --as=$(((kib + step * 96) * 1024)) ticks=9000 nest=300 fork=18000
		check_outcome "step $step"
	done
}

@test "a small RLIMIT_DATA is enough to record everything" {
	limited --data=$((4 << 20)) ticks=9000 nest=300 fork=9000 spawn=./actor
	assert_equal "$(report '[.functions[].timed] | add')" 18607
}

@test "a growing trace stays in one mapping, of about its own size" {
	# shellcheck disable=SC2016 # for the inner shell
	profile TSCPROF_KEEP=all ./actor ticks=4000000 'system=grep /trace.bin /proc/$PPID/maps >maps'
	assert_equal "$(wc -l <maps)" 1
	IFS='- ' read -r start end _ <maps
	(($(stat -c %s trace.bin) > 8 << 20))
	((0x$end - 0x$start < $(stat -c %s trace.bin) + (2 << 20)))
}

@test "a trace that outgrows its share of RLIMIT_AS leaves the program the rest" {
	TSCPROF_KEEP=all limited --as=$((128 << 20)) ticks=20000000 allocate=$((48 << 20))
	assert_accounted 20000000
	assert_contains "$(warnings)" "Cannot allocate memory"
}

@test "the last of RLIMIT_AS is left to the program" {
	TSCPROF_KEEP=all limited --as=$((512 << 20)) allocate=$((400 << 20)) ticks=20000000 \
		allocate=$((40 << 20))
	assert_accounted 20000000
}

@test "after mlockall(MCL_FUTURE), none of our memory is locked" {
	# shellcheck disable=SC2016 # for the inner shell
	profile ./actor lock-future nest=3000 static-thread=9000 ticks=9000 \
		'system=grep VmLck /proc/$PPID/status >locked'
	# libc locks a stack for the shell, and a little heap.
	(($(tr -dc 0-9 <locked) < 256))
}

@test "the one descriptor that the loader needs is enough" {
	for count in 1 2 3; do
		run -0 limited --nofile=4 "ticks=$count" spawn=./actor
		assert_equal "$output" ""
	done
	assert_calls tick 10
	assert_calls tick 9 trace.bin.old
}

@test "any mapping may fail" {
	walk mmap ENOMEM
}

@test "paging in may fail" {
	walk madvise EFAULT
}

@test "any opening of a file may fail" {
	walk openat EMFILE
}

@test "any resizing may fail" {
	walk ftruncate EIO
}

@test "a kernel that cannot page in on request records everything" {
	require_strace
	tampered -e inject=madvise:error=EINVAL -- "${WORK[@]}"
	assert_equal "$(report '[.functions[].timed] | add')" "$WORK_CALLS"
}

@test "a file system without shared mappings gets the whole trace, and no litter" {
	require_strace
	run -0 unmappable "${WORK[@]}" spawn=./actor vfork=./actor
	assert_equal "$output" ""
	assert_equal "$(report '[.functions[].timed] | add')" $((WORK_CALLS + 14))
	assert_equal "$(warnings)" ""
	assert_files trace.bin
	assert_equal "$(stat -c %a trace.bin)" 600
}

@test "there, a daemon delivers the trace" {
	require_strace
	unmappable ticks=1 daemon daemon ticks=50000 "exec=$PWD/actor"
	assert_calls tick 50008
	assert_files trace.bin
}

@test "there, a live run can be read and paused, and is left alone" {
	require_strace
	hold unmappable ticks=5 meet=gate ticks=5
	assert_calls tick 5
	assert_calls tick 5 "$TMPDIR"/*.work
	run -0 profile ./actor
	tscprof pause
	release
	assert_one_line "is still being written"
	assert_calls tick 5
}

@test "there, a killed run can be read" {
	require_strace
	run -137 unmappable ticks=50000 end=kill
	assert_calls tick 50000
	unmappable ticks=1
	assert_calls tick 50000 trace.bin.old
}
