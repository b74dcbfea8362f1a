#!/usr/bin/env bats
# --by=thread, process, library and arg, and the values of TSCPROF_ARGS.

load helpers
load views

# values SPECIFICATION COMMAND...: each row's value and calls.
values() {
	drive TSCPROF_ARGS="$1" "${@:2}"
	report '[.functions[] | "\(.arg)=\(.calls)"] | join(" ")' --by=arg -e "${1%%:*}"
}

@test "threads have their names, and processes their commands" {
	drive outer=1 thread=2 child=4
	assert_equal "$(report '.functions[] | [.calls, .thread_name]' -e outer --by=thread --sort=calls)" \
		$'[4,"driver"]\n[2,"helper"]\n[1,"driver"]'
	assert_equal "$(report '.functions[] | [.calls, .command[:8]]' -e outer --by=process --sort=calls)" \
		$'[4,"./driver"]\n[3,"./driver"]'
}

@test "calls are divided by the library that made them" {
	drive outer=1 leaf=5
	assert_equal "$(report '.functions[] | [.calls, .library]' -e leaf --by=library --sort=calls)" \
		$'[5,"driver"]\n[3,"libwork.so"]'
}

@test "arguments and results keep their sign and size" {
	for source in arg1 ret; do
		assert_equal "$(values echo_long:$source echo={7,-5000000000,7,3221225472,-1,0})" \
			'-5000000000=1 -1=1 0=1 7=2 3221225472=1'
	done
}

@test "an int's error code is negative without a type, and any int with one" {
	for source in arg1 ret; do
		assert_equal "$(values echo_int:$source echo={-1,-100,5})" '-100=1 -1=1 5=1'
		assert_equal "$(values echo_int:$source/i32 echo=-2000000000)" '-2000000000=1'
		assert_equal "$(values echo_int:$source/u32 echo=-1)" '4294967295=1'
	done
}

@test "a type drops the rubbish above an int, in a register or on the stack" {
	for source in arg2/i32 arg7/i32 arg8; do
		assert_equal "$(values take:$source take={-3,9,9})" '-3=1 9=2'
	done
}

@test "values that may hold rubbish are pointed out" {
	drive TSCPROF_ARGS=take:arg2 take=9
	assert_contains "$(report .warnings --by=arg)" /i32
	drive TSCPROF_ARGS=take:arg2/i64 take=9
	refute_contains "$(report .warnings --by=arg)" /i32
}

@test "many values are grouped by powers of two, and no call is lost" {
	assert_equal "$(values echo_long:arg1 range=256 echo=-3 echo=-2)" \
		'-3..-2=2 0=1 1=1 2..3=2 4..7=4 8..15=8 16..31=16 32..63=32 64..127=64 128..255=128'
	assert_equal "$(report '.functions[-1] | [.value_min, .value_mean, .value_max,
		(.per_unit * .value_mean - .mean | fabs < 0.001)]' --by=arg -e echo_long)" '[128,191.5,255,true]'
}

@test "merged traces group their values together" {
	drive TSCPROF_OUTPUT=few.bin TSCPROF_ARGS=echo_long:arg1 echo=100
	drive TSCPROF_OUTPUT=many.bin TSCPROF_ARGS=echo_long:arg1 range=128
	assert_equal "$(report '.functions[-1] | [.arg, .calls]' --by=arg -e echo_long few.bin many.bin)" \
		'["64..127",65]'
}

@test "keys combine, in one option or in several" {
	drive TSCPROF_ARGS=outer:arg1 outer=1 thread=2
	for keys in --by=thread,library '--by=thread --by=library'; do
		# shellcheck disable=SC2086
		assert_equal "$(report '[.functions[] | [.thread_name, .library, .calls]] | sort' -e leaf $keys)" \
			'[["driver","libwork.so",3],["helper","libwork.so",6]]'
	done
	assert_equal "$(tscreport --format=csv --by=thread,process | head -1 | tr , '\n' | sort | uniq -d)" ''
	assert_contains "$(tscreport --by=thread,bogus 2>&1)" "'bogus' is not one of"
}
