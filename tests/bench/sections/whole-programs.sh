# shellcheck shell=bash source-path=SCRIPTDIR/..
# How much longer real programs take. Both tools time the calls that the executable makes into
# libraries, which is their default; the last column is tscprof with every function wrapped.
source "$(dirname "$0")/../library.bash"
source "$ROOT/tests/programs/workloads.bash"

# Each of these takes the words that start a program under a tool, and prints milliseconds.

time_sqlite3() {
	milliseconds "$@" sqlite3 -init /dev/null -batch <"$WORKLOADS/orders.sql"
}

time_python3() {
	milliseconds "$@" /usr/bin/python3 -c "$PYTHON_INSERTS" 100000
}

time_redis-server() {
	redis_start "$@"
	trap redis_stop EXIT # Each measurement has a subshell of its own.
	milliseconds redis-benchmark -s "$REDIS_SOCKET" -q -n 30000 -t set,get
}

time_parallel-build() {
	rm -rf objects
	milliseconds "$@" make -s -C "$ROOT" -j "$(nproc)" BUILD="$PWD/objects" CFLAGS=-O0 tools
}

unset MAKEFLAGS
heading 'Run time / native run time'
printf '%-16s%12s%10s%10s%14s\n' '' 'native ms' uftrace tscprof "tscprof '*'"
for program in sqlite3 python3 redis-server parallel-build; do
	variant native "time_$program" env
	variant uftrace "time_$program" with_uftrace --data="$PWD/uftrace.data"
	variant default "time_$program" profile TSCPROF_OUTPUT="$PWD/trace.bin"
	variant all "time_$program" profile TSCPROF_OUTPUT="$PWD/trace.bin" TSCPROF_SYMBOLS='*'
	measure 3
	printf '%-16s%12.0f%10.2f%10.2f%14.2f\n' "$program" "${least[native]}" \
		"$(calculate "${least[uftrace]} / ${least[native]}")" \
		"$(calculate "${least[default]} / ${least[native]}")" \
		"$(calculate "${least[all]} / ${least[native]}")"
done
