# shellcheck shell=bash
# Shared by the tests of instruction samples.

setup() {
	enter_scratch
	samples_cpu_clock || skip 'this kernel allows no sampling'
}

# sample [FLAG...] COMMAND...: times nothing unless a flag says so.
sample() {
	bounded tscprof --annotate --no-report -e no_such_function "$@"
}

# annotated FILTER ARGUMENT...: the JSON of `tscreport annotate` through a jq filter.
annotated() {
	report "$1" annotate "${@:2}"
}

# assert_hot ARGUMENT...: the function has far fewer samples than it should, at worst.
assert_hot() {
	local samples
	samples=$(annotated .samples "$@") || return
	((samples >= 20)) || fail "only $samples samples in $*"
}

# assert_refused WORDS ARGUMENT...
assert_refused() {
	run -2 bounded tscreport annotate "${@:2}"
	# shellcheck disable=SC2154 # bats sets it.
	assert_contains "$output" "$1"
}
