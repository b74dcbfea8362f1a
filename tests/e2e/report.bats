#!/usr/bin/env bats
# tscreport's command line and output, on real traces.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

record_sites() {
	build_program report_sites "$@"
	profile TSCPROF_SYMBOLS="${SYMBOLS:-getpid}" ./report_sites
}

site_of() {
	echo "report_sites.c:$(grep -n "site: $1" "$PROGRAMS/report_sites.c" | cut -d: -f1)"
}

@test "the first screen says what ran, how it ended and how far to trust the clock" {
	record_sites
	run -0 tscreport
	assert_contains "${lines[0]}" '1 process, 1 thread · exit 0 · 3 calls, none lost'
	assert_contains "${lines[1]}" 'clock step'
	refute_contains "$output" $'\033'
	refute_contains "$output" warning
}

@test "sites have their caller, line and inlined frames, from gcc and clang" {
	require gcc clang
	for compiler in gcc clang; do
		CC=$compiler record_sites
		assert_equal "$(report '[.functions[] | [.calls, .caller, .site]] | sort' --by=site)" \
			"[[1,\"main\",\"$(site_of direct)\"],[2,\"inlined\",\"$(site_of inlined)\"]]"
		assert_contains "$(field getpid inlined_into --by=site)" 'main (report_sites.c:'
	done
}

@test "a split debug file is found" {
	build_program report_sites
	objcopy --only-keep-debug report_sites sites.debug
	objcopy --strip-all --add-gnu-debuglink=sites.debug report_sites
	profile TSCPROF_SYMBOLS=getpid ./report_sites
	assert_contains "$(field getpid site --by=site)" "$(site_of direct)"
}

@test "a rebuilt binary is not misread, with or without a build id" {
	for id in sha1 none; do
		record_sites -Wl,--build-id=$id
		assert_contains "$(field getpid site --by=site)" "$(site_of direct)"
		build_program report_sites -O0 -Wl,--build-id=$id
		assert_contains "$(field getpid site --by=site)" 'report_sites+0x'
		assert_contains "$(report .warnings --by=site)" rebuilt
		assert_equal "$(report .warnings)" '[]'
	done
}

@test "every pattern is accounted for" {
	SYMBOLS=getpid,getpdi,strfry record_sites
	assert_equal "$(report '[.symbols[].status]' symbols)" '["timed","not found","unreachable"]'
	assert_contains "$(report .warnings)" "'getpdi' matched no function; did you mean 'getpid'?"
}

@test "names stay text in every format" {
	build_program report_names
	profile ./report_names
	for format in text json csv; do
		run -0 tscreport --format=$format
		refute_contains "$output" $'\033'
		iconv -f UTF-8 -t UTF-8 <<<"$output" >/dev/null
	done
	assert_contains "$output" $'\n"\'=1+2,""x""",1,'
	assert_calls '=1+2,"x"' 1
}

@test "text fits the terminal" {
	build_program report_names
	profile ./report_names
	for width in 40 80; do
		for command in report info; do
			(($(COLUMNS=$width tscreport $command | LC_ALL=C.UTF-8 wc -L) <= width))
		done
	done
}

@test "rows and columns can be chosen and ordered" {
	build_program report_names
	profile ./report_names
	assert_equal "$(report '[.functions[].name[:3]]' -e 'red*,a_*' --sort=-name)" '["red","a_n"]'
	assert_equal "$(report '[.functions[] | keys]' --top=1 --columns=excess)" '[["excess","name"]]'
	assert_contains "$(tscreport --columns=+excess)" %EXCESS
}

@test "bad usage and unreadable input give status 2 and the cause" {
	record_sites
	: >empty
	mkfifo pipe
	head -c 100 trace.bin >short
	while read -r argument cause; do
		run -2 --separate-stderr bounded tscreport "$argument"
		assert_contains "$stderr" "$cause"
		assert_equal "$output" ''
	done <<-EOF
		absent No such file
		empty is empty
		short truncated
		pipe not a regular file
		report_sites not a tscprof trace
		--unit=feet feet
		--sort=colour colour
		--top=0 --top
		--frobnicate --frobnicate
	EOF
}

@test "the launcher checks columns before there is a trace" {
	run -0 tscprof -q --by=site --sort=caller --columns=per_unit true
	run -2 tscprof --sort=colour true
}

@test "a report that cannot be written is an error" {
	record_sites
	run -2 bash -c 'tscreport >/dev/full'
}
