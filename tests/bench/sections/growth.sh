# shellcheck shell=bash source-path=SCRIPTDIR/..
# How the trace and the resident set grow, and the longest that the profiler holds a thread.
source "$(dirname "$0")/../library.bash"

readonly STEPS='TSCPROF_SYMBOLS=step*@growing'
readonly FAULTS=$ROOT/tests/e2e/programs/faults

# profiled_kib [VARIABLE=VALUE...] PROGRAM...: its largest resident size. It writes ./trace.bin.
profiled_kib() {
	rm -f trace.bin*
	peak_kib LD_PRELOAD="$PRELOAD" "$@"
}

# After a chroot, trace.bin stays a placeholder, and the working file ends in a hole.
trace_kib() {
	du --total --block-size=1K trace.bin* | tail -n 1 | cut -f 1
}

build_program growing

heading 'Calls that nearly all have a path of their own, all timed'
for calls in 1000000 10000000; do
	resident=$(profiled_kib "$STEPS" TSCPROF_SAMPLE=1 ./growing paths "$calls")
	target "$calls calls: resident set" "$resident / 1024" '<=' 192 MiB
	target "$calls calls: trace" "$(trace_kib) / 1024" '<=' 64 MiB
done

heading '8,000 threads at once, with 10 calls each'
native=$(peak_kib ./growing threads 8000)
resident=$(profiled_kib "$STEPS" ./growing threads 8000)
expect_calls step10 80000
target 'resident set added by a thread' "($resident - $native) / 8000" '<=' 32 KiB
target 'trace for a thread' "$(trace_kib) / 8000" '<=' 32 KiB

# An interrupt is billed to whichever thread it meets, so the least of several runs counts.
heading "The longest pause, in a thread's CPU time"
for load in 'paths 10000000' 'depth 1000000' 'coroutines 50000' 'threads 8000' 'successors 1000000'; do
	read -ra words <<<"$load"
	variant timed profile "$STEPS" TSCPROF_SAMPLE=1 ./growing "${words[@]}"
	variant skipping profile "$STEPS" TSCPROF_SAMPLE=8 ./growing "${words[@]}"
	variant default profile "$STEPS" ./growing "${words[@]}"
	measure 3
	target "$load, all timed" "${least[timed]}" '<=' 1 ms
	target "$load, one in 8 timed" "${least[skipping]}" '<=' 1 ms
	target "$load, by default" "${least[default]}" '<=' 1 ms
done

heading 'Short threads and processes, one after another'
"${COMPILER[@]}" -O2 -fPIC -shared -fsemantic-interposition -o libticks.so "$FAULTS/ticks.c"
"${COMPILER[@]}" -O2 -D_GNU_SOURCE -pthread -o churn "$FAULTS/churn.c" -L. -lticks -Wl,-rpath,\$ORIGIN
for kind in threads forks killed failed-execs chroot namespaces; do
	[[ $EUID == 0 || $kind != @(chroot|namespaces) ]] || continue
	for tasks in 10000 100000; do
		rm -f trace.bin*
		profile TSCPROF_SYMBOLS=tick,nest,during ./churn "$kind" "$tasks" >/dev/null
		expect_calls tick $((10 * tasks))
		kib[tasks]=$(trace_kib)
	done
	target "100,000 $kind: trace" "${kib[100000]} / 1024" '<=' 16 MiB
	target "100,000 $kind: over 10,000" "${kib[100000]} / ${kib[10000]}" '<=' 1.5
done
