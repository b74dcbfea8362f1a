# Real jobs under MPICH's launcher, all on this machine.
load helpers

setup_file() {
	if command -v mpicc.mpich >/dev/null; then
		mpicc.mpich -O2 -g -Wall -Wextra -Werror -o "$BATS_FILE_TMPDIR/app" "$PROGRAMS/mpi_straggler.c"
	fi
}

setup() {
	enter_scratch
	require mpicc.mpich mpirun.mpich
	ln -s "$BATS_FILE_TMPDIR/app" app
}

launch() {
	bounded mpirun.mpich -launcher fork "$@" </dev/null
}

assert_four_ranks() {
	assert_equal "$(echo trace.*.bin)" 'trace.0.bin trace.1.bin trace.2.bin trace.3.bin'
	assert_equal "$(field MPI_Allreduce ' | [.rank, .calls]' --by=rank trace.*.bin | sort | xargs)" \
		"[0,$1] [1,$1] [2,$1] [3,$1]"
	# A newer MPICH also has functions that cannot be timed.
	assert_equal "$(report .warnings -e MPI_Allreduce trace.*.bin)" '[]'
}

@test "under the launcher, each rank writes a trace and prints nothing" {
	run -0 launch -n 4 tscprof -e 'MPI_*' -- ./app 2 -1
	assert_equal "$output" 'sum 6'
	assert_four_ranks 2
}

@test "the bare preload works around mpirun" {
	TSCPROF_SYMBOLS='MPI_*' profile mpirun.mpich -launcher fork -n 4 ./app 2 -1 </dev/null
	assert_four_ranks 2
}

@test "the launcher around mpirun reports on the ranks" {
	bounded tscprof --format=json -e 'MPI_*' -- mpirun.mpich -launcher fork -n 4 ./app 2 -1 \
		</dev/null 2>report.json
	assert_four_ranks 2
	assert_equal "$(jq -c .functions report.json)" "$(report .functions trace.*.bin)"
}

@test "the bare preload works through -genv" {
	launch -n 4 -genv LD_PRELOAD "$PRELOAD" ./app 2 -1
	assert_four_ranks 2
}

@test "the merged view agrees with the ranks' own, and names the straggler" {
	launch -n 4 tscprof -- ./app 15 2
	assert_equal "$(field MPI_Allreduce straggler --unit=ns trace.*.bin)" 2
	assert_equal "$(field usleep ' | [.max_rank, (.imbalance | round), .straggler]' trace.*.bin)" '[2,300,null]'
	assert_equal "$(field MPI_Allreduce ' | [.min_rank, .max_rank, .rank_min, .rank_max]' trace.*.bin)" \
		"$(report '.functions | sort_by(.total) | [first.rank, last.rank, first.total, last.total]' \
			-e MPI_Allreduce --by=rank trace.*.bin)"
	assert_contains "$(COLUMNS=80 tscreport trace.*.bin)" STRAGGLER

	rm trace.1.bin trace.3.bin
	assert_equal "$(report '.warnings[]' trace.*.bin)" 'missing ranks: 1, 3'
}

@test "ranks on different clocks and under different proxies are one job" {
	launch -hosts localhost,127.0.0.1 -n 2 tscprof -e 'MPI_*' -- ./app 2 -1 : \
		-n 2 tscprof --clock=gettimeofday -e 'MPI_*' -- ./app 2 -1
	assert_four_ranks 2
	assert_contains "$(report '.warnings[]' --unit=ticks trace.*.bin)" 'different rates'
}

@test "files that a larger job left are named" {
	launch -n 3 tscprof -- ./app 1 -1
	launch -n 2 tscprof -- ./app 1 -1
	assert_contains "$(report '.warnings[]' trace.*.bin)" 'another job: trace.2.bin'
}
