# shellcheck shell=bash source-path=SCRIPTDIR/..
# What `tscprof -p` costs a running process: as it arrives and leaves, meanwhile, and afterwards.
source "$(dirname "$0")/../library.bash"

readonly THREADS=64 NAMES=own_step,leaf,nanosleep CALLS=$((15 * 50000))

if [[ $(uname -m) != x86_64 ]]; then
	exit
fi

# start_host THREADS [VARIABLE=VALUE...]: every measurement is of a first attach.
start_host() {
	coproc HOST { exec env "${@:2}" ./host "$1"; }
	ask held >/dev/null
}

ask() {
	local answer
	echo "$1" >&"${HOST[1]}"
	read -r answer <&"${HOST[0]}"
	echo "$answer"
}

stop_host() {
	kill "$HOST_PID"
	wait || true
}

# attach FLAG...: returns when the recording has begun.
attach() {
	exec {said}< <(exec tscprof -q -p "$HOST_PID" "$@" 2>&1)
	recorder=$!
	local line
	read -r line <&"$said"
	[[ $line == *'attached to'* ]] || { echo "$line" >&2 && return 1; }
}

detach() {
	kill "$recorder"
	cat <&"$said" >&2
}

# held COMMAND...: the longest that any thread was late meanwhile.
held() {
	start_host $THREADS
	sleep 0.05
	ask held >/dev/null
	"$@"
	sleep 0.01
	ask held
	stop_host
}

visit() {
	attach -e $NAMES
	sleep 0.02
	detach
}

with_gdb() {
	gdb -q -nx -batch -p "$HOST_PID" -ex 'call (void *)dlopen("./libcallees.so", 2)' \
		-ex 'shell date +%s.%N >loaded' >/dev/null 2>&1
}

until_recording() {
	start_host $THREADS
	milliseconds attach -e $NAMES
	detach
	stop_host
}

until_gdb_has_loaded() {
	start_host $THREADS
	local start=$EPOCHREALTIME
	with_gdb
	calculate "($(<loaded) - $start) * 1000"
	stop_host
}

# call_cost WHEN FUNCTION
call_cost() {
	if [[ $1 == preloaded ]]; then
		start_host 1 LD_PRELOAD="$PRELOAD" TSCPROF_SYMBOLS="$2"
	else
		start_host 1
	fi
	[[ $1 != attached && $1 != detached ]] || attach -e "$2"
	[[ $1 != detached ]] || { ask calls >/dev/null && detach; }
	ask calls
	[[ $1 != attached ]] || detach
	stop_host
	[[ $1 == native ]] || expect_calls "$2" $CALLS
}

build_library callees
build_program host -lcallees

variant undisturbed held sleep 0.06
variant visited held visit
variant debugged held with_gdb
variant tscprof until_recording
variant gdb until_gdb_has_loaded
variant native call_cost native leaf
for function in leaf own_step; do
	for when in preloaded attached detached; do
		variant "$when-$function" call_cost $when $function
	done
done
measure 9

heading "Attaching to $THREADS threads, for three named functions"
figure 'latest wake-up, undisturbed' "${median[undisturbed]}" ms
figure 'latest wake-up, while gdb attaches and calls dlopen' "${median[debugged]}" ms
target 'latest wake-up, over an attach and a detach' "${median[visited]}" '<=' 5 ms
figure 'until gdb has called dlopen' "${median[gdb]}" ms
figure 'until the recording begins' "${median[tscprof]}" ms
target 'tscprof / gdb' "${median[tscprof]} / ${median[gdb]}" '<=' 0.25
for function in leaf own_step; do
	echo
	figure "$function, preloaded" "${least[preloaded-$function]}" ns
	target '  attached / preloaded' "${least[attached-$function]} / ${least[preloaded-$function]}" '<=' 1.05
	target '  detached / native' "${least[detached-$function]} / ${least[native]}" '<=' 1.05
done
