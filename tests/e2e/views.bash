# shellcheck shell=bash
# Shared by the tests of tscreport's views: `load helpers`, then `load views`.

WORK_SYMBOLS='outer,middle,leaf,rest,nap,spin,take,touch,echo_*'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	# Through the PLT, so that the library's calls to itself are seen.
	build_library views/work -fsemantic-interposition -fno-optimize-sibling-calls
	build_program views/driver -lwork -fno-optimize-sibling-calls
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{driver,libwork.so} .
}

# drive [VARIABLE=VALUE...] COMMAND...: records programs/views/driver.c.
drive() {
	local variables=()
	while [[ ${1-} == [A-Z]* ]]; do
		variables+=("$1")
		shift
	done
	profile TSCPROF_SYMBOLS="$WORK_SYMBOLS" "${variables[@]}" ./driver "$@"
}

# refused CAUSE TSCREPORT-ARGUMENT...
refused() {
	run -2 bounded tscreport "${@:2}"
	# shellcheck disable=SC2154 # bats sets it
	assert_contains "$output" "$1"
}
