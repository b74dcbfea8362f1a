#!/usr/bin/env bats
# The check behind `make lint-layers`, on a small tree of its own.

load helpers

setup() {
	enter_scratch
	mkdir -p preload/low preload/high
	printf '%s\n' '# lowest first' preload/low preload/high >preload/layers
	echo '#define TSCPROF_LOW_ONE_H' >preload/low/one.h
	printf '%s\n' '#define TSCPROF_HIGH_TWO_H' '#include "low/one.h"' >preload/high/two.h
}

assert_refused() {
	run "$ROOT/tests/lint/check-layers" preload
	assert_equal "$status" 1
	assert_contains "$output" "$1"
}

@test "a tree that includes only downwards passes" {
	"$ROOT/tests/lint/check-layers" preload
}

@test "an include that runs upwards is named" {
	echo '#include "high/two.h"' >preload/low/one.c
	assert_refused 'preload/low/one.c includes preload/high/two.h'
}

@test "a directory that has no place in the order is named" {
	mkdir preload/new
	touch preload/new/three.c
	assert_refused 'preload/new is missing'
}

@test "a guard that is not made from the path is named" {
	echo '#define TSCPROF_ONE_H' >preload/low/one.h
	assert_refused 'lacks the guard TSCPROF_LOW_ONE_H'
}

@test "a directory with too many files is named" {
	touch preload/low/{1..40}.c
	assert_refused 'preload/low has 41 sources'
}
