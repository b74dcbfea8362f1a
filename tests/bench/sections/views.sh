# shellcheck shell=bash source-path=SCRIPTDIR/..
# How long each view takes on a large trace, and what listing every call costs.
source "$(dirname "$0")/../library.bash"
source "$ROOT/tests/programs/workloads.bash"

readonly VIEWS=(
	report 'report --by=site' 'report --by=thread' 'report --by=library'
	tree 'tree --format=json' 'tree --bottom-up' 'tree --bottom-up --format=json'
	hist 'hist --format=json' slowest 'slowest --tree' calls open top
	timeline 'timeline --format=json' 'report --from=0.25' 'tree --from=0.25' 'diff --at=0.25'
)

for run in {0..9}; do
	profile TSCPROF_OUTPUT="clang.$run.bin" TSCPROF_SYMBOLS='*' \
		clang++ -O2 -c "$WORKLOADS/containers.cpp"
done
for view in "${VIEWS[@]}"; do
	read -ra words <<<"$view"
	variant "$view" milliseconds tscreport "${words[@]}" clang.0.bin
done
variant 'diff, 5 runs a side' milliseconds tscreport diff --base clang.[0-4].bin --new clang.[5-9].bin
measure 3

heading "Views of a compile by clang under '*': $(tscreport --format=json clang.0.bin |
	jq -r '.functions | "\(map(.calls) | add) calls of \(length) functions"')"
for view in "${VIEWS[@]}" 'diff, 5 runs a side'; do
	target "tscreport $view" "${least[$view]}" '<=' 1000 ms
done

build_library callees
build_program calls -lcallees
for size in 1 10; do
	profile TSCPROF_SYMBOLS=leaf TSCPROF_KEEP=all TSCPROF_OUTPUT="kept-$size.bin" \
		./calls simple "$size" 200000 >/dev/null
	variant "memory-$size" peak_kib tscreport calls --format=csv "kept-$size.bin"
done
for format in text csv json; do
	variant "$format" milliseconds tscreport calls --format="$format" kept-10.bin
done
measure 1

heading 'Listing every call in order'
for format in text csv json; do
	figure "tscreport calls --format=$format, per call" "${least[$format]} / 2" ns
done
target 'memory for 2 million calls / 200,000' "${least[memory-10]} / ${least[memory-1]}" '<=' 1.2
