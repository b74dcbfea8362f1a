#!/usr/bin/env bats
# tscreport tree and hist, and what all the views have in common.

load helpers
load views

# Each branch as the names from its root and its calls, whatever the order of siblings.
# shellcheck disable=SC2016 # These are jq's variables.
CHAINS='.tree as $t | def chain: (if .parent then ($t[.parent - 1] | chain) + ">" else "" end) + .name;
	[$t[] | "\(chain)=\(.calls)"] | sort | join(" ")'

@test "the tree has each chain of calls with its count" {
	drive outer=3 leaf=5
	assert_equal "$(report "$CHAINS" tree)" \
		'leaf=5 outer=3 outer>leaf=3 outer>middle=3 outer>middle>leaf=6'
	assert_equal "$(report "$CHAINS" tree --depth=1)" 'leaf=5 outer=3'
	assert_contains "$(tscreport tree -e middle)" $'middle\n'
	assert_contains "$(tscreport tree -e middle)" '└ leaf'
}

@test "selected functions are the roots, wherever they were called" {
	drive outer=3 leaf=5
	assert_equal "$(report "$CHAINS" tree -e middle)" 'middle=3 middle>leaf=6'
	assert_equal "$(report "$CHAINS" tree -e leaf)" 'leaf=14'
}

@test "bottom-up, a function's calls are divided among its callers" {
	drive outer=3 leaf=5
	assert_equal "$(report "$CHAINS" tree --bottom-up -e leaf)" \
		'leaf=14 leaf>middle=6 leaf>middle>outer=6 leaf>outer=3'
}

@test "a threshold hides small subtrees and says so" {
	drive rest=200 leaf=1
	assert_equal "$(report '[.tree[].name]' tree --threshold=50%)" '["rest","nap"]'
	assert_contains "$(tscreport tree --threshold=50%)" '1 subtree under 50%'
}

@test "a histogram's buckets join up and hold every call" {
	drive outer=5000 rest=0 rest=0 rest=20
	assert_equal "$(report '[.buckets[].calls] | add' hist -e leaf)" 15000
	assert_equal "$(report '[.buckets[:-1][].to] == [.buckets[1:][].from]' hist -e leaf)" true
	assert_equal "$(report '.buckets[-1].to > 20e6' hist -e nap --unit=ns)" true
	assert_contains "$(tscreport hist -e nap)" '█'
}

@test "histograms can be split" {
	drive TSCPROF_ARGS=nap:arg1 rest=0 rest=0 rest=1
	assert_equal "$(report '.buckets | group_by(.arg) | map([.[0].arg, (map(.calls) | add)])' \
		hist -e nap --by=arg)" '[[0,2],[1,1]]'
	assert_contains "$(tscreport hist -e nap --by=arg)" 'nap · arg 0 · calls 2'
}

@test "every view adds up merged traces" {
	drive TSCPROF_OUTPUT=a.bin outer=3
	drive TSCPROF_OUTPUT=b.bin outer=4
	assert_equal "$(report '.tree[0].calls' tree a.bin b.bin)" 7
	assert_equal "$(report '[.buckets[].calls] | add' hist -e outer a.bin b.bin)" 7
	assert_equal "$(report '.calls | length' slowest -e outer a.bin b.bin)" 7
	assert_equal "$(report '[.calls[].trace[:1]] | add' calls -e outer b.bin a.bin)" aaabbbb
	assert_equal "$(field outer calls top a.bin b.bin)" 7
}

@test "without trace.bin, the traces of a job's ranks are read" {
	for rank in 0 1; do
		drive PMI_RANK=$rank PMI_SIZE=2 leaf=2
	done
	assert_calls leaf 4
	drive leaf=1
	assert_calls leaf 1
}

VIEWS=(tree 'tree --bottom-up' hist slowest calls top 'diff trace.bin trace.bin')

@test "every view fits the terminal, and keeps names as text" {
	build_program report_names
	profile ./report_names
	for view in "${VIEWS[@]}"; do
		read -ra words <<<"$view"
		for width in 50 80; do
			run -0 env COLUMNS=$width tscreport "${words[@]}"
			(($(LC_ALL=C.UTF-8 wc -L <<<"$output") <= width)) || fail "$output"
			refute_contains "$output" $'\033'
		done
	done
}

@test "CSV has the rows and columns of JSON" {
	drive outer=3 rest=1
	for view in "${VIEWS[@]}"; do
		read -ra words <<<"$view"
		run -0 --separate-stderr tscreport "${words[@]}" --format=csv
		assert_equal "$((${#lines[@]} - 1)) ${lines[0]}" "$(report \
			'.tree // .buckets // .calls // .functions | "\(length) \(.[0] | keys_unsorted | join(","))"' \
			"${words[@]}")"
	done
}

@test "a trace without calls gives empty views" {
	drive outer=0
	for view in "${VIEWS[@]}"; do
		read -ra words <<<"$view"
		assert_equal "$(report '.tree // .buckets // .calls // .functions' "${words[@]}")" '[]'
		run -0 tscreport "${words[@]}"
	done
}

@test "bad values are refused by name" {
	refused --threshold tree --threshold=-1
	refused --depth tree --depth=0
	refused --buckets hist --buckets=many
	refused --from calls --from=5x
	refused --last calls --top=1 --last=1
	refused --interval top --interval=0
	refused --fail-above diff --fail-above=nan
	refused 'No such file' top absent.bin
}
