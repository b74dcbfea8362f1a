#!/usr/bin/env bats
# `tscprof -p`: what it records, what it leaves behind, and what it refuses.
# The helpers set $subject and $recorder, and a quoted $ or ` is meant for another reader.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load helpers
load attach_helpers

NAMES=getppid,own_tick

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	[[ $(uname -m) == x86_64 ]] || return 0
	build_library attach/plugin -Wl,-z,lazy
	build_program attach/obedient -std=gnu++17 -Wl,-z,now
	build_program attach/sleeper
}

obedient() {
	cp "$BATS_FILE_TMPDIR"/{obedient,libplugin.so} .
	start_subject "$@" ./obedient
}

said() {
	awk -v word="$1" '$1 == word { value = $2 } END { print value }' subject.out
}

assert_rounds() {
	assert_calls getppid "$1"
	assert_calls own_tick "$1"
	assert_calls round "$1"
}

# refused TEXT [FLAG...]: nothing changes, not even an earlier trace.
refused() {
	echo earlier >trace.bin
	run -2 bounded tscprof -p "$subject" --duration=1ms "${@:2}"
	assert_contains "$output" "$1"
	assert_equal "$(cat trace.bin*)" earlier
	rm trace.bin
}

has_library() {
	grep -q libtscprof.so "/proc/$subject/maps"
}

@test "imports, own functions and regions are counted exactly between attach and detach" {
	obedient
	order call 50
	attach -e $NAMES
	order call 1000
	order thread 200
	detach
	order call 70
	assert_rounds 1200
	assert_equal "$(field own_tick timed)" 1200
	assert_contains "$(report '.warnings | length, .[]')" $'1\nthe program uses dlsym'
	assert_contains "$(<tscprof.err)" ' detached '
	assert_equal "$(echo trace.bin*)" trace.bin
	assert_left_alone
	finish_subject
}

@test "slots and code are as they were, and the process has no new thread or descriptor" {
	obedient
	order hash
	local before
	before="$(said hash) $(ls "/proc/$subject/fd" "/proc/$subject/task") $(grep '^Sig[BIC]' "/proc/$subject/status")"
	attach --all
	order hash
	[[ $before != "$(said hash)"* ]]
	detach
	order hash
	assert_equal "$(said hash) $(ls "/proc/$subject/fd" "/proc/$subject/task") $(grep '^Sig[BIC]' "/proc/$subject/status")" "$before"
	finish_subject
}

@test "each attach has settings of its own" {
	obedient
	attach -e $NAMES
	order call 10
	detach
	attach --args=own_tick:value --keep=all
	order call 3
	detach
	assert_equal "$(report .warnings)" '[]'
	assert_calls getppid 0
	assert_equal "$(field own_tick arg --by=arg | sort | xargs)" '0 1 2'
	attach --all --sample=8
	order call 100000
	detach
	assert_rounds 100000
	(($(field own_tick timed) < 50000))
	attach
	order call 5
	detach
	assert_calls getppid 5
	assert_calls own_tick 0
	finish_subject
}

@test "attach after attach takes no more memory, and no more sites" {
	local sizes=()
	obedient
	order block
	for _ in {1..12}; do
		attach -q --all
		order call 10
		order fork 5
		detach
		assert_rounds 15
		sizes+=("$(size_of "$subject") $(wc -l <"/proc/$subject/maps") $(retired_sites)")
	done
	assert_equal "${sizes[11]}" "${sizes[3]}"
	order unblock
	finish_subject
}

# From the library's own count in the subject.
retired_sites() {
	local base offset
	base=$(awk -F- '/libtscprof.so/ { print $1; exit }' "/proc/$subject/maps")
	offset=$(nm "$PRELOAD" | awk '$3 == "retired_count" { print $1 }')
	dd if="/proc/$subject/mem" iflag=skip_bytes skip=$((0x$base + 0x$offset)) bs=4 count=1 2>/dev/null | od -An -tu4
}

@test "the recording ends with the duration, with Ctrl-C, or with the process" {
	obedient
	run -0 bounded tscprof -p "$subject" --duration=50ms
	assert_contains "$output" detached
	attach -e $NAMES
	order call 3
	kill -INT "$recorder"
	wait "$recorder"
	assert_rounds 3
	attach -e $NAMES
	order call 4
	finish_subject
	eventually has_ended "$recorder"
	wait "$recorder"
	assert_contains "$(<tscprof.err)" 'exit 0'
	assert_rounds 4
}

@test "a hangup ends the recording, except under nohup" {
	obedient
	local as=(env --default-signal=HUP)
	attach -q
	kill -HUP "$recorder"
	eventually has_ended "$recorder"
	wait "$recorder"
	as=(env --ignore-signal=HUP)
	attach -q -e $NAMES
	kill -HUP "$recorder"
	sleep 0.3
	order call 3
	detach
	assert_rounds 3
}

@test "views, pause and resume work meanwhile" {
	obedient
	attach -e $NAMES --paused
	order call 1
	tscprof resume
	order call 20
	assert_rounds 20
	assert_contains "$(report .warnings)" 'still running'
	tscprof pause
	order call 300
	detach
	assert_rounds 20
}

@test "instructions are sampled too, and the advice is to attach again" {
	samples_cpu_clock || skip 'this kernel allows no sampling'
	obedient
	order spin
	run -0 bounded tscprof -p "$subject" --annotate -e getppid --duration=1s
	assert_equal "$(report '.functions[0].name' hot)" own_spin
	assert_contains "$output" "tscprof -e own_spin -p $subject"
}

@test "several processes, their children and later forks go into one trace" {
	obedient
	order start-child
	local child
	child=$(said child)
	sleep 1000 3>&- 8>&- &
	local other=$!
	attach -p "$subject,$other" -e $NAMES
	assert_contains "$(<tscprof.err)" '3 processes'
	order child 100
	order fork 20
	order start-child 1
	order child 3
	detach
	assert_rounds 123
	assert_left_alone "$child"
	assert_left_alone "$(said child)"
	assert_left_alone "$other"
	kill "$other"
	order child 5
	finish_subject
}

@test "one of several processes may end before its turn" {
	obedient
	true &
	local gone=$!
	wait "$gone"
	attach -p "$gone,$subject" -e $NAMES
	assert_contains "$(<tscprof.err)" "cannot attach to $gone: there is no such process"
	order call 3
	finish_subject
	wait "$recorder"
	assert_rounds 3
	run -2 tscprof -p "$gone,$subject"
}

@test "a process that has only just been started is recorded in the program that it comes to" {
	cp "$BATS_FILE_TMPDIR/obedient" .
	mkfifo orders
	for _ in {1..10}; do
		exec 8<>orders
		env env env env env env env env env env ./obedient <orders >subject.out 3>&- 8>&- &
		subject=$!
		attach -q -e $NAMES
		order call 3
		detach
		assert_rounds 3
		finish_subject
	done
}

@test "a loader that has not come to libc yet is waited for" {
	cp "$BATS_FILE_TMPDIR/obedient" .
	mkfifo orders slow.so
	exec 8<>orders
	LD_PRELOAD=./slow.so ./obedient <orders >subject.out 2>/dev/null 3>&- 8>&- &
	subject=$!
	eventually grep -q 'obedient) S' "/proc/$subject/stat"
	(sleep 0.3 && : >slow.so) 3>&- 8>&- &
	attach -q -e $NAMES
	order call 3
	detach
	assert_rounds 3
	finish_subject
}

@test "a process that executes a program while its threads are being stopped runs on" {
	build_program attach/restless
	sleep 1000 3>&- 8>&- &
	local other=$!
	# On a busy machine it may miss its moment.
	for _ in {1..3}; do
		start_subject ./restless
		attach -q -p "$other,$subject" -e own_rest
		finish_subject
		kill "$recorder"
		wait "$recorder"
	done
}

@test "a thread that forks just as it is stopped is let go, so that its child's end wakes no other" {
	build_program attach/forker
	build_library attach/untimely
	start_subject ./forker
	local thread
	for thread in "/proc/$subject/task"/*; do
		eventually grep -q '^State:.S' "$thread/status"
	done
	run bounded env LD_PRELOAD=./libuntimely.so tscprof -q -p "$subject" --no-children --duration=1ms
	assert_contains "$output" 'the child has ended'
	finish_subject
	assert_equal "$status" 0
}

@test "a stranger who gets the pid of a recorded process is not touched" {
	require_root
	can_contain "$BATS_TEST_TMPDIR/overlay" || skip 'containers cannot be made here'
	bounded unshare --pid --fork --kill-child --mount-proc bash -ec '
		asleep() { until grep -qs "sleep) S" /proc/$1/stat; do sleep 0.01; done; }
		sleep 1000 & first=$!
		sleep 1000 & second=$!
		asleep $first; asleep $second
		tscprof -q -p $first,$second 2>tscprof.err & recorder=$!
		until grep -qs "attached to 2" tscprof.err; do sleep 0.01; done
		kill $first; wait $first || true
		echo $((first - 1)) >/proc/sys/kernel/ns_last_pid
		sleep 1000 &
		(($! == first)); asleep $first
		before=$(grep ^voluntary_ctxt /proc/$first/status)
		kill $recorder; wait $recorder
		[[ $(grep ^voluntary_ctxt /proc/$first/status) == "$before" ]]'
}

@test "another run leaves the trace alone, however long the attach has lasted" {
	obedient
	attach -e $NAMES
	touch -d '1 hour ago' trace.bin
	run -0 tscprof -q true
	assert_contains "$output" 'is still being written'
	order call 3
	detach
	assert_rounds 3
}

@test "names are found in a program that was replaced on disk" {
	obedient
	rm obedient
	cp "$BATS_FILE_TMPDIR/sleeper" obedient
	attach -e 'own_tick@obedient.cpp'
	order call 3
	detach
	assert_calls own_tick 3
	assert_contains "$(field own_tick site --by=site)" obedient.cpp:
}

@test "forks that are merged into a summary keep their counts, also at a second attach" {
	obedient
	for _ in 1 2; do
		attach -q -e $NAMES
		order call 1
		order forks 3000
		detach
		assert_rounds 6001
		(($(report '[.functions[] | select(.name == "round")] | length' --by=process --top=9999) < 3000))
	done
}

@test "--no-children leaves out those that are there, and a new program is reported" {
	obedient
	order start-child
	attach -e $NAMES --no-children
	order child 100
	order fork 20
	order system
	detach
	assert_rounds 20
	assert_contains "$(report .warnings)" 'started after the attach'
}

@test "a child that was left out is free for another tscprof" {
	obedient
	order start-child
	local child
	child=$(said child)
	attach -q --no-children
	bounded tscprof -q -p "$child" --duration=1ms -o child.bin
	detach
	kill -STOP "$child"
	eventually grep -q '^State:.T' "/proc/$child/status"
	attach -q
	kill -CONT "$child"
	assert_contains "$(<tscprof.err)" "cannot attach to the child $child: it is stopped"
	bounded tscprof -q -p "$child" --duration=1ms -o child.bin
	finish_subject
}

@test "a program that a recorded process has executed is free for another tscprof" {
	start_subject bash -c 'echo ready; read -r; exec sleep 1000'
	sleep 1000 3>&- 8>&- &
	local other=$!
	eventually grep -q 'sleep) S' "/proc/$other/stat"
	attach -q -p "$other,$subject"
	echo >&8
	eventually grep -q 'sleep) S' "/proc/$subject/stat"
	bounded tscprof -q -p "$subject" --duration=1ms -o next.bin
	detach
}

@test "a program that a fork has executed does not keep the trace running" {
	start_subject bash -c 'echo ready; read -r; sleep 1000 & echo $! >child; echo done; read -r'
	attach -q
	order go
	eventually grep -q 'sleep) S' "/proc/$(<child)/stat"
	detach
	run -0 tscreport
	kill "$(<child)"
	refute_contains "$output" 'still running'
	assert_equal "$(echo trace.bin*)" trace.bin
}

@test "a trace that was removed meanwhile is an error" {
	obedient
	attach
	rm trace.bin*
	kill "$recorder"
	local status=0
	wait "$recorder" || status=$?
	assert_equal "$status" 2
	assert_left_alone
	finish_subject
}

@test "a process that maps another file with the trace's inode number is not counted" {
	require_root
	unshare --mount mount -t tmpfs none "$TMPDIR" || skip 'mounting is not permitted'
	mkdir ours theirs
	# Each new tmpfs numbers its files from the same start.
	bounded unshare --mount bash -ec '
		mount -t tmpfs none ours; mount -t tmpfs none theirs
		trap "kill \$(jobs -p)" EXIT
		mkdir theirs/{1..4}; touch ours/{1..4}
		for i in 1 2 3 4; do
			cp "$(command -v sleep)" theirs/$i/sleep
			theirs/$i/sleep 100 &
			until grep -qs "sleep) S" /proc/$!/stat; do sleep 0.01; done
		done
		tscprof -q -p $$ --no-children --duration=1ms -o ours/trace.bin 2>tscprof.err'
	assert_contains "$(<tscprof.err)" 'attached to 1 process;'
}

@test "a library is followed whether it was opened before or after, also through an old pointer" {
	obedient
	attach -e plugin_work,own_double,strtol
	order open
	order plugin 7
	detach
	assert_calls plugin_work 7
	assert_calls own_double 7
	order plugin 1
	attach -e plugin_work,own_double,strdup
	order plugin 9
	detach
	assert_calls plugin_work 9
	assert_calls strdup 9
	attach -e 'plugin_*'
	order open
	order plugin 2
	detach
	assert_contains "$(report .warnings)" "calls may be missed for 1 function matching 'plugin_*'"
	finish_subject
}

is_overdue() {
	[[ $(tscreport) == *overdue:* ]]
}

@test "a call that is overdue at the detach is not said to have seen its process end" {
	obedient
	attach -e own_wait
	order block 0
	order unblock
	order block 0
	eventually is_overdue
	detach
	assert_contains "$(tscreport)" 'when tscprof detached'
	assert_contains "$(tscreport open)" 'any that began before the attach'
	order unblock
	finish_subject
}

@test "a call that is open at a detach returns or throws later, even during another attach" {
	local throws
	obedient
	for throws in 0 1; do
		attach -e own_wait,own_yield,sem_wait,swapcontext
		order block $throws
		order suspend
		detach
		assert_left_alone
		attach -e $NAMES
		order call 5
		((throws)) || order unblock
		order resume
		detach
		((!throws)) || order unblock
		assert_rounds 5
		assert_calls own_wait 0
	done
	assert_equal "$(grep -c resumed subject.out)" 2
	finish_subject
}

@test "a call that an earlier attach left open makes calls and a tail call, with any settings" {
	local flag
	obedient
	for flag in --sample=1 --sample=8 '--stacks=own_tick' '--args=own_tick:arg1,own_tick:ret'; do
		attach -q -e '*' --all
		order block-before-calls 20000
		detach
		attach -q -e own_tick "$flag"
		order unblock
		detach
		assert_calls own_tick 20001
		[[ $flag == --sample=8 ]] || assert_equal "$(field own_tick timed)" 20000
		refute_contains "$(report .warnings)" 'in flight'
	done
	attach -q -e own_resume
	order block-before-calls 0
	detach
	attach -q -e own_throw
	order unblock
	detach
	assert_calls own_throw 1
	finish_subject
}

@test "stacks lead through calls that were open before the attach" {
	obedient
	attach -q -e own_resume
	order block-before-calls 5
	detach
	attach -q --stacks=own_tick -e getppid
	order unblock
	detach
	assert_contains "$(tscreport export -q --format=folded -e own_tick)" ';own_resume;'
	assert_contains "$(tscreport export -q --format=chrome | jq ".traceEvents[].args.stack")" own_resume
	finish_subject
}

@test "a thread inside the bytes that a patch takes goes on, also from under a signal handler" {
	local in_handler
	obedient
	for in_handler in 0 1; do
		order spin $in_handler
		attach -e own_spin
		order stop-spinning $in_handler
		detach
		assert_calls own_spin 1
	done
	finish_subject
}

@test "a sleeping call returns what it would have, and keeps the registers" {
	local call
	for call in epoll_wait handler mutex write recv sigwaitinfo sigsuspend timed-read registers; do
		start_subject "$BATS_FILE_TMPDIR/sleeper" $call
		eventually grep -q '^State:.S' "/proc/$subject/status"
		for _ in 1 2; do
			attach -q --all
			detach
		done
		finish_subject || fail "in $call"
	done
}

@test "the timeout of epoll_wait goes on where it was, and never ends early" {
	[[ -e /proc/self/sched ]] || skip 'this kernel does not say when a thread last ran'
	local start_us=${EPOCHREALTIME/./} cpu call
	cpu=$(awk '{ print $39 }' /proc/self/stat)
	start_subject taskset -c "$cpu" "$BATS_FILE_TMPDIR/sleeper" timeout
	sleep 0.5
	bounded tscprof -q -p "$subject" --no-children --duration=1ms
	eventually grep -q '^232 ' "/proc/$subject/syscall"
	read -r -a call <"/proc/$subject/syscall"
	((100000 - call[4] > 20 && 100000 - call[4] <= (${EPOCHREALTIME/./} - start_us) / 1000))
	finish_subject
}

@test "a thread that holds the loader's lock only delays the attach" {
	obedient
	order lock-loader
	tscprof -q -p "$subject" --duration=1ms 2>tscprof.err 3>&- 8>&- &
	recorder=$!
	sleep 0.3
	order call 1
	order unblock
	eventually has_ended "$recorder"
	wait "$recorder"
	finish_subject
}

@test "a thread that sleeps with malloc's lock is waited for, and nothing is loaded meanwhile" {
	obedient
	order lock-malloc
	tscprof -q -p "$subject" --duration=1ms 2>tscprof.err 3>&- 8>&- &
	recorder=$!
	sleep 0.3
	run ! has_library
	order unblock
	eventually has_ended "$recorder"
	wait "$recorder"
	finish_subject
}

@test "after a kill of the launcher the keeper detaches, and after a kill of both the next attach does" {
	obedient
	order hash
	local before
	before=$(said hash)
	attach -e $NAMES
	order call 6
	run ! pgrep -P "$recorder" tscprof
	kill -KILL "$recorder"
	eventually assert_left_alone
	assert_rounds 6
	attach -e $NAMES
	# shellcheck disable=SC2046 # one pid
	kill -KILL $(<"/proc/$recorder/task/$recorder/children") "$recorder"
	order call 100
	attach -e $NAMES -o next.bin
	order call 8
	detach
	assert_calls own_tick 8 next.bin
	order hash
	assert_equal "$(said hash)" "$before"
	assert_left_alone
}

@test "root attaches to another user's process in a container that cannot see our files" {
	require_root
	can_contain "$BATS_TEST_TMPDIR/overlay" || skip 'containers cannot be made here'
	mkdir -p root/{usr,proc}
	cp -P /lib /lib64 root/
	cp "$BATS_FILE_TMPDIR/obedient" root/
	chmod -R a+rX root
	start_subject unshare --mount --net --pid --fork --kill-child bash -ec '
		mount --bind -o ro /usr root/usr; mount -t proc proc root/proc
		exec chroot --userspec=65534:65534 root /obedient'
	local inner
	read -r inner _ <"/proc/$subject/task/$subject/children" || true
	attach -p "$inner" -e getppid,own_tick@obedient.cpp
	order call 100000
	order start-child 1
	order child 5
	assert_contains "$(report .warnings)" 'still running'
	detach
	assert_rounds 100005
	assert_contains "$(field own_tick site --by=site)" obedient.cpp:
	assert_equal "$(stat -c '%u %a' trace.bin)" '0 600'
	assert_contains "$(<"/proc/$inner/maps")" memfd:libtscprof.so
	refute_contains "$(<"/proc/$inner/maps")" "$PRELOAD"
	refute_contains "$(ls -l "/proc/$inner/fd")" trace.bin
	assert_left_alone "$inner"
	finish_subject
}

# Sets $as for another user, and $home to a directory with the tools, which the test removes.
enter_user_home() {
	require_root
	as=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	home=$(mktemp -d /tmp/tscprof-test.XXXXXX)
	cp "$BUILD"/{tscprof,tscreport,libtscprof.so,libtscprof-patch.so} "$home"
	chown 65534 "$home"
	cd "$home" || return
	PATH=$home:$PATH
}

users_may_attach() {
	[[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0) == 0 ]]
}

@test "a user attaches to their own process, and is told why not to root's" {
	enter_user_home
	run -2 "${as[@]}" tscprof -p $$
	assert_contains "$output" 'belongs to another user; run tscprof as root'
	obedient "${as[@]}"
	if users_may_attach; then
		attach -e $NAMES
		order call 12
		detach
		assert_rounds 12
		order filter
		run -2 "${as[@]}" tscprof -p "$subject"
		assert_contains "$output" 'seccomp filter that might kill it; run tscprof as root'
	else
		run -2 "${as[@]}" tscprof -p "$subject"
		assert_contains "$output" kernel.yama.ptrace_scope
	fi
	finish_subject
	rm -r "$home"
}

@test "a user is told if their process has become undumpable before the detach" {
	enter_user_home
	obedient "${as[@]}"
	if users_may_attach; then
		attach -q -e $NAMES
		order dumpable 0
		kill "$recorder"
		wait "$recorder"
		assert_contains "$(<tscprof.err)" "detaching from $subject: it has changed its user or made itself undumpable"
	fi
	bounded tscprof -q -p "$subject" --duration=1ms -o next.bin
	assert_left_alone
	finish_subject
	rm -r "$home"
}

@test "a seccomp filter is read: a harmless one is no obstacle, and one that kills is" {
	require_root
	obedient
	order filter 0
	attach -e $NAMES
	order call 4
	detach
	assert_rounds 4
	rm trace.bin
	order filter 1
	run -2 bounded tscprof -p "$subject"
	assert_contains "$output" 'cannot make a socket: Operation not permitted'
	order filter 2
	refused 'seccomp filter might kill it for calling socketpair'
	finish_subject
}

@test "a thread with a filter of its own opens no counters" {
	require_root
	obedient
	order block-under-filter
	attach -e $NAMES --counters=page-faults
	order call 4
	order unblock
	detach
	assert_rounds 6
	finish_subject
}

@test "a filter is checked for each system call that the library can make there" {
	# The rest make or deliver a trace, are guarded, or are only ever made by the program.
	assert_equal "$(grep -rhoP --exclude=kernel.h '\bSYS_\K[a-z]\w*' "$ROOT/preload" | sort -u |
		grep -vxFf <(grep -oP 'CALL\(\K\w+' "$ROOT/tools/attach/seccomp.c") | xargs)" \
		"arch_prctl exit_group fchmod fcntl fstatfs get_robust_list getdents64 getuid ioctl mlock mlock2 mlockall munlock munlockall perf_event_open pwrite64 renameat renameat2 rt_sigreturn rt_sigtimedwait seccomp uname unlinkat write"
}

@test "a filter that binds tscprof too is tried out" {
	build_program faults/jailed -lseccomp "$PROGRAMS/faults/ticks.c"
	bounded ./jailed forbid=acct || skip "the kernel refuses this sandbox"
	bounded ./jailed forbid=acct 'shell=sleep 30 & tscprof -q -p $! --duration=1ms; status=$?; kill $!; exit $status'
	run ! bounded ./jailed forbid=ppoll 'shell=sleep 30 & tscprof -q -p $! --duration=1ms; status=$?; kill $!; exit $status'
	assert_contains "$output" 'seccomp filter that might kill'
}

@test "a stopped, traced or recorded process is refused" {
	obedient
	kill -STOP "$subject"
	eventually grep -q '^State:.T' "/proc/$subject/status"
	refused 'it is stopped; `kill -CONT` it first'
	kill -CONT "$subject"
	strace -o /dev/null -p "$subject" 2>/dev/null 3>&- 8>&- &
	local tracer=$!
	eventually grep -q "TracerPid:.$tracer" "/proc/$subject/status"
	refused "process $tracer is tracing it"
	kill "$tracer"
	wait "$tracer" || true
	run ! has_library
	attach -o first.bin
	refused 'is being recorded already, by process'
	detach
	finish_subject
	obedient env LD_PRELOAD="$PRELOAD" TSCPROF_OUTPUT=own.bin
	refused 'was started with libtscprof.so'
	finish_subject
}

@test "a static program, a thread and a pid that is not there are refused" {
	compile still attach/sleeper -static
	start_subject ./still epoll_wait
	refused 'statically linked'
	finish_subject
	refused 'no such process'
	obedient
	order block
	local threads=("/proc/$subject/task"/*)
	[[ ${threads[0]##*/} != "$subject" ]] || threads=("${threads[1]}")
	refused "it is a thread; give its process, $subject" -p "${threads[0]##*/}"
	run ! has_library
}

@test "a process without free descriptors is refused, and runs on" {
	obedient prlimit --nofile=64
	order use-up-descriptors
	run -2 bounded tscprof -p "$subject"
	assert_contains "$output" 'Too many open files'
	assert_equal "$(echo trace.bin*)" 'trace.bin*'
	finish_subject
}

@test "a process with little room below its limits is refused, and the remedy works" {
	obedient prlimit --as=$((64 << 20)):unlimited
	refused 'MiB that it is limited to'
	local remedy=${output#*\`}
	run ! has_library
	${remedy%\`}
	attach -e $NAMES
	order call 4
	detach
	assert_rounds 4
}

@test "the remedy raises the hard limit too, where that is in the way" {
	obedient prlimit --as=$((64 << 20))
	refused 'raise that as root'
	local remedy=${output#*\`}
	# Not every root may raise a hard limit, so a new process gets the same option.
	remedy=${remedy%\`}
	assert_equal "$(prlimit "${remedy##* }" prlimit --as --noheadings --output=SOFT,HARD | xargs)" \
		"${remedy##*=} ${remedy##*=}"
	finish_subject
}

@test "a process that locks all its memory is refused unless it may lock enough" {
	require_root
	start_subject prlimit --memlock=$((8 << 20)) setpriv --bounding-set=-ipc_lock \
		"$BATS_FILE_TMPDIR/sleeper" locked
	refused --memlock=
	finish_subject
}

@test "bad flags are refused before anything is touched" {
	run -2 tscprof -p 12x
	assert_contains "$output" "'12x' is not a list of process ids"
	run -2 tscprof -p $$ true
	assert_contains "$output" "-p takes the place of a program"
	run -2 tscprof --duration=0 true
	assert_contains "$output" "--duration"
	run -2 tscprof --no-children true
	assert_contains "$output" "needs -p"
}

@test "--duration ends the recording of a launched program, which runs on" {
	obedient tscprof -q -e $NAMES --duration=1s
	order call 11
	eventually grep -q 'recording has ended' subject.out
	order call 500
	finish_subject
	assert_rounds 11
}
