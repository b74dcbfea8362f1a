#!/usr/bin/env bats
load helpers

setup() {
	enter_scratch
	build_library patterns/shapes
	build_program patterns/draw -lshapes
}

# assert_selects PATTERNS NAME...: exactly these functions, in byte order, have one call each.
assert_selects() {
	profile TSCPROF_SYMBOLS="$1" ./draw
	assert_equal "$(report '[.functions[] | select(.calls > 0) | "\(.name) \(.calls)"] | sort | .[]')" \
		"$(printf '%s 1\n' "${@:2}")"
}

@test "names, globs and exclusions select C functions" {
	assert_selects 'shape_close shape_open' shape_close shape_open
	assert_selects 'shape_[o]p?n' shape_open
	assert_selects '!*open, shape_*' shape_close
}

@test "a library limits a pattern" {
	assert_selects 'shape_open@libshapes,shape_close@libc' shape_open
	assert_selects '@libshapes !geo::* !area' shape_close shape_open
}

@test "a C++ name selects all of its overloads, and a mangled name one" {
	assert_selects 'geo::Box::grow,area' 'area(int)' 'geo::Box::grow(double)' 'geo::Box::grow(int)'
	assert_selects _ZN3geo3Box4growEd 'geo::Box::grow(double)'
}

@test "a name can be pasted from the report" {
	local names=('geo::Box::Box()' 'geo::Box::operator[](int) const' 'geo::Box::~Box()')
	assert_selects "${names[*]}" "${names[@]}"
}

@test "exclusions alone narrow the default selection" {
	profile TSCPROF_SYMBOLS='!shape_open' ./draw
	assert_calls shape_open 0
	assert_calls shape_close 1
}

@test "a list of thousands of names works" {
	{ seq -f 'absent_%g' 20000 && echo shape_open; } >many.conf
	profile TSCPROF_CONFIG=many.conf ./draw
	assert_calls shape_open 1
}

@test "a misspelt name is answered with the nearest" {
	profile TSCPROF_SYMBOLS=shape_opne ./draw
	assert_contains "$(report '.warnings[]')" shape_open
}
