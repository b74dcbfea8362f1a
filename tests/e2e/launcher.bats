#!/usr/bin/env bats
# shellcheck disable=SC2016 # The quoted scripts are for the shell that is launched.
load helpers

@test "it records, and reports on stderr alone" {
	build_program launcher/obedient
	run -0 --separate-stderr tscprof -e getppid -e fgets --format=json ./obedient <<<7
	assert_equal "$output" 7
	assert_equal "$(jq -c '[.functions[] | [.name, .calls]] | sort' <<<"${stderr-}")" '[["fgets",2],["getppid",7]]'
}

@test "flags after the program's name are the program's" {
	run -0 tscprof --no-report printf '%s,' -e --help
	assert_equal "$output" '-e,--help,'
}

@test "the exit status is the program's" {
	run -42 tscprof sh -c 'exit 42'
	assert_contains "$output" 'exit 42'
	run -42 env --ignore-signal=CHLD tscprof sh -c 'exit 42'
}

@test "a program that cannot start gets a shell's exit status" {
	touch plain
	printf '#!/absent\n' >orphan
	chmod +x orphan
	run -127 tscprof absent-program
	assert_contains "$output" 'command not found'
	run -127 tscprof orphan
	assert_contains "$output" 'did you mean ./orphan?'
	run -127 tscprof ./orphan
	assert_contains "$output" 'interpreter is missing'
	run -126 tscprof ./plain
	run -2 tscprof
}

@test "the program inherits the same signal state and descriptors" {
	local probe=(sh -c 'ls /proc/self/fd; exec grep -E "^Sig(Blk|Ign)" /proc/self/status')
	local setup=(env '--ignore-signal=CHLD,HUP' --block-signal=USR2)
	assert_equal "$("${setup[@]}" tscprof -q "${probe[@]}")" "$("${setup[@]}" "${probe[@]}")"
	assert_equal "$("${setup[@]}" tscprof -q grep ^Sig[BI] /proc/self/status)" \
		"$("${setup[@]}" grep ^Sig[BI] /proc/self/status)"
}

@test "it runs with its standard streams closed" {
	tscprof sh -c ': >ran' <&- >&- 2>&-
	[[ -e ran ]]
	report .version
}

@test "an existing LD_PRELOAD is kept, and ours is not doubled" {
	run -0 env LD_PRELOAD="libm.so.6 $PRELOAD" tscprof -q printenv LD_PRELOAD
	[[ $output == libm.so.6:*/libtscprof.so && $output != *libtscprof*libtscprof* ]]
}

@test "an installation works from a path with a space and a colon" {
	mkdir -p 'my: tools'/{bin,lib}
	cp "$BUILD"/{tscprof,tscreport} 'my: tools/bin'
	cp "$PRELOAD" 'my: tools/lib'
	ln -s 'my: tools/bin/tscprof' linked
	build_program launcher/obedient
	TMPDIR=$PWD run -0 ./linked -e getppid ./obedient <<<2
	assert_contains "$output" getppid
	assert_calls getppid 2

	rm 'my: tools/lib/libtscprof.so'
	run -2 ./linked true
	assert_contains "$output" 'cannot find libtscprof.so'
}

@test "a static program that would start paused is refused, also as an interpreter" {
	build_program launcher/obedient -static
	printf '#! %s -x\n' "$PWD/obedient" >script
	chmod +x script
	run -2 tscprof --paused ./obedient </dev/null
	assert_contains "$output" 'it is statically linked'
	run -2 tscprof --paused ./script </dev/null
	assert_contains "$output" "its interpreter $PWD/obedient is statically linked"
}

# with_byte OFFSET OCTAL: makes ./altered, a program with one byte of its ELF header changed.
with_byte() {
	cp "$(type -P true)" altered
	printf '%b' "\\0$2" | dd of=altered bs=1 seek="$1" conv=notrunc status=none
}

@test "32-bit and foreign programs are refused" {
	with_byte 4 001
	run -2 tscprof ./altered
	assert_contains "$output" 32-bit
	with_byte 18 363
	run -2 tscprof ./altered
	assert_contains "$output" 'another CPU'
}

@test "a setuid program is refused only if it would change user" {
	cp "$(type -P id)" privileged
	chmod u+s privileged
	run -0 tscprof -q ./privileged
	local other=$((EUID == 65534 ? 65533 : 65534))
	chown "$other" privileged || skip 'only root can give a file away'
	chmod u+s privileged
	[[ $(./privileged -u) == "$other" ]] || skip 'setuid has no effect here'
	run -2 tscprof ./privileged
	assert_contains "$output" 'is setuid'
}

@test "a script without a #! line is run by the shell" {
	echo 'echo "$1"' >script
	chmod +x script
	run -0 tscprof -q ./script word
	assert_equal "$output" word
}

@test "inside a live run it starts another, and reports that one" {
	build_program launcher/obedient
	run -0 tscprof -q -e fgets sh -c 'tscprof -e getppid --format=csv ./obedient; true' <<<4
	assert_contains "$output" getppid,4
	assert_calls getppid 4 trace.*.bin
	assert_calls fgets 0 trace.bin
}

@test "it finds its trace when the name is taken" {
	echo precious >trace.bin
	run -0 tscprof ls
	assert_contains "$output" CALLS
	assert_equal "$(<trace.bin)" precious
}

@test "it finds a trace that had to go to TMPDIR" {
	run -3 tscprof -o absent/trace.bin bash -c 'exit 3'
	assert_contains "$output" CALLS
	assert_contains "$output" 'exit 3'
}

@test "a daemon that was forked at the last moment is in the report" {
	mkfifo gate
	for round in {1..15}; do
		bounded tscprof -o "$round.bin" setsid --fork cat gate 2>said 3>&-
		bounded sh -c 'echo >gate'
		assert_contains "$(<said)" 'still running'
	done
}

@test "an older trace is never reported in place of a missing one" {
	tscprof -q true
	run -0 tscprof -o /dev/null true
	assert_contains "$output" 'left no trace'
	refute_contains "$output" FUNCTION
}

@test "a trace may be named like a command or a flag" {
	run -0 tscprof -o symbols ls
	assert_contains "$output" CALLS
	run -0 tscprof -o -x.bin ls
	assert_contains "$output" CALLS
}

# assert_pauses_work WRAPPER...
assert_pauses_work() {
	build_program launcher/obedient
	coproc { bounded "$@" tscprof -q --paused -e getppid ./obedient; } 3>&-
	local pid=$! input=${COPROC[1]} step
	for step in 1:resume 20:pause 300:resume 4000:resume; do
		echo "${step%:*}" >&"$input"
		read -r -u "${COPROC[0]}"
		tscprof "${step#*:}" 2>>notes
	done
	exec {input}>&-
	wait "$pid"
	assert_calls getppid 4020
}

@test "pause and resume bound what is counted" {
	assert_pauses_work env
	assert_equal "$(<notes)" 'tscprof: trace.bin: already recording'
}

@test "pause and resume find a job's ranks" {
	assert_pauses_work env PMI_RANK=0 PMI_SIZE=1
	assert_equal "$(<notes)" 'tscprof: trace.0.bin: already recording'
}

@test "perf's commands are answered with ours" {
	run -127 tscprof record ls
	assert_contains "$output" 'tscprof PROGRAM'
}

@test "pause changes nothing but a live trace" {
	tscprof -q true
	echo precious >notes.txt
	cp trace.bin before
	run -2 tscprof pause trace.bin notes.txt absent.bin
	assert_contains "${lines[0]}" 'has ended'
	assert_contains "${lines[1]}" 'not a tscprof trace'
	assert_contains "${lines[2]}" 'absent.bin: No such file'
	cmp trace.bin before
	assert_equal "$(<notes.txt)" precious
}
