#!/usr/bin/env bats
# Large programs with every function of their own patched at once.

load helpers
load patching

setup_file() {
	$CC -O2 -D_GNU_SOURCE -I"$ROOT/tools" -I"$ROOT/preload" -o "$BATS_FILE_TMPDIR/demangler" \
		"$WORKLOADS/demangler.c" "$BUILD/libtools.a" -liberty -ldl -lm -pthread
}

setup() {
	[[ $(uname -m) == x86_64 ]] || skip 'only x86-64 patches code that has no padding'
	enter_scratch
}

teardown() {
	[[ ! -S $REDIS_SOCKET ]] || redis_stop
}

# assert_mostly_wrapped PROGRAM: at least 97% of its functions, by ./trace.bin.
assert_mostly_wrapped() {
	local all refused
	all=$(count_functions "$1")
	refused=$(count_refusals)
	((all > 1000 && refused * 100 <= all * 3)) || fail "$refused of $all functions were refused"
}

# assert_patched_as_native PROGRAM ARGUMENT...
assert_patched_as_native() {
	observe native bounded env "$@"
	assert_equal "$(<native/status)" 0
	observe patched profile TSCPROF_SYMBOLS="*@${1##*/}" "$@"
	diff -r native patched
	assert_mostly_wrapped "$1"
}

# The calls into PROGRAM by source name. A jump to a cold fragment, or from a function's head to
# the part that was split off it, is no call.
callgrind_counts() {
	awk -v program="$1" '
		function source(name) { sub(/\.(constprop|isra|part|llvm).*/, "", name); return name }
		{ key = value = $0; sub(/=.*/, "", key); sub(/^[a-z]*=/, "", value) }
		key == "ob" { object = value }
		key == "fn" { caller = value }
		key == "cob" { callee_object = value }
		key == "cfn" { callee = value }
		key == "calls" {
			continues = callee ~ /\.part\./ && caller !~ /\.part\./ &&
				source(caller) == source(callee)
			if ((callee_object ? callee_object : object) == program && !continues &&
				callee !~ /\.cold|^0x|^\(/ && caller !~ "^" callee "\\.cold")
				calls[source(callee)] += value
			callee_object = ""
		}
		END { for (name in calls) print calls[name] "\t" name }' callgrind.out
}

# Sums the counts of equal names, such as a constructor's variants.
sum_by_name() {
	awk -F '\t' '{ calls[$2] += $1 } END { for (name in calls) print name "\t" calls[name] }' |
		LC_ALL=C sort
}

# assert_counts_as_callgrind PROGRAM ARGUMENT...: for each function that was not refused.
assert_counts_as_callgrind() {
	bounded valgrind --quiet --tool=callgrind --vgdb=no --compress-strings=no --demangle=no \
		--separate-recs=1 --callgrind-out-file=callgrind.out "$@" >/dev/null
	profile TSCPROF_SYMBOLS="*@${1##*/}" "$@" >/dev/null
	callgrind_counts "$1" | "$BATS_FILE_TMPDIR/demangler" | sum_by_name >expected
	report '.functions[] | "\(.calls)\t\(.name)"' | sum_by_name >found
	report '.symbols[] | select(.note // "" | test("cannot be wrapped|same code")) | .name' \
		symbols >left-out
	local table
	for table in expected found; do
		awk -F '\t' 'NR == FNR { out[$0]; next } !($1 in out)' left-out $table >$table.compared
	done
	(($(wc -l <expected.compared) > 100))
	diff expected.compared found.compared
}

check_objdump() {
	local program
	program=$(large_program objdump "$1")
	cp "$program" input
	assert_patched_as_native "$program" -x -d -s -W -C input
	assert_counts_as_callgrind "$program" -x -d -W -C --stop-address=0x40000 input
}

check_gtest() {
	local program
	program=$(large_program gtest "$1")
	export TEST_TMPDIR=$PWD/
	assert_patched_as_native "$program" --gtest_print_time=0
	# These count in other processes, or depend on the time or on earlier runs' files.
	assert_counts_as_callgrind "$program" --gtest_print_time=0 --gtest_random_seed=1 \
		--gtest_filter='-*Death*:*.GetTestProperty:Flagfile*:*Time*:*Random*'
}

@test "objdump by gcc: the same output, and callgrind's counts" {
	check_objdump gcc
}

@test "objdump by clang: the same output, and callgrind's counts" {
	check_objdump clang
}

@test "googletest by gcc: the same output, and callgrind's counts" {
	check_gtest gcc
}

@test "googletest by clang: the same output, and callgrind's counts" {
	check_gtest clang
}

# redis_session PREFIX...: prints the replies to a fixed series of commands.
redis_session() {
	redis_start "$@"
	local i
	for ((i = 0; i < 500; i++)); do
		printf '%s\n' "set text$i $i" "rpush list $i" "zadd ranks $((i % 37)) m$i" \
			"hset hash f$i $i" "pfadd many $i" "xadd stream 1-$((i + 1)) n $i" \
			"eval \"return redis.call('incrby', 'sum', ARGV[1])\" 0 $i"
	done | redis-cli -s "$REDIS_SOCKET"
	printf '%s\n' 'sort list desc' 'zrange ranks 0 -1' 'pfcount many' 'get sum' 'xlen stream' \
		'eval "error(1)" 0' | redis-cli -s "$REDIS_SOCKET"
	redis-cli -s "$REDIS_SOCKET" info commandstats >statistics
	redis_stop
}

@test "redis-server: the same replies, and its own count of commands" {
	redis_session bounded >native
	redis_session profile TSCPROF_SYMBOLS='*@redis-*' >patched
	diff native patched
	assert_mostly_wrapped "$(command -v redis-server)"
	assert_calls zaddCommand "$(sed -nE 's/^cmdstat_zadd:calls=([0-9]+).*/\1/p' statistics)"
	assert_calls incrbyCommand 500
}

@test "node, whose collector walks the stack, prints the same" {
	require node
	assert_equal "$(profile TSCPROF_SYMBOLS='*@node,*@libnode' node -p \
		'Array.from({ length: 3e5 }, (_, i) => ({ i })).filter(o => o.i % 3).length')" 200000
	(($(report '[.functions[].timed] | add') > 100000))
}
