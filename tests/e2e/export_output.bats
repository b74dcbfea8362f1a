# Where an export goes, and what is left when it fails.
load helpers
load export_helpers

setup() {
	enter_scratch
	record_nesting
	mkdir out
}

@test "no trace is overwritten, under any name" {
	cp trace.bin other.bin
	cp trace.bin original
	ln -s trace.bin link
	for name in trace.bin other.bin link; do
		run -2 tscreport export --format=folded -o $name trace.bin
		assert_contains "$output" "$name is a trace"
		cmp $name original
	done
	run -2 bash -c 'tscreport export --format=folded >>trace.bin'
	cmp trace.bin original
}

@test "a failure leaves the old file and nothing else" {
	echo old >out/page.html
	run -2 tscreport export -o out/page.html missing.bin
	run -2 bash -c 'ulimit -f 1 && tscreport export -o out/page.html'
	assert_contains "$output" 'cannot write out/page.html: File too large'
	assert_equal "$(ls -A out) $(<out/page.html)" 'page.html old'
}

@test "a signal leaves the old file and nothing else" {
	require_strace
	echo old >out/timeline.json
	for signal in HUP INT QUIT TERM; do
		# The signal arrives with the first write, so the export cannot finish before it.
		run "-$((128 + $(kill -l $signal)))" bounded env --default-signal \
			strace -y -o writes -e trace=write -e inject=write:signal=$signal:when=1 \
			tscreport export -o out/timeline.json
		assert_contains "$(head -n 1 writes)" /out/.tscreport.
		assert_equal "$(ls -A out) $(<out/timeline.json)" 'timeline.json old'
	done
}

@test "a full device is an error in every format" {
	for format in chrome folded pprof callgrind html; do
		run -2 bash -c "tscreport export --format=$format >/dev/full"
		assert_contains "$output" 'No space left on device'
	done
}

@test "a replaced file keeps its mode and its links, and a pipe stays a pipe" {
	install -m 640 /dev/null out/stacks
	ln -s stacks out/link
	tscreport export --format=folded -o out/link
	assert_equal "$(stat -c %a out/stacks) $(readlink out/link)" '640 stacks'
	tscreport export --format=folded -o >(cat) | cmp - out/stacks
}

@test "binary is not written to a terminal" {
	require script
	run -2 script --quiet --return --command 'tscreport export --format=pprof' /dev/null
	assert_contains "$output" 'not for a terminal'
}

@test "bad usage is named" {
	for case in ':needs a --format' '-o out/x.txt:needs a --format' "--format=svg:'svg' is not chrome" \
		'-o out/x.json --by=rank:does not apply' '-o out/x.folded --by=site:by one of thread, process, rank or arg' \
		'-o out/x.folded --weight=cycles:there is time, calls, value' '-o nowhere/x.html:No such file'; do
		read -ra words <<<"${case%%:*}"
		run -2 tscreport export "${words[@]}"
		assert_contains "$output" "${case#*:}"
	done
	assert_equal "$(ls -A out)" ''
}
