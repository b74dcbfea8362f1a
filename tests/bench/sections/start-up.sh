# shellcheck shell=bash source-path=SCRIPTDIR/..
# What a run costs before and after its calls: time at start-up and exit, and memory.
source "$(dirname "$0")/../library.bash"

readonly THREADS=64

build_library callees
build_program calls -lcallees

# Every variant starts through env, as the profiled ones must.
variant native milliseconds env ./calls simple 1 1
variant tscprof milliseconds profile ./calls simple 1 1
variant uftrace milliseconds env uftrace record --force --no-event ./calls simple 1 1
variant ltrace milliseconds env ltrace -c -o /dev/null ./calls simple 1 1
variant native-clang milliseconds env clang --version
variant clang milliseconds profile TSCPROF_OUTPUT=clang.bin TSCPROF_SYMBOLS='*' clang --version
measure 41
expect_calls leaf 1

heading 'Time added to start-up and exit'
for tool in uftrace ltrace tscprof; do
	figure "$tool, small program" "${median[$tool]} - ${median[native]}" ms
done
target 'tscprof / uftrace' \
	"(${median[tscprof]} - ${median[native]}) / (${median[uftrace]} - ${median[native]})" '<=' 0.125
target "clang with '*'" "${median[clang]} - ${median[native-clang]}" '<=' 20 ms

for threads in 1 $((1 + THREADS)); do
	variant "native-$threads" peak_kib ./calls simple 4 25000 "$threads"
	variant "tscprof-$threads" peak_kib LD_PRELOAD="$PRELOAD" ./calls simple 4 25000 "$threads"
done
measure 3
expect_calls leaf $((4 * 25000 * (1 + THREADS)))

heading 'Resident memory added'
one="(${median[tscprof-1]} - ${median[native-1]})"
many="(${median[tscprof-$((1 + THREADS))]} - ${median[native-$((1 + THREADS))]})"
figure 'a process with one busy thread' "$one / 1024" MiB
target 'each further busy thread' "($many - $one) / $THREADS / 1024" '<=' 1 MiB
