# The HTML report in headless browsers. browser/report_checks.mjs has what is checked.
load helpers
load export_helpers

make_pages() {
	local rank
	record_nesting '</title><script>alert(1)</script>'
	tscreport export -q -o hostile.html
	for rank in 0 1; do
		record_nesting PMI_RANK=$rank PMI_SIZE=2 TSCPROF_COUNTERS=page-faults,task-clock
		mv "trace.$rank.bin" "rank.$rank.bin"
	done
	tscreport export -q -o ranks.html --by=rank --unit=ns rank.?.bin
	profile TSCPROF_SYMBOLS=no_such_function true
	tscreport export -q -o empty.html
	build_program export_page -O0
	profile TSCPROF_SYMBOLS='*' TSCPROF_SAMPLE=1 ./export_page
	tscreport export -q -o slowed.html
	tscreport export -q -o raw.html --raw --from="$(date -d '1 hour ago' '+%FT%T')"
	profile TSCPROF_SYMBOLS=usleep TSCPROF_SAMPLE=4 ./export_page
	tscreport export -q -o skipped.html
	profile TSCPROF_STACKS=usleep TSCPROF_ARGS=usleep:arg1 ./export_page
	tscreport export -q -o stacks.html
	profile TSCPROF_SYMBOLS=access TSCPROF_ARGS=access:arg1/str,access:ret ./export_page
	tscreport export -q -o tuples.html
	profile TSCPROF_SYMBOLS='usleep,access,std::*basic_string*@libstdc++' TSCPROF_ARGS=access:arg1/str \
		./export_page 'a · exit 9 · b'
	tscreport export -q -o page.html
}

check_report() {
	local names
	require "$2" node pdftotext
	make_pages
	names=$(printf '%s\n' "${HOSTILE_NAMES[@]}")
	REGION_NAMES=$names check_pages "$1" report_checks.mjs
}

@test "a reader can use the page in Chromium" {
	check_report chromium chromium
}

@test "a reader can use the page in Firefox" {
	check_report firefox firefox-esr
}

@test "a comparison is a page too" {
	require chromium node
	record_nesting TSCPROF_OUTPUT=base.bin hostile
	record_nesting TSCPROF_OUTPUT=new.bin
	tscreport diff --format=html base.bin new.bin >diff.html
	run -1 bash -c 'tscreport diff --format=html --fail-above=5% -e outer -e "phase 2" base.bin new.bin >gate.html'
	assert_contains "$output" 'gate failed: '
	record_nesting TSCPROF_SYMBOLS=recurse
	cp trace.bin first.bin
	record_nesting TSCPROF_SYMBOLS=recurse
	tscreport diff --format=html -e recurse first.bin trace.bin >namesakes.html
	bounded tscprof compare -q --format=html --runs=2 -e write ./export_nesting './export_nesting x' >compare.html
	bounded tscprof compare -q --format=html --runs=2 -e write 'dd if=/dev/zero of=/dev/null count=1' \
		'dd if=/dev/zero of=/dev/null count=50' >more_calls.html
	{
		printf 'void f%d(void) {}\n' {0..5000}
		echo 'int main(void) {' && printf 'f%d();\n' {0..5000} && echo '}'
	} >many.c
	"$CC" many.c -o many
	profile TSCPROF_SYMBOLS='f[0-9]*' TSCPROF_OUTPUT=first.bin ./many
	profile TSCPROF_SYMBOLS='f[0-9]*' ./many
	tscreport diff -q --format=html first.bin trace.bin >many.html
	check_pages chromium comparison_checks.mjs
}

@test "the first screen is there by the load event, when a headless browser takes its picture" {
	require chromium node
	record_nesting
	tscreport export -o page.html
	sed -i 's|</body>|<script>onload = () => { document.title = document.body.innerText; }</script>&|' page.html
	visit "file://$PWD/page.html" 'return document.title' >seen
	for words in 'all recorded calls' '6 functions' 'Slowest calls'; do
		assert_contains "$(<seen)" "$words"
	done
	refute_contains "$(<seen)" 'Opening the report'
}

@test "a warning about the rows of sites says that it is about those" {
	build_program export_nesting -O0
	record_nesting TSCPROF_SYMBOLS=recurse
	run -0 tscreport export -o page.html
	assert_contains "$output" 'in the tables of sites: these call themselves'
	assert_equal "$(grep -c 'these call themselves' <<<"$output")" 1
}

@test "a page that is exported with -e names no other function" {
	record_nesting
	tscreport export -e inner -o page.html
	assert_contains "$(<page.html)" '"inner"'
	refute_contains "$(<page.html)" '"recurse"'
}
