# Folded stacks, pprof and callgrind, each read back by its own consumer.
load helpers
load export_helpers

FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

folded() {
	tscreport export --format=folded "$@" 2>/dev/null | LC_ALL=C sort
}

# pprof_figure NAME flat|cum [PPROF-FLAG...]
pprof_figure() {
	bounded go tool pprof -top -nodefraction=0 -unit=ns "${@:3}" out.pb.gz |
		awk -v name="$1" -v column="$2" '$6 == name { printf "%d\n", column == "flat" ? $1 : $4 }'
}

# callgrind_figure NAME [FLAG...]
callgrind_figure() {
	callgrind_annotate --auto=no --threshold=100 "${@:2}" callgrind.out |
		awk -v name=":$1 [" 'index($0, name) { gsub(",", "", $1); print $1 }'
}

@test "folded stacks have the program's nesting and counts" {
	record_nesting
	assert_equal "$(folded --weight=calls)" "$(printf '%s\n' 'outer 3' 'outer;inner 6' \
		'outer;inner;write 6' 'recurse 1' 'recurse;recurse 2' 'unfinished 1' 'unfinished;touch 1')"
	assert_equal "$(folded --weight=value)" 'outer;inner;write 42'
}

@test "folded stacks add up to the report's figures, in any unit and raw" {
	record_nesting
	for flag in --unit=cycles --unit=ns --unit=ticks --raw; do
		assert_near "$(folded $flag | awk '$1 == "outer;inner" { print $2 }')" "$(field inner self $flag)"
		assert_near "$(folded $flag | awk '/^outer/ { sum += $2 } END { printf "%.0f", sum }')" \
			"$(field outer total $flag)"
	done
}

@test "a function that is not selected leaves its time to the one around it" {
	record_nesting
	assert_equal "$(folded -e outer,write --weight=calls)" $'outer 3\nouter;write 6'
	assert_near "$(folded -e outer | cut -d' ' -f2)" "$(field outer total)"
	run -0 tscreport export --format=folded -e nothing
	assert_contains "$output" 'matches none'
}

@test "--by=rank gives each rank a root that names its host" {
	record_nesting PMI_RANK=0 PMI_SIZE=2
	record_nesting PMI_RANK=1 PMI_SIZE=2
	assert_equal "$(folded --weight=calls -e outer trace.?.bin)" 'outer 6'
	assert_equal "$(folded --weight=calls -e outer --by=rank trace.?.bin)" \
		"$(printf "rank %d on $(uname -n);outer 3\n" 0 1)"
}

@test "flamegraph.pl draws every name as one frame" {
	[[ -e $FLAMEGRAPH ]] || skip 'flamegraph.pl is not installed'
	record_nesting hostile
	run -0 --separate-stderr perl "$FLAMEGRAPH" <(folded --weight=calls)
	# shellcheck disable=SC2154 # set by run
	assert_equal "$stderr" ''
	assert_contains "$output" '<title>outer (15 samples'
	for name in 'semi:colon' 'two\x0alines\xff (1 ' '(/script)(!--(img' 'phase_2 (1 '; do
		assert_contains "$output" "<title>$name"
	done
}

@test "pprof reads the report's times, calls and values" {
	require go
	record_nesting hostile
	tscreport export --unit=ns -o out.pb.gz
	assert_near "$(pprof_figure inner flat)" "$(field inner self --unit=ns)"
	assert_near "$(pprof_figure recurse cum)" "$(field recurse total --unit=ns)"
	assert_equal "$(pprof_figure write flat -sample_index=calls)" 6
	assert_equal "$(pprof_figure outer cum -sample_index=value)" 42
	run -0 go tool pprof -raw out.pb.gz
	for name in "${HOSTILE_NAMES[@]}"; do
		assert_contains "$output" " $name "
	done
}

@test "callgrind_annotate reads the report's times, and shows calls beside their source" {
	require callgrind_annotate
	record_nesting hostile
	tscreport export -o callgrind.out
	assert_near "$(callgrind_figure inner | head -1)" "$(field inner self)"
	assert_near "$(callgrind_figure write --inclusive=yes)" "$(field write total)"
	run -0 --separate-stderr callgrind_annotate --threshold=100 callgrind.out
	assert_equal "$stderr" ''
	for name in "${HOSTILE_NAMES[@]}"; do
		assert_contains "$output" ":$name"
	done
	tscreport export -e write -o callgrind.out
	run -0 callgrind_annotate callgrind.out "$PROGRAMS/export_nesting.c"
	assert_contains "$(grep -A1 -F 'if (write(sink' <<<"$output")" '=> ???:write ('
}

@test "counted events reach every stack format" {
	require go callgrind_annotate
	record_nesting TSCPROF_COUNTERS=page-faults
	faults=$(field touch 'counters["page-faults"] | round')
	((faults >= 50))
	assert_equal "$(folded -e touch --weight=page-faults)" "touch $faults"
	tscreport export -o out.pb.gz --weight=page-faults
	assert_equal "$(pprof_figure touch flat)" "$faults"
	tscreport export -o callgrind.out
	assert_equal "$(callgrind_figure touch --show=page_faults --sort=page_faults)" "$faults"
}
