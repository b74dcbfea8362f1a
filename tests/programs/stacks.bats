#!/usr/bin/env bats
# Stacks in large real programs, against gdb's of the very same calls; and in generated code.

load helpers

# debug FUNCTION EVERY COMMAND...: gdb prints the addresses at every so manyth call, 300 times at most.
debug() {
	cat >script <<-EOF
		set debuginfod enabled off
		set debug-file-directory /nonexistent
		set breakpoint pending on
		set backtrace past-main on
		set exec-wrapper env LD_PRELOAD=$PRELOAD TSCPROF_STACKS=$1
		set \$left = 300
		break -qualified $1
		commands
			silent
			echo stack\n
			frame apply all -q printf "at %lu\n", \$pc
			ignore 1 $(($2 - 1))
			if !--\$left
				disable 1
			end
			continue
		end
		break -qualified _exit
		run
		info proc mappings
		continue
	EOF
	bounded gdb -nx -batch -x script --args "${@:3}" >debugger.out
}

# Each line has the bounds of a file's code, its load bias and its name.
code_of_files() {
	local start end offset rights path
	local -A bias
	while read -r start end _ offset rights path; do
		[[ $rights == r* && $path == /* && -e $path ]] || continue
		((offset)) || bias[$path]=$((start - $(readelf -lW "$path" 2>/dev/null | awk '$1 == "LOAD" { print $3; exit }') + 0))
		[[ $rights != *x* ]] || echo $((start)) $((end)) "${bias[$path]}" "${path##*/}"
	done <debugger.out
}

# Only frames without debug information are shown by address, so libc's are left out on both sides.
# A file may be known by a link, and so goes by the first letters of its name.
IGNORED='^(libc[.]|libm[.]|ld-|libtscprof)'

# Only a call that came through one of our stubs was recorded.
stacks_of_gdb() {
	code_of_files >code
	awk -v ignored="$IGNORED" '
		function finish() { if (is_recorded) print text; text = before = ""; frames = is_recorded = 0 }
		NR == FNR { start[NR] = $1; end[NR] = $2; bias[NR] = $3; name[NR] = $4; next }
		$1 == "stack" { finish() }
		$1 == "at" && frames++ {
			for (i in start) if ($2 >= start[i] && $2 < end[i]) {
				if (frames == 2) is_recorded = name[i] ~ /^libtscprof/
				# A hook makes its call from a `ret` that it borrows, which is no real caller.
				if (name[i] ~ /^libtscprof/) text = before
				before = text
				if (name[i] !~ ignored) text = text sprintf(" %.5s+0x%x", name[i], $2 - bias[i])
			}
		}
		END { finish() }' code debugger.out | sort -u
}

stacks_of_trace() {
	IGNORED=$IGNORED report '.functions[] | [.stack_sites[] | strings | select(test("[+]0x") and (test(env.IGNORED) | not)) |
		" " + .[:5] + .[rindex("+"):]] | add' --by=stack | sort -u
}

# assert_as_gdb LEAST-DEPTH FUNCTION EVERY COMMAND...
assert_as_gdb() {
	debug "${@:2}"
	stacks_of_gdb >expected
	stacks_of_trace >actual
	echo "# $(wc -l <expected) stacks of up to $(awk '{ print NF }' expected | sort -n | tail -n 1) frames" >&3
	(($(wc -l <expected) >= 30 && $(awk '{ print NF }' expected | sort -n | tail -n 1) >= $1))
	assert_equal "$(comm -23 expected actual | head -n 3)" ''
	refute_contains "$(report .warnings --by=stack --top=1)" 'callers cut'
}

@test "sqlite3" {
	assert_as_gdb 15 malloc 2 sqlite3 -init /dev/null -batch :memory: ".read $WORKLOADS/orders.sql"
}

@test "python3" {
	assert_as_gdb 50 malloc 11 /usr/bin/python3 -c 'import asyncio, json, sqlite3, unittest'
}

@test "clang" {
	assert_as_gdb 30 realloc 13 clang++ -O1 -c -o /dev/null "$WORKLOADS/containers.cpp"
}

# assert_named_caller PATTERN: some stack passes a frame so named, and goes on to its thread's start.
assert_named_caller() {
	local stacks map
	map=/tmp/perf-$(report '.functions[0].process' --by=process).map
	stacks=$(report '.functions[].stack | join(" < ")' --by=stack)
	rm "$map"
	grep -E "$1.* < (_start|_*clone3?|thread_start|[^ ]*[+]0x[0-9a-f]*)\$" <<<"$stacks" >/dev/null ||
		fail "$(head -n 5 <<<"$stacks")"
}

@test "node's functions are named" {
	profile TSCPROF_STACKS=getpriority node --perf-basic-prof --interpreted-frames-native-stack -e '
		function askPriority() { return require("os").getPriority(); }
		function keepAsking() { for (let i = 0; i < 20000; i++) askPriority(); }
		keepAsking();'
	assert_calls getpriority 20000
	assert_named_caller 'askPriority.*keepAsking'
}

@test "java's methods are named" {
	cat >Space.java <<-'EOF'
		public class Space {
			static long ask() { return new java.io.File("/").getUsableSpace(); }
			public static void main(String[] words) { for (int i = 0; i < 30000; i++) ask(); }
		}
	EOF
	profile TSCPROF_STACKS=statvfs64 java -Xbatch -XX:-UsePerfData -XX:+PreserveFramePointer \
		-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit Space.java
	assert_named_caller 'Space[.]ask'
}
