#!/usr/bin/env bats
load helpers

setup() {
	enter_scratch
	build_program launcher/obedient
}

@test "a config file saved on Windows reads like a clean one" {
	printf '\xef\xbb\xbf# calls\r\n\r\n getppid \r\nOutput = "my run.bin" # here\r\n' >my.conf
	run -0 profile TSCPROF_CONFIG=my.conf ./obedient <<<3
	assert_equal "$output" 3
	assert_equal "$(report '[.functions[] | [.name, .calls]]' 'my run.bin')" '[["getppid",3]]'
}

@test "a variable overrides the file, and a flag the variable" {
	echo 'output = file.bin' >my.conf
	TSCPROF_OUTPUT=variable.bin tscprof -q -c my.conf true
	TSCPROF_OUTPUT=overridden.bin tscprof -q -c my.conf -o flag.bin true
	assert_equal "$(echo ./*.bin)" './flag.bin ./variable.bin'
}

@test "the preload names each bad setting once, and the program still runs" {
	run -0 --separate-stderr profile TSCPROF_FENCE=ful TSCPROF_SYMBOL=x sh -c './obedient; true' <<<3
	assert_equal "$output" 3
	assert_equal "$(wc -l <<<"${stderr-}")" 2
	assert_contains "${stderr-}" "TSCPROF_FENCE: bad value 'ful'"
	assert_contains "${stderr-}" 'did you mean TSCPROF_SYMBOLS?'
	assert_calls fputs 1
}

@test "the launcher refuses bad settings before the program runs" {
	printf 'smaple = 2\n' >my.conf
	printf 'f\0\n' >binary.conf
	local flag
	for flag in --sample=0 --fence=ful --args=memcpy --paused=maybe --unit=feet --smaple=2 \
		--config={my.conf,binary.conf,absent.conf,.}; do
		run -2 tscprof "$flag" touch ran
		[[ $output == tsc* && ! -e ran ]] || fail "$flag: $output"
	done
	TSCPROF_KEPE=all run -2 tscprof touch ran
	assert_contains "$output" 'did you mean TSCPROF_KEEP?'
}

@test "the launcher can take its config from a pipe" {
	tscprof -q -c <(printf 'getppid\noutput = piped.bin\nfence = none\n') ./obedient <<<3
	assert_equal "$(report '[.functions[] | [.name, .calls]]' piped.bin)" '[["getppid",3]]'
}

@test "the output name takes the pid and the host" {
	local pid
	pid=$(profile TSCPROF_OUTPUT='%h.%p.bin' sh -c 'echo $$')
	[[ -f $(uname -n).$pid.bin ]]
}

@test "each rank writes its own trace, and the launcher prints no reports" {
	require mpiexec.mpich
	run -0 bounded mpiexec.mpich -launcher fork -n 3 tscprof -e getppid sh -c 'echo 5 | ./obedient' </dev/null
	assert_equal "$output" $'5\n5\n5'
	assert_equal "$(echo trace*)" 'trace.0.bin trace.1.bin trace.2.bin'
}

@test "every setting is in the help, the manual pages and the manual" {
	local key keys
	keys=$(sed -n 's/^SETTING(\([a-z_]*\),.*/\1/p' "$ROOT/preload/shared/settings/settings.def")
	assert_contains "$keys" symbols
	for key in $keys; do
		assert_contains "$(tscprof --help)" "--$key"
		grep -qF "\\-\\-$key" "$BUILD/man/tscprof.1"
		grep -qF "TSCPROF_${key^^}" "$BUILD/man/libtscprof.7"
		grep -qF "| \`$key\`" "$ROOT/docs/recording.md"
	done
}
