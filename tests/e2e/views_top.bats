#!/usr/bin/env bats
# tscreport top, with pause and resume, on a program that waits for orders.

load helpers
load views

# start_daemon [VARIABLE=VALUE...]
start_daemon() {
	mkfifo orders answers
	drive "$@" <orders >answers 3>&- &
	daemon=$!
	exec 7>orders 8<answers
	order leaf=0
}

order() {
	echo "$1" >&7
	read -r -t "$TIMEOUT_SECONDS" -u 8
}

stop_daemon() {
	exec 7>&-
	wait "$daemon"
}

# start_top ARGUMENT...: returns once it has printed an interval.
start_top() {
	bounded tscreport top --interval=20ms "$@" >top.out 3>&- 7>&- &
	top=$!
	eventually test -s top.out
}

terminal() {
	tmux -S tmux.sock -f /dev/null -u "$@" 3>&- 7>&-
}

screen_has() {
	terminal capture-pane -p | grep -qE "$1"
}

teardown() {
	exec 7>&-
	[[ -S tmux.sock ]] || return 0
	# Bats shows this output only if the test has failed.
	terminal capture-pane -p || true
	terminal kill-server || true
}

@test "the intervals hold just the calls made since top began, and none that were paused" {
	start_daemon
	order leaf=50000
	start_top --format=json
	order leaf=30000
	tscprof pause
	order leaf=777
	eventually grep -q '"paused": true' top.out
	tscprof resume
	order outer=4
	stop_daemon
	wait "$top"
	assert_equal "$(jq -sc '[.[].functions[]] | group_by(.name) | map([.[0].name, (map(.calls) | add)])' top.out)" \
		'[["leaf",30012],["middle",4],["outer",4]]'
	assert_equal "$(jq -sc '[.[0].live, .[-1].live]' top.out)" '[true,false]'
}

@test "durations are those of the interval" {
	start_daemon
	for _ in {1..10}; do
		order rest=0
	done
	start_top --format=json --unit=ns -e nap
	order rest=30
	stop_daemon
	wait "$top"
	assert_equal "$(jq -sc '[.[].functions[] | select(.timed > 0) | [.timed, .min > 29e6, .p50 > 29e6]]' top.out)" \
		'[[1,true,true]]'
}

@test "CSV is one table over all the intervals" {
	start_daemon
	start_top --format=csv -e leaf
	order leaf=1
	eventually grep -q leaf top.out
	stop_daemon
	wait "$top"
	assert_equal "$(cut -d, -f3,5 top.out)" $'name,calls\nleaf,1'
}

@test "it stops after a given count, and at once on a run that has ended" {
	start_daemon
	order leaf=3
	assert_equal "$(report .live top --count=2 --interval=1ms)" $'true\ntrue'
	stop_daemon
	assert_equal "$(field leaf calls top --interval=1000)" 3
}

@test "counted events are left out" {
	drive TSCPROF_COUNTERS=page-faults,minor-faults,major-faults,cs,task-clock leaf=3 </dev/null
	run -0 bounded tscreport top --format=csv
	assert_contains "$output" leaf
	refute_contains "${lines[0]}" faults
}

@test "on a terminal it redraws, shows a pause, and gives the terminal back" {
	require tmux
	start_daemon TSCPROF_PAUSED=yes
	terminal new-session -d -x 100 -y 20 \
		'stty -g >before; tscreport top -d 50ms; echo "status $?"; stty -g >after; sleep 60'
	eventually screen_has 'paused until'
	tscprof resume
	order leaf=1234
	eventually screen_has '1,234 calls'
	eventually screen_has 'the last [0-9]'
	terminal send-keys c q
	eventually screen_has 'status 0'
	eventually cmp -s before after
	assert_equal "$(terminal display-message -p '#{alternate_on} #{cursor_flag}')" '0 1'
	stop_daemon
}
