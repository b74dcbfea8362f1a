#!/usr/bin/env bats
# Builds that lack the optional libraries, or find them in a private prefix.

load helpers

# rebuild DIRECTORY ARGUMENT...: starts from this build's objects, so it compiles only a few.
rebuild() {
	mkdir -p "$1"
	cp -a --update "$BUILD"/{obj,optional-flags} "$1"
	make -s -C "$ROOT" BUILD="$1" CC="$CC" "${@:2}"
}

setup_file() {
	export BARE=$BATS_FILE_TMPDIR/bare
	rebuild "$BARE" WITHOUT='zydis capstone libiberty' 2>"$BATS_FILE_TMPDIR/notes"
}

build_own() {
	[[ $(uname -m) == x86_64 ]] || skip 'only x86-64 patches code that has no padding'
	build_library patch/exports -Wl,-Bsymbolic
	build_program patch/own -lexports
}

@test "the build names each library that it lacks, and links none of them" {
	for library in 'Zydis 4' Capstone libiberty; do
		assert_contains "$(<"$BATS_FILE_TMPDIR/notes")" "built without $library"
	done
	run -0 nm "$BARE/tscreport"
	refute_contains "$output" ZydisDecoderInit
	refute_contains "$output" cplus_demangle
}

@test "without Zydis, calls into libraries are counted, and the report says why others are not" {
	build_own
	run -0 bounded "$BARE/tscprof" -e exported_outer,parse_line ./own
	assert_contains "$output" 'built without Zydis 4'
	assert_calls exported_outer 10
}

@test "without its decoder, annotate says so" {
	samples_cpu_clock || skip 'this kernel allows no sampling'
	build_program annotate/burner
	bounded "$BARE/tscprof" --annotate ./burner
	run bounded "$BARE/tscreport" annotate in_main
	assert_contains "$output" 'built without'
}

@test "without libiberty, C++ names are still readable and overloads apart" {
	build_program annotate/overloads
	profile TSCPROF_SYMBOLS=shapes::area ./overloads
	PATH=$BARE:$PATH run -0 report '[.functions[].name | select(startswith("shapes::area("))] | unique | length'
	assert_equal "$output" 2
}

# patches_with LDFLAGS: with a Zydis of another name in ./linked, which is in ./private at run time.
patches_with() {
	mkdir -p linked private
	sed 's/libZydis\.so\./libZydiz.so./' "$zydis" | tee linked/libZydis.so >"private/${soname/Zydis/Zydiz}"
	rm -f build/*.so
	rebuild "$PWD/build" preload LDFLAGS="$1"
	assert_contains "$(readelf --dynamic build/libtscprof-patch.so)" libZydiz
	PRELOAD=$PWD/build/libtscprof.so profile TSCPROF_SYMBOLS=parse_line ./own
	assert_calls parse_line 10
}

@test "Zydis is found in a private prefix, by either kind of run path or by where it was linked" {
	build_own
	local zydis soname
	zydis=$($CC -print-file-name=libZydis.so)
	soname=$(readelf --dynamic "$BUILD/libtscprof-patch.so" | grep -o 'libZydis[.a-z0-9]*') ||
		skip 'Zydis is not a shared library here'
	patches_with "-L$PWD/linked -Wl,--enable-new-dtags,-rpath,/nowhere::$PWD/private"
	patches_with "-L$PWD/linked -Wl,--disable-new-dtags,-rpath,$PWD/private"
	patches_with "-L$PWD/linked -Wl,-rpath,\\\$\$ORIGIN/../private"
	ln -s "${soname/Zydis/Zydiz}" private/libZydis.so
	patches_with "-L$PWD/private"
}

@test "make zydis refuses sources that are not the expected ones" {
	mkdir zydis
	tar -czf zydis/zydis_4.1.1.orig.tar.gz -T /dev/null
	cp zydis/zydis_4.1.1.orig.tar.gz zydis/zycore-c_1.5.2.orig.tar.gz
	run -2 make -s -C "$ROOT" zydis SYSTEM_HAS_ZYDIS= ZYDIS_DIRECTORY="$PWD/zydis"
	assert_contains "$output" 'did NOT match'
	[[ ! -e zydis/zydis ]]
}
