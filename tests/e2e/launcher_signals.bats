#!/usr/bin/env bats
# shellcheck disable=SC2016 # The quoted scripts are for the shell that is launched.
load helpers

has_state() {
	grep -qE "^State:\s[$2]" "/proc/$1/status"
}

has_gone() {
	! has_state "$1" RSDTt 2>/dev/null
}

has_witness() {
	pgrep -P "$launcher" -x signal-witness >/dev/null
}

# Starts the signal counter as a shell's job, in a group of its own. Sets $launcher and $program.
start_job() {
	require pgrep
	build_program launcher/signal_counter
	set -m
	env --default-signal tscprof ./signal_counter >said 2>reported 3>&- &
	launcher=$!
	set +m
	eventually grep -q ready said
	eventually has_witness
	program=$(pgrep -P "$launcher" -x signal_counter)
}

teardown() {
	[[ -z ${launcher-} ]] || has_gone "$launcher" || kill -KILL "$launcher"
}

assert_job_status() {
	local status=0
	eventually has_gone "$launcher"
	wait "$launcher" || status=$?
	assert_equal "$status" "$1"
}

@test "a signal to the launcher reaches the program once" {
	start_job
	kill -RTMIN "$launcher"
	kill -RTMIN+1 "$launcher"
	assert_job_status 1
}

@test "a signal to the whole group reaches the program once" {
	start_job
	kill -RTMIN -- "-$launcher"
	kill -RTMIN -- "-$launcher"
	kill -RTMIN+1 "$launcher"
	assert_job_status 2
}

@test "an interrupted program is reported, and then the launcher dies likewise" {
	start_job
	kill -INT -- "-$launcher"
	assert_job_status 130
	assert_contains "$(<reported)" sigwait
	assert_contains "$(<reported)" SIGINT
}

@test "killing the launcher leaves nothing running" {
	start_job
	local witness
	witness=$(pgrep -P "$launcher" -x signal-witness)
	kill -KILL "$launcher"
	eventually has_gone "$program"
	eventually has_gone "$witness"
}

@test "the launcher stops and continues with the program" {
	start_job
	local target
	for target in "$launcher" "-$launcher"; do
		kill -TSTP -- "$target"
		eventually has_state "$program" T
		eventually has_state "$launcher" T
		kill -CONT -- "$target"
		eventually has_state "$program" S
	done
	kill -RTMIN+1 "$launcher"
	assert_job_status 0
}

@test "stopping the program alone does not strand the launcher" {
	start_job
	kill -STOP "$program"
	eventually has_state "$program" T
	kill -CONT "$program"
	kill -RTMIN+1 "$program"
	assert_job_status 0
}

@test "a program's signal to its parent does not come back to it" {
	run -0 bounded tscprof -q sh -c 'kill -USR1 $PPID; sleep 0.1'
}

@test "a program that took the terminal can suspend itself and be brought back" {
	require script
	cat >job.sh <<-'END'
		set -m
		tscprof -q bash --norc -i -c 'suspend; read -r word </dev/tty; echo "$word" >heard'
		echo "$?" >stopped
		fg
	END
	bounded script --quiet --command 'bash job.sh' /dev/null <<<hello
	assert_equal "$(kill -l "$(<stopped)")" STOP
	assert_equal "$(<heard)" hello
}
