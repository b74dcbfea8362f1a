# The HTML report in headless Chromium. Each visit also fails on an error or any use of a network.
load helpers
load export_helpers

setup() {
	enter_scratch
	require chromium node
}

# on_page SCRIPT [EXPORT-ARGUMENT...] leaves the script's result in seen.json.
on_page() {
	tscreport export -o page.html "${@:2}"
	visit "file://$PWD/page.html" '
		const all = selector => [...document.querySelectorAll(selector)];
		const texts = selector => all(selector).map(each => each.textContent);
		const click = (selector, text) => all(selector).find(each => each.textContent === text).click();
		const names = () => texts("#functions td:first-child");
		const search = value => Object.assign(all("#search")[0], { value }).dispatchEvent(new Event("input"));
		const seen = {};'"$1"'; return seen;' >seen.json
}

seen() {
	jq -rc "$1" seen.json
}

@test "the table sorts and searches, a row opens its pane, and the flame graph zooms" {
	record_nesting
	on_page '
		seen.header = texts("header")[0];
		seen.byTotal = names();
		click("#functions th button", "FUNCTION");
		seen.byName = names();
		click("#functions td", "write");
		seen.pane = texts("#detail td");
		seen.bars = all(".bars div").reduce((sum, bar) => sum + Number(/(\d+) calls?$/.exec(bar.title)[1]), 0);
		search("ER");
		seen.found = names();
		const frames = () => all("#flame div").filter(each => each.style.width === "100%").map(each => each.title);
		all("#flame-measure")[0].selectedIndex = 1;
		all("#flame-measure")[0].dispatchEvent(new Event("change"));
		click("#flame div", "inner");
		seen.zoomed = frames().sort();
		click("button", "Zoom out");
		seen.whole = frames();'
	assert_contains "$(seen .header)" "$(report '[.functions[].calls] | add') calls"
	assert_contains "$(seen .header)" "$(report '.warnings[0] // ""')"
	assert_equal "$(seen .byTotal)" "$(report '[.functions[].name]')"
	assert_equal "$(seen '.byName | join(" ")')" 'inner outer recurse touch unfinished write'
	assert_contains "$(seen .pane)" "\"$(field write site --by=site)\""
	assert_contains "$(seen .pane)" '"7",'
	assert_equal "$(seen .bars)" 6
	assert_equal "$(seen .found)" '["inner","outer"]'
	assert_equal "$(seen .zoomed)" '["all recorded calls","inner","outer"]'
	assert_equal "$(seen .whole)" '["all recorded calls"]'
}

@test "hostile names stay text" {
	record_nesting '</title><script>alert(1)</script>'
	on_page '
		seen.names = names();
		all("#functions tbody tr").forEach(row => row.click());
		seen.elements = all("img, script").length;
		seen.title = document.title;'
	assert_equal "$(seen .elements)" 2
	assert_contains "$(seen .title)" '</title><script>'
	for name in "${HOSTILE_NAMES[@]}"; do
		assert_contains "$(seen '.names[]')" "$name"
	done
}

@test "ranks and counted events have their columns" {
	record_nesting TSCPROF_COUNTERS=page-faults
	for rank in 0 1; do
		record_nesting PMI_RANK=$rank PMI_SIZE=2 TSCPROF_COUNTERS=page-faults,task-clock
	done
	on_page 'all("#all-columns")[0].click(); seen.headings = texts("#functions th"); seen.frames = texts("#flame div");
		seen.measures = texts("option")' --by=rank --unit=ns trace.?.bin
	assert_contains "$(seen .headings)" '%IMBALANCE'
	assert_contains "$(seen '.headings[] | ascii_downcase')" 'faults'
	assert_contains "$(seen .measures)" 'page-faults'
	assert_contains "$(seen '.frames[]')" "rank 0 on $(uname -n)"
}

@test "a run without calls still makes a page" {
	profile TSCPROF_SYMBOLS=no_such_function true
	on_page 'seen.text = document.body.innerText'
	assert_contains "$(seen .text)" '0 functions'
	assert_contains "$(seen .text)" 'no_such_function'
}
