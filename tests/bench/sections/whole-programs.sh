# shellcheck shell=bash source-path=SCRIPTDIR/..
# What real programs cost under each selection, start-up included, and whether the report knows it.
source "$(dirname "$0")/../library.bash"
source "$ROOT/tests/bench/whole_programs.bash"

prepare_whole_programs
for program in "${WHOLE_PROGRAMS[@]}"; do
	variant native cpu_milliseconds "run_$program" env
	variant default cpu_milliseconds "run_$program" profile
	variant paused cpu_milliseconds "run_$program" profile TSCPROF_SYMBOLS='*' TSCPROF_PAUSED=yes
	variant all cpu_milliseconds "run_$program" profile TSCPROF_ALL=yes
	variant star cpu_milliseconds "run_$program" profile TSCPROF_SYMBOLS='*'
	measure 5
	native=${least[native]}
	heading "$program: CPU time / native, which is $native ms"
	target 'the default selection' "${least[default]} / $native" '<=' 1.2
	target "'*'" "${least[star]} / $native" '<=' 1.5
	target '--all' "${least[all]} / $native" '<=' 1.5
	target "'*', paused" "${least[paused]} / $native" '<=' 1.1
	stated=$(tscreport --format=json | jq '1 + .runs[0].slowdown / 100')
	target "'*', measured / stated in the report" "${least[star]} / $native / $stated" '<=' 1.3
done

# uftrace has only the calls that the executable makes into libraries, so these are programs that
# make many.
heading 'With every call timed: wall time added / what uftrace adds'
for program in python3 perl formulas; do
	variant native milliseconds "run_$program" env
	variant uftrace milliseconds "run_$program" with_uftrace
	variant timed milliseconds "run_$program" profile TSCPROF_SAMPLE=1
	measure 3
	target "$program" \
		"(${least[timed]} - ${least[native]}) / (${least[uftrace]} - ${least[native]})" '<=' 0.5
done
