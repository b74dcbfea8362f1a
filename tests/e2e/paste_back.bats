#!/usr/bin/env bats
# Whatever name a report prints is readable, and selects that function again.
load helpers

setup() {
	enter_scratch
	[[ $(uname -m) == x86_64 ]] || skip 'only x86-64 patches code that has no padding'
}

setup_file() {
	$CC -O2 -D_GNU_SOURCE -I"$ROOT/tools" -I"$ROOT/preload" -I"$ROOT/include" \
		-o "$BATS_FILE_TMPDIR/paste_back" "$PROGRAMS/names/paste_back.c" \
		"$BUILD/libtools.a" -liberty -ldl -lm -pthread
}

# check_symbols NM-ARGUMENT...: the property, for every function in a file.
check_symbols() {
	nm --defined-only "$@" | awk '$2 ~ /^[TtWi]$/ && $3 !~ /\.cold/ { print $3 }' |
		"$BATS_FILE_TMPDIR/paste_back"
}

# check_run PATTERN: the names in ./zoo that the pattern selects are given back, to the launcher and
# to the bare preload. Each half of them must give just its own rows, with the same counts.
check_run() {
	local half rows='[.functions[] | [.name, .calls]] | sort | .[]' names
	bounded tscprof -q -o all.bin -e "$1" ./zoo >/dev/null
	(($(report '.functions | length' all.bin) >= 6))
	for half in 0 1; do
		report "$rows" all.bin | awk "NR % 2 == $half" >expected
		names=$(jq -r '.[0]' expected | paste -sd,)
		bounded tscprof -q -e "$names" ./zoo >/dev/null
		diff expected <(report "$rows")
		profile TSCPROF_SYMBOLS="$names" ./zoo >/dev/null
		diff expected <(report "$rows")
		diff expected <(report "$rows" all.bin -e "$names")
	done
}

# newest COMMAND: its highest numbered release that is installed.
newest() {
	compgen -c "$1" | grep -E "^${1//+/\\+}(-[0-9]+)?\$" | sort -V | tail -n 1
}

check_cxx() {
	local standard
	for standard in c++2b c++2a c++17; do
		"$1" -std=$standard -fsyntax-only -x c++ /dev/null 2>/dev/null && break
	done
	"$1" -std=$standard -o zoo "$PROGRAMS/names/zoo.cpp"
	check_symbols zoo
	check_run 'zoo::*,std::*@zoo,計算'
}

@test "C++ names from gcc" {
	require g++
	check_cxx "$(newest g++)"
}

@test "C++ names from clang" {
	require clang++
	check_cxx "$(newest clang++)"
}

@test "Rust names in both manglings" {
	require rustc
	rustc -o zoo "$PROGRAMS/names/zoo.rs"
	check_symbols zoo
	check_run 'zoo::*,*::area,*::twice'
	rustc -C symbol-mangling-version=v0 -o zoo "$PROGRAMS/names/zoo.rs"
	check_symbols zoo
	check_run 'zoo::*,*::area,*::twice'
}

@test "Fortran names, as printed and as written" {
	require gfortran
	gfortran -o zoo "$PROGRAMS/names/zoo.f90"
	check_symbols zoo
	check_run '*@zoo'
	profile TSCPROF_SYMBOLS='RELAX,solver::fill,smooth,tidy,refine' ./zoo
	assert_equal "$(report '[.functions[].name | sub("\\.[0-9]+$"; "")] | sort | join(" ")')" \
		'smooth_ solver::fill solver::refine solver::relax tidy'
}

@test "every function of libstdc++" {
	check_symbols -D "$($CXX -print-file-name=libstdc++.so.6)"
}

@test "every function of libLLVM" {
	local library
	library=$(PATH=$PATH:/sbin ldconfig -p | awk '/libLLVM/ { print $NF }' | sort -V | tail -n 1)
	[[ $library ]] || skip "libLLVM is not installed"
	check_symbols -D "$library"
}

@test "a name that no demangler reads still has its scopes, and selects itself" {
	printf '%s\n' _ZN2db4findEDZ _ZN2db4findEDY >symbols
	"$BATS_FILE_TMPDIR/paste_back" --accept-hashes <symbols
	run "$BATS_FILE_TMPDIR/paste_back" <symbols
	assert_contains "$output" 'db::find(#'
}

@test "a symbol that stands for gigabytes is given up on" {
	local symbol=_Z1fITk1Ci1AIiiEE digits=({3..9} {A..Z}) digit
	for digit in "${digits[@]}"; do
		symbol+="S0_IS${digit}_S${digit}_E"
	done
	bounded "$BATS_FILE_TMPDIR/paste_back" --accept-hashes <<<"$symbol"
}
