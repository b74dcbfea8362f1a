# shellcheck shell=bash source-path=SCRIPTDIR/..
# Each function's share of the run under --all, against its share of the native run.
source "$(dirname "$0")/../library.bash"
source "$ROOT/tests/bench/whole_programs.bash"

readonly NOTABLE_PERCENT=5

# Prints "PERCENT<tab>NAME" for the samples that have a function anywhere on their stack. A stack
# that perf could not follow to its end would count against the outer functions, so it is left out.
# Now and then that is nearly every stack of a run, and then nothing is printed.
shares_by_perf() {
	"run_$1" perf record --quiet --mmap-pages=16M --freq=2000 --call-graph=dwarf,65528 --output=perf.data >/dev/null
	perf script --input=perf.data --fields=ip,sym --no-inline --no-demangle --max-stack=1000 |
		awk -v RS= -F '\n' '/__libc_start_|start_thread|clone/ {
			samples++
			delete seen
			for (i = 1; i <= NF; i++) {
				split($i, words, " ")
				sub(/[.@].*/, "", words[2])
				if (!seen[words[2]]++)
					count[words[2]]++
			}
		}
		END { if (samples > NR / 2) for (name in count) print 100 * count[name] / samples "\t" name }' | c++filt
}

# Prints "GAP<tab>NAME" in points for each function that we count and perf finds notable.
gaps() {
	tscreport --format=json | jq --raw-output --rawfile perf perf.txt --argjson least $NOTABLE_PERCENT '
		($perf | split("\n")[:-1] | map(split("\t") | {key: .[1], value: .[0] | tonumber})
			| from_entries) as $native
		| .functions[] | select(.percent and $native[.name] >= $least)
		| [(.percent - $native[.name] | fabs), .name] | @tsv' | sort -gr
}

prepare_whole_programs
heading "Functions with $NOTABLE_PERCENT% of the run by perf: the worst gap, and how many are within 5"
for program in "${WHOLE_PROGRAMS[@]}"; do
	for _ in 1 2 3; do
		shares_by_perf "$program" >perf.txt
		[[ ! -s perf.txt ]] || break
	done
	"run_$program" profile TSCPROF_ALL=yes >/dev/null
	gaps >gaps.txt
	[[ -s perf.txt ]] || echo "$program: perf could not follow its stacks"
	[[ -s gaps.txt ]] || continue
	IFS=$'\t' read -r worst name <gaps.txt
	target "$program, $(awk '$1 <= 5' gaps.txt | wc -l) of $(wc -l <gaps.txt): ${name:0:32}" \
		"$worst" '<=' 5 points
done

# our FUNCTION FIELD COMMAND...
our() {
	profile TSCPROF_ALL=yes "${@:3}" >/dev/null
	tscreport --format=json --unit=ns -e "$1" | jq ".functions[0].$2"
}

build_program misses
variant native ./misses
variant ours our gather percent ./misses
variant native_ms milliseconds ./formulas
variant main_ns our main total ./formulas
measure 5
heading 'Against the programs themselves'
figure 'overlapping cache misses, natively' "${median[native]}" %
target '  and as reported, above that by' "${median[ours]} - ${median[native]}" '<=' 5 points
for limit in '>= 0.75' '<= 1.25'; do
	target 'main of formulas, as reported / native' \
		"${median[main_ns]} / 1e6 / ${median[native_ms]}" "${limit% *}" "${limit#* }"
done
