#!/usr/bin/env bats
# Traces that a release wrote read whole in every later one. They are in tests/formats/VERSION/.

load helpers
load ../formats/figures

FORMATS=$ROOT/tests/formats

# unpack VERSION/KIND: into a new directory, which becomes the working one.
unpack() {
	cd "$(mktemp -d)" && tar -xf "$FORMATS/$1.tar.xz"
}

# for_each_kind CHECK: runs it among the files of each archive, and fails with all that it prints.
for_each_kind() {
	local archive kind problems
	problems=$(for archive in "$FORMATS"/*/*.tar.xz; do
		kind=${archive#"$FORMATS"/} kind=${kind%.tar.xz}
		{ unpack "$kind" && "$1" || echo 'could not be checked'; } 2>&1 | sed "s|^|$kind: |"
	done)
	[[ -z $problems ]] || fail "$problems"
}

# Prints each figure that differs from the release's.
changed_figures() {
	jq --raw-output .view figures.json | read_figures >now.json || return
	jq --null-input --raw-output -L "$FORMATS" --slurpfile released figures.json \
		--slurpfile now now.json 'include "figures"; compare($released; $now)'
}

# Prints each export or text view that fails, or that lacks the function with the most self time.
incomplete_outputs() {
	local name view
	# A static program's trace has only samples, which the figures of `hot` cover.
	! grep -q '"view":"hot"' figures.json || return 0
	name=$(jq --exit-status --null-input --raw-output \
		'first(inputs.output.functions // empty) | max_by(.self).name' figures.json) || return
	for view in 'export --format='{html,chrome,folded,pprof,callgrind} report tree hist slowest \
		'calls --last=50' top; do
		# shellcheck disable=SC2086 # A view is several words.
		bounded tscreport $view -e "$name" trace*.bin >shown 2>errors ||
			echo "$view failed: $(<errors)"
		zgrep -qF "$name" shown || echo "$view lacks $name"
	done
}

# edit_figures FILTER: changes what the release is said to have read.
edit_figures() {
	jq --compact-output "$1" figures.json >edited
	mv edited figures.json
}

@test "every kind of released trace gives the figures that its release gave" {
	for_each_kind changed_figures
}

@test "every kind of released trace can be shown and exported" {
	for_each_kind incomplete_outputs
}

@test "the comparison notices a trace that is read only in part" {
	unpack 1/family
	truncate --size=$(($(stat -c %s trace.bin) / 2)) trace.bin
	run -0 changed_figures
	assert_contains "$output" 'damaged: was false, is true'
	assert_contains "$output" 'runs / 0 / calls: was'
}

@test "the comparison notices a changed figure in each view, and a row too many" {
	unpack 1/plain
	edit_figures '(.output.functions[0]?.max, .output.tree[0]?.calls, .output.buckets[0]?.calls,
		.output.calls[0]?.duration, .output.symbols[0]?.calls | numbers) += 1
		| if .view | test("by=site") then del(.output.functions[1]) else . end'
	run -0 changed_figures
	for view in report tree hist slowest calls symbols; do
		assert_contains $'\n'"$output" $'\n'"$view "
	done
	assert_contains "$output" ': was null, is [{'
}

@test "the comparison allows new keys and reworded warnings" {
	unpack 1/killed
	edit_figures 'del(.output.functions[]?.mean, .output.runs[]?.host) | .output.warnings[] = "other"'
	run -0 changed_figures
	assert_equal "$output" ''
}

@test "the causes of untimed calls are still told apart" {
	unpack 2/causes
	run -0 report '.warnings[]'
	assert_contains "$(grep who_calls <<<"$output")" 'return address'
	assert_contains "$(grep own_function <<<"$output")" 'generated code'
	unpack 2/lost_calls
	assert_contains "$(report '.warnings[]' | grep 'leaf (')" 'was full'
}

@test "a released working file reads alone, and its placeholder alone says what it lacks" {
	unpack 2/skipped_killed
	assert_calls leaf 250000 trace.bin.*.work
	(($(field leaf timed) < 25000))
	rm trace.bin.*.work
	assert_contains "$(report .warnings)" 'only a placeholder'
}
