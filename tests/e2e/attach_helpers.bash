# shellcheck shell=bash
# For the tests of `tscprof -p`. A subject reads orders from its standard input and ends with it.

# A test may set this to a command that runs tscprof as another user.
as=()

require_attaching() {
	[[ $(uname -m) == x86_64 ]] || skip 'for x86-64 only'
	may_trace_siblings || skip 'Yama forbids attaching here'
}

setup() {
	enter_scratch
	require_attaching
}

# kill_jobs SIGNAL: only those that still run, since the pid of any other may be a stranger's by now.
kill_jobs() {
	local job
	for job in $(jobs -rp); do
		kill "-$1" "$job" || true
	done
	wait
} 2>/dev/null

teardown() {
	kill_jobs KILL
}

# start_subject COMMAND...: sets $subject, once it has printed "ready" to ./subject.out.
start_subject() {
	rm -f orders subject.out
	mkfifo orders
	"$@" <orders >subject.out 2>&1 3>&- &
	subject=$!
	exec 8>orders
	eventually grep -qs ready subject.out
}

has_answered() {
	(($(grep -c '^done' subject.out) > $1)) || ! kill -0 "$subject"
}

# order WORD...: returns when the subject has carried it out.
order() {
	local answers
	answers=$(grep -c '^done' subject.out) || true
	echo "$*" >&8
	eventually has_answered "$answers"
}

has_ended() {
	! kill -0 "$1" 2>/dev/null
}

# The subject must end well, having said "ok" last.
finish_subject() {
	exec 8>&-
	eventually has_ended "$subject"
	wait "$subject" || fail "the subject ended with $?: $(<subject.out)" || return
	assert_equal "$(tail -n 1 subject.out)" ok
}

is_recording() {
	grep -qs 'attached to' tscprof.err || has_ended "$recorder"
}

# attach FLAG...: sets $recorder, once the recording has begun. The subject is named unless -p is.
attach() {
	rm -f tscprof.err
	[[ " $* " == *' -p '* ]] || set -- -p "$subject" "$@"
	"${as[@]}" tscprof "$@" 2>tscprof.err 3>&- 8>&- &
	recorder=$!
	eventually is_recording
	assert_contains "$(<tscprof.err)" 'attached to'
}

detach() {
	kill -TERM "$recorder"
	eventually has_ended "$recorder"
	wait "$recorder" || fail "tscprof ended with $?: $(<tscprof.err)" || return
	refute_contains "$(<tscprof.err)" 'tscprof: cannot'
}

# assert_left_alone [PID]: it maps no trace, and nobody traces it.
assert_left_alone() {
	refute_contains "$(<"/proc/${1:-$subject}/maps")" trace.bin
	assert_equal "$(grep -h TracerPid "/proc/${1:-$subject}"/task/*/status 2>/dev/null | sort -u)" $'TracerPid:\t0'
}

# The process's address space, in kilobytes.
size_of() {
	awk '/^VmSize/ { print $2 }' "/proc/$1/status"
}
