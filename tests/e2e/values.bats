#!/usr/bin/env bats
# Several values of a call, and values that are no integers.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_library values/subjects -fno-optimize-sibling-calls
	build_program values/passer -lsubjects -lm -fno-optimize-sibling-calls -U_FORTIFY_SOURCE
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{passer,libsubjects.so} .
}

# pass VALUES SCENE...
pass() {
	profile TSCPROF_ARGS="$1" ./passer "${@:2}"
}

# rows FUNCTION [OPTION...]: each first value and its calls.
rows() {
	report '[.functions[] | "\(.arg)=\(.calls)"] | sort | join(" ")' --by=arg -e "$@"
}

# kept FUNCTION: the values of each call.
kept() {
	report '[.calls[].values]' calls -e "$1"
}

# assert_row VALUE CALLS [OPTION...]
assert_row() {
	assert_equal "$(VALUE=$1 report '[.functions[] | select(.arg == env.VALUE).calls] | add' \
		--by=arg -e lookup "${@:3}")" "$2"
}

@test "a call of libc has its types, and errno where it failed" {
	pass open:arg1,open:ret files
	assert_equal "$(rows open)" '/dev/null=2 /no/such=1'
	assert_equal "$(kept open | jq -c '.[1], .[2].errno')" $'{"arg1":"/no/such","ret":-1,"errno":"ENOENT"}\nnull'
	for view in slowest calls 'slowest --tree'; do
		# shellcheck disable=SC2086
		assert_contains "$(tscreport $view -e open)" 'open("/no/such") = -1 ENOENT'
	done
	tscreport export -e open -o page.html
	assert_contains "$(sed 's/\\"/"/g' page.html)" 'open("/no/such") = -1 ENOENT'
	assert_equal "$(tscreport export --format=chrome -o - |
		jq -c '.traceEvents[] | select(.args.errno).args | [.arg1, .ret, .errno]')" '["/no/such",-1,"ENOENT"]'
}

@test "flame graphs and pprof have a leaf for each value" {
	pass lookup:arg1/str,around:arg1/str nasty nested=1000
	run -0 tscreport export -q --format=folded --by=arg --weight=calls -e lookup,around
	assert_contains "$output" 'around;("outer") 1'
	assert_contains "$output" 'around;lookup;(other values) 1'
	assert_contains "$output" 'around;lookup;("slow") 1'
	assert_contains "$output" 'lookup;("=1+1\x1b[2J\x0a'
	assert_equal "$(awk '{ sum += $NF } END { print sum }' <<<"$output")" 2003
	# Each line is rounded.
	whole=$(tscreport export -q --format=folded | awk '{ sum += $NF } END { printf "%.0f", sum }')
	parts=$(tscreport export -q --format=folded --by=arg | awk '{ sum += $NF } END { printf "%.0f", sum }')
	((parts > whole - whole / 100 && parts < whole + whole / 100))
	assert_contains "$(tscreport export -q --format=pprof --by=arg | zcat | tr -d '\0')" '("slow")'
}

@test "keys combine" {
	pass lookup:arg1/str threads=3
	assert_equal "$(report '[.functions[] | select(.arg == "shared") | .thread] | unique | length' --by=arg,thread)" 3
	assert_equal "$(report '[.functions[] | select(.arg == "shared") | .thread] | unique | length' --by=arg --by=thread)" 3
}

@test "a size with errno has ranges, and each failure a row" {
	pass read:ret,read:errno reads=64
	assert_equal "$(rows read)" '-1=1 0=1 16..31=16 1=1 2..3=2 32..63=32 4..7=4 8..15=8'
	assert_contains "$(tscreport --by=arg -e read)" '= -1 EBADF'
}

@test "a pointer result fails with NULL" {
	pass fail_with:ret/ptr,fail_with:errno files
	assert_equal "$(kept fail_with)" '[{"ret":"NULL","errno":"EACCES"},{"ret":"buckets","errno":null}]'
}

@test "floating-point values come from their own registers" {
	pass sin:arg1,scale:arg1/i32,scale:arg1/f64,scale:arg2/f32,scale:ret/f64,halve:arg1/f32,halve:ret/f32 floats
	assert_equal "$(rows sin)" 0.5=1
	assert_equal "$(kept scale)" '[{"arg1":3,"arg1/f64":"0.25","arg2":"1.5","ret":"2.25"}]'
	assert_equal "$(kept halve)" '[{"arg1":"0.1","ret":"0.05"}]'
}

@test "libm's arguments go by their places, whichever registers hold them" {
	pass ldexp:arg1,ldexp:arg2,jn:arg1,jn:arg2,lround:arg1,lround:ret floats
	assert_equal "$(kept ldexp)" '[{"arg1":"0.5","arg2":3}]'
	assert_equal "$(kept jn)" '[{"arg1":2,"arg2":"0.5"}]'
	assert_equal "$(kept lround)" '[{"arg1":"1.5","ret":2}]'
	pass ldexp:arg2 floats
	assert_equal "$(kept ldexp)" '[{"arg2":3}]'
}

@test "a size behind a pointer has ranges, like any other" {
	pass 'multiply:*arg1/i32,many:arg10' sizes=128
	assert_equal "$(rows multiply)" \
		'(bad pointer NULL)=1 0=1 16..31=16 1=1 2..3=2 32..63=32 4..7=4 64..127=64 8..15=8'
	assert_equal "$(report '.functions[] | select(.arg == "64..127").value_mean' --by=arg)" 95.5
	assert_equal "$(rows many)" 10=1
	pass 'multiply:*arg2/f64,multiply:*arg1/i32' sizes=2
	assert_equal "$(kept multiply | jq -c '.[1]')" '{"*arg2":"-1.5","*arg1":1}'
}

@test "a pointer is a symbol and an offset, or else an address" {
	pass touch:arg1/ptr pointers
	assert_equal "$(rows touch | sed 's/counters[.0-9]*/counters/; s/pointers.counters/counters/')" \
		'0x1234=1 NULL=1 buckets+0x2a8=1 counters=1'
}

@test "a bad pointer is shown as such, and harms nothing" {
	pass 'lookup:arg1/str,multiply:*arg1/i32' bad
	assert_equal "$(kept lookup | jq -c 'map(.arg1) | .[1] |= .[:15]')" \
		'["xxx…","(bad pointer 0x","(bad pointer 0x8)","(bad pointer 0xffffffffffffffff)","NULL"]'
	assert_contains "$(rows multiply)" '(bad pointer 0x'
}

@test "memory is left alone where a seccomp filter forbids asking about it" {
	run pass lookup:arg1/str jail
	((status != 77)) || skip "seccomp filters are not available"
	assert_equal "$status" 0
	assert_equal "$(rows lookup)" '(not read under seccomp)=1 constant=1'
}

@test "a string may cross a page at any byte" {
	pass lookup:arg1/str8 straddling
	assert_equal "$(rows lookup)" '12345678=12 12345678…=12 1234567=12'
}

@test "a string is cut at its stated length" {
	for bytes in '' 1 8 1024; do
		pass "lookup:arg1/str$bytes" long_keys=3000
		assert_equal "$(report '.functions[] | [(.arg | length - 1), .arg[-2:], .calls]' --by=arg -e lookup)" \
			"[${bytes:-200},\"k…\",3000]"
	done
}

@test "a string stays text in every format" {
	pass lookup:arg1/str nasty
	assert_equal "$(report '.functions[].arg' --by=arg -e lookup)" $'=1+1\e[2J\n</script>\\xff"'
	assert_contains "$(tscreport --by=arg --format=csv -e lookup)" "lookup,\"'=1+1\\x1b[2J\\x0a"
	for view in --by=arg slowest calls 'hist --by=arg' 'calls --format=csv' 'export --format=chrome -o -'; do
		# shellcheck disable=SC2086
		output=$(tscreport $view -e lookup)
		assert_contains "$output" 1+1
		refute_contains "$output" $'\e'
		refute_contains "$output" $'\xff'
	done
}

@test "a costly value gets a row after many others, and the trace stays small" {
	pass lookup:arg1/str distinct=20000 slow=3 distinct=300000
	assert_row slow 3
	assert_equal "$(report '.functions | [(map(.calls) | add), length < 1500,
		(.[] | select(.arg == "slow" or .arg == "(other values)") | .lower_bound)] | .[2:] |= sort' --by=arg -e lookup)" \
		'[320003,true,false,true]'
	assert_contains "$(tscreport --by=arg -e lookup)" '>3 '
	assert_equal "$(report '[.calls[].value] | all(. != null) and (map(select(. == "slow")) | length) == 3' slowest -e lookup --top=32)" true
	(($(stat -c %s trace.bin) < 4000000))
}

@test "rows are exact while the values are few" {
	pass lookup:arg1/str distinct=100 long_keys=50000
	assert_equal "$(report '[(.functions | length), (.functions | any(.lower_bound))]' --by=arg -e lookup)" '[101,false]'
}

@test "an open call, and the calls inside a slow one, outlast many other values" {
	pass lookup:arg1/str,lookup:ret/i32,around:arg1/str nested=30000 distinct=30000
	assert_equal "$(rows around)" outer=1
	assert_contains "$(tscreport slowest --tree -e around)" 'lookup("slow") = 0'
}

@test "a kill loses no value" {
	run -137 pass lookup:arg1/str,around:arg1/str distinct=20000 slow killed=30000
	assert_row slow 1
	assert_calls lookup 50001 --by=arg
	assert_contains "$(tscreport open)" 'around("last words")'
}

@test "a time window has the values of its own calls" {
	pass lookup:arg1/str long_keys=20000 slow=20 long_keys=20000
	assert_equal "$(report '[.functions[] | select(.calls > 0).arg]' --by=arg -e lookup --from=0.25 --to=0.45)" '["slow"]'
}

@test "values survive the merging of threads" {
	pass lookup:arg1/str threads=3000
	assert_equal "$(report '.functions | any(.merged)' --by=thread)" true
	assert_row shared 2851
	assert_row slow 149
	assert_calls lookup $((2851 * 6 + 149)) --by=arg
	assert_equal "$(report '[.calls[].value] | unique' slowest -e lookup --top=5 | grep -c slow)" 1
}

@test "a pointer means the same in every process, merged or not" {
	pass touch:arg1/ptr programs=600
	assert_equal "$(report '.functions | any(.merged)' --by=process)" true
	assert_equal "$(rows touch)" buckets+0x8=600
}

@test "a signal handler's values do not mix with those of the call that it interrupts" {
	pass lookup:arg1/str,around:arg1/str signals=300000
	assert_equal "$(report '[.functions[] | select(.arg) | .name + " " + .arg] | sort | .[]' --by=arg)" \
		"around in the handler, and long enough for several words
lookup in the main loop, and as long as the other one is"
	assert_calls lookup 300000 --by=arg
}

@test "a signal handler's call does not take a value that was noted for another" {
	for values in lookup:arg1/str lookup:arg2 lookup:ret; do
		profile TSCPROF_SYMBOLS=around TSCPROF_ARGS=$values ./passer signals=1000000
		assert_equal "$values $(report '[.functions[].value_max]' --by=arg -e around)" "$values [null]"
	done
	pass lookup:arg1/str,around:ret/id signals=300000
	assert_equal "$(report '[.functions[].values // {} | keys[]] | unique' --by=arg -e around)" '["ret"]'
}

@test "a call that a handler interrupts while its values are read keeps its stack" {
	local handled cut
	profile TSCPROF_SYMBOLS=around TSCPROF_STACKS=lookup TSCPROF_ARGS=lookup:arg1/str ./passer signals=500000
	handled=$(report '.functions[0].calls' -e around)
	cut=$(report '[.functions[] | select(.arg and .stack[-1] == "(callers cut)").calls] | add // 0' --by=arg,stack)
	((cut < handled / 4)) || fail "$handled signals cut $cut stacks"
}
