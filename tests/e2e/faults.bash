# shellcheck shell=bash
# Shared by the tests of runs that go wrong. Each has ./actor.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_library faults/ticks
	build_program faults/actor -lticks
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{actor,libticks.so} .
	export TSCPROF_SYMBOLS=tick,nest,during
}

warnings() {
	report '.warnings[] | select(startswith("never called") | not)' "$@" 2>/dev/null
}

# assert_files NAME...: the directory holds nothing else, beside the programs, nor does TMPDIR.
assert_files() {
	assert_equal "$(find . "$TMPDIR" -mindepth 1 -maxdepth 1 ! -name actor ! -name libticks.so \
		-printf '%f\n' | sort)" "$(printf '%s\n' "$@" | sort)"
}

# assert_accounted COUNT [TRACE]: every call is in a row, or reported as lost.
assert_accounted() {
	assert_equal "$(report '([.functions[].calls] | add) + .runs[0].lost_calls' "${@:2}" \
		2>/dev/null)" "$1"
}

# assert_size_below KIB: a working file that has stayed counts too, but not the hole at its end.
assert_size_below() {
	local bytes file
	bytes=$(stat -c %s trace.bin)
	for file in trace.bin.*.work; do
		[[ ! -e $file ]] || bytes=$((bytes + $(stat -c '%b * %B' "$file")))
	done
	((bytes < $1 * 1024)) || fail "trace.bin has $bytes bytes"
}

# An untrimmed trace ends in a hole.
assert_trimmed() {
	(($(stat -c '%b * %B + 65536' trace.bin) >= $(stat -c %s trace.bin))) ||
		fail "trace.bin ends in a hole"
}

# hold COMMAND...: runs an actor in the background, up to its step meet=gate, until `release`.
hold() {
	mkfifo gate
	"$@" 3>&- &
	held=$!
	# Opening a FIFO waits for its reader, who may never come, so a bounded process opens it.
	local opened=$BATS_TEST_TMPDIR/opened.$held
	# shellcheck disable=SC2016 # for the inner shell
	exec {gate}> >(exec 3>&- && bounded sh -c 'exec >gate && : >"$0" && exec cat' "$opened")
	eventually test -e "$opened"
}

release() {
	exec {gate}>&-
	wait "$held"
	rm gate
}
