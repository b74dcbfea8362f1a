#!/usr/bin/env bats
# Selecting by the name in the source, by file and by address; debug formats; and advice.
load helpers

setup() {
	enter_scratch
	[[ $(uname -m) == x86_64 ]] || skip 'only x86-64 patches code that has no padding'
}

teardown() {
	[[ -z ${server-} ]] || kill "$server"
}

build_files() {
	build_program names/files "$PROGRAMS/names/other_file.c" "$@"
}

record() {
	bounded tscprof -q "$@" >/dev/null
}

rows() {
	report '[.functions[] | "\(.name) \(.calls)"] | sort | join(", ")' "$@"
}

warnings() {
	report '.warnings[]' "$@"
}

address_of() {
	nm "$1" | awk -v name="$2" '$3 == name { sub(/^0*/, "0x", $1); print $1 }'
}

listed() {
	bounded tscprof --list --format=json "$@" | jq -r '[.functions[].name] | sort | join(" ")'
}

@test "a name selects what glibc's headers put in its place" {
	build_files -D_FILE_OFFSET_BITS=64 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
	profile TSCPROF_SYMBOLS=open,read,printf TSCPROF_ARGS=read:arg3,printf:arg2 ./files
	assert_equal "$(rows)" '__printf_chk 1, __read_chk 10, open64 10'
	assert_equal "$(warnings)" ''
	assert_equal "$(rows -e open)" 'open64 10'
	assert_equal "$(field __read_chk arg --by=arg)" 1
	assert_equal "$(field __printf_chk arg --by=arg)" null
}

@test "a glob with a literal part reaches the executable's own functions, and a lone star does not" {
	build_files
	profile TSCPROF_SYMBOLS='oth*' ./files
	assert_equal "$(rows)" 'other 10'
	profile TSCPROF_SYMBOLS='*' ./files
	assert_calls other 0
}

@test "a signature selects or excludes one overload, with the launcher and without" {
	build_library patterns/shapes
	build_program patterns/draw -lshapes
	record -e 'geo::Box::grow(int)' ./draw
	assert_equal "$(rows)" 'geo::Box::grow(int) 1'
	record -e 'geo::Box::grow,!geo::Box::grow(int)' ./draw
	assert_equal "$(rows)" 'geo::Box::grow(double) 1'
	profile TSCPROF_SYMBOLS='geo::Box::grow,!geo::Box::grow(int)' ./draw
	assert_equal "$(rows)" 'geo::Box::grow(double) 1'
	record -e 'geo::Box::grow(char)' ./draw
	assert_equal "$(rows)" ''
	assert_contains "$(warnings)" "as a report does, as in 'geo::Box::grow("
}

@test "a source file selects its functions, and not their namesakes" {
	build_files
	record -e '*@other_file.c' ./files
	assert_equal "$(rows)" 'helper 20, other 10'
	assert_equal "$(warnings)" ''
	record -e 'helper@names/files.c' ./files
	assert_equal "$(rows)" 'helper 10'
	record -e 'helper,other,!*@other_file.c' ./files
	assert_equal "$(rows)" 'helper 10'
	record --all ./files
	assert_equal "$(rows -e '@other_file.c')" 'helper 20, other 10'
	assert_equal "$(ls "$TMPDIR")" ''
}

@test "a directory for names that the launcher did not make is neither used nor removed" {
	mkdir "$TMPDIR/tscprof-names-XXXXXX"
	touch "$TMPDIR/tscprof-names-XXXXXX/kept"
	run -1 tscprof -q printenv TSCPROF_RUN_NAMES
	assert_equal "$(ls "$TMPDIR/tscprof-names-XXXXXX")" kept
}

@test "a glob does not miss glibc's private functions, even with its debug file" {
	build_files
	record -e 'parse_*,helper' ./files
	refute_contains "$(warnings)" 'may be missed'
	assert_equal "$(report '[.symbols[].name | select(. == "parse_tzname")]' symbols)" '[]'
}

@test "a source file goes by its whole path, wherever the compiler ran" {
	mkdir src out
	cp "$PROGRAMS"/names/{files,other_file}.c src
	(cd out && $CC -O2 -g -o ../files ../src/./files.c ../src/other_file.c)
	record -e "other@$PWD/src/other_file.c,main@work/src/files.c" ./files
	assert_equal "$(rows)" 'main 1, other 10'
	assert_equal "$(report '.symbols[].name' symbols -e '*@other_file.c')" other
}

@test "a path selects with .. on either side, and --list follows no link that a run would not" {
	mkdir bin lib
	$CC -O2 -g -fPIC -shared -o lib/libother.so "$PROGRAMS/names/other_file.c"
	$CC -O2 -g -o bin/files "$PROGRAMS/names/files.c" -Llib -lother -Wl,-rpath,\$ORIGIN/../lib
	local path
	for path in "$PWD/lib/libother.so" ../work/lib/libother.so ../names/other_file.c; do
		record -e "helper@$path" bin/files
		assert_equal "$(rows)" 'helper 20'
		assert_equal "$(listed -e "helper@$path" bin/files)" helper
	done
	ln -s libother.so lib/liblink.so
	record -e other@lib/liblink.so bin/files
	assert_contains "$(warnings)" 'matched no function'
	assert_equal "$(listed -e other@lib/liblink.so bin/files)" ''
}

@test "a name that its source file lacks is not blamed on the file" {
	build_files
	record -e othr@other_file.c ./files
	assert_contains "$(warnings)" "did you mean 'other'"
	run -0 bounded tscprof -e '*@absent.c' ./files
	assert_contains "$output" $'comes from absent.c\n'
	refute_contains "$output" 'only the tscprof command'
}

@test "a source file that cannot select says why" {
	build_files -g0
	run -0 profile TSCPROF_SYMBOLS='*@files.c' ./files
	assert_contains "$output" 'only the tscprof command reads'
	run -0 bounded tscprof -q -e '*@files.c' ./files
	assert_contains "$output" 'comes from files.c; files has no debug information'
	refute_contains "$output" 'only the tscprof command reads'
}

@test "an address selects a function, stripped or not" {
	build_files
	local address inside
	address=$(address_of files other)
	inside=$(printf '0x%08X' $((address + 1)))
	record -e "$address" ./files
	assert_equal "$(rows)" 'other 10'
	assert_equal "$(warnings)" ''
	strip files
	profile TSCPROF_SYMBOLS="$address@files" ./files
	assert_equal "$(rows -e "$address")" "$address 10"
	profile TSCPROF_SYMBOLS="$inside@files" ./files
	assert_equal "$(report '.functions[].calls')" 10
	profile TSCPROF_SYMBOLS=0x1@files ./files
	assert_contains "$(warnings)" 'no function with unwind information lies at that address'
}

@test "--list shows what a run selects, and runs nothing" {
	build_files -U_FORTIFY_SOURCE
	local patterns
	for patterns in 'o*,!*opt*' 'helper,read' '*@other_file.c' '!printf,!__stack*,!_Unw*'; do
		rm -f trace.bin
		run -0 bounded tscprof --list -e "$patterns" ./files
		[[ ! -e trace.bin ]]
		refute_contains "$output" "$(./files)"
		record -e "$patterns" ./files
		assert_equal "$(listed -e "$patterns" ./files)" "$(report '[.functions[].name] | sort | join(" ")')"
	done
	# The loader has such functions too, and libc has slots for its own.
	assert_equal "$(listed -e 'strtod,strncasecmp,strcspn,*@ld-linux*' ./files)" strtod
	run -0 bounded tscprof --list -e absent ./files
	assert_contains "$output" "'absent' selects no function"
}

@test "--list says which file lacks the debug information for a source file" {
	build_files
	run -0 bounded tscprof --list -e '*@other_file.c' ./files
	refute_contains "$output" 'no debug information'
	strip --strip-debug files
	run -0 bounded tscprof --list -e '*@other_file.c' ./files
	assert_contains "$output" 'files has no debug information'
}

@test "--list agrees with a run on what an address excludes" {
	build_library names/other_file
	build_program names/files -lother_file
	local helper inside other patterns
	helper=$(address_of libother_file.so helper)@libother_file
	other=$(address_of libother_file.so other)@libother_file
	inside=$(printf '%#x' $((${helper%@*} + 1)))@libother_file
	for patterns in "other,!$other" "other,$helper,!$helper" "other,helper@other_file.c,!$helper" \
		"other,$helper,!helper" "other,$inside,!$helper"; do
		record -e "$patterns" ./files
		assert_equal "$(rows)" 'other 10'
		assert_equal "$(listed -e "$patterns" ./files)" other
	done
}

@test "names come from MiniDebugInfo" {
	require xz
	build_files
	objcopy --only-keep-debug files mini
	objcopy -S -K helper -K other -K main mini
	xz mini
	strip files
	objcopy --add-section .gnu_debugdata=mini.xz files
	record -e other,strtod ./files
	assert_calls other 10
	assert_equal "$(field strtod caller --by=site)" helper
	profile TSCPROF_SYMBOLS=other ./files
	assert_contains "$(warnings)" 'tscprof reads its MiniDebugInfo'
}

@test "split debug information is read, and missed when it has gone" {
	local name
	for name in files other_file; do
		$CC -O2 -g -gsplit-dwarf -c "$PROGRAMS/names/$name.c"
	done
	$CC -o files files.o other_file.o
	record -e strtod ./files
	assert_equal "$(field strtod caller --by=site)" leaf
	assert_equal "$(warnings --by=site)" ''
	rm files.dwo
	assert_contains "$(warnings --by=site)" 'files.dwo is missing'
	run -0 bounded tscprof --list -e '*@files.c' ./files
	assert_contains "$output" 'files.dwo is missing'
}

@test "sections compressed with zstd are read, or said not to be" {
	build_files
	objcopy --compress-debug-sections=zstd files || skip "objcopy has no zstd"
	record -e strtod,absent ./files
	[[ $(field strtod caller --by=site) == leaf ]] ||
		assert_contains "$(warnings --by=site)" 'compressed with zstd'
	refute_contains "$(warnings)" 'with -g'
}

@test "debug files are fetched with --debuginfod, and never without" {
	require python3
	build_files -Wl,--build-id=0x0123456789abcdef
	mkdir -p served/buildid/0123456789abcdef
	objcopy --only-keep-debug files served/buildid/0123456789abcdef/debuginfo
	strip files
	python3 -u -m http.server --bind 127.0.0.1 --directory served 0 >requests 2>&1 3>&- &
	server=$!
	eventually grep -q 'port [0-9]' requests
	DEBUGINFOD_URLS=http://127.0.0.1:$(grep -oP 'port \K[0-9]+' requests)
	export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1

	bounded tscprof --annotate --by=site -e 'other,strtod,*@files.c' ./files
	bounded tscprof --list -e other ./files
	bounded tscprof compare --runs=2 -e other,strtod ./files 'sh -c "printenv DEBUGINFOD_URLS >>seen"'
	assert_equal "$(grep -cxF "$DEBUGINFOD_URLS" seen)" 2
	bounded tscreport symbols
	bounded tscreport annotate || true
	bounded tscreport export --format=html -o page.html
	assert_equal "$(field strtod caller --by=site)" null
	assert_equal "$(bounded tscprof -q -o other.bin -e 'x*' printenv DEBUGINFOD_URLS)" "$DEBUGINFOD_URLS"
	refute_contains "$(<requests)" GET

	run bounded tscreport --debuginfod
	[[ $output != *'needs libdebuginfod'* ]] || skip "libdebuginfod is not installed"
	assert_equal "$(field strtod caller --by=site --debuginfod)" leaf
	assert_contains "$(<requests)" 'GET /buildid/0123456789abcdef/debuginfo'
	record --debuginfod -e 'other,helper@files.c' ./files
	assert_equal "$(rows --debuginfod)" 'helper 10, other 10'
	DEBUGINFOD_URLS='' run -2 tscreport --debuginfod
	assert_contains "$output" 'needs the address of a server'
}

@test "a build with -g is not told to add it" {
	build_files
	record -e absent ./files
	assert_equal "$(warnings)" "'absent' matched no function"
	build_files -g0
	record -e absent ./files
	assert_contains "$(warnings)" 'with -g'
}

@test "patching is advised only where it was not asked for, and by the name that was typed" {
	echo 'long spare(long x) { return x * x + 77 * x; }' >spare.c
	build_files spare.c -rdynamic
	record -e 'spa*,spare' ./files
	assert_contains "$(warnings)" 'no other object imports it'
	refute_contains "$(bounded tscreport symbols)" 'to patch its code'
	record -e vdprintf ./files
	assert_contains "$(warnings)" "select 'vdprintf@libc"
}

@test "what is said of inlining fits the function" {
	build_program names/inlined
	record -e db::unmarked ./inlined
	assert_contains "$(warnings)" 'inlined everywhere'
	record -e db::marked ./inlined
	assert_equal "$(warnings)" ''
	assert_contains "$(report '.symbols[].note' symbols)" "timed by its region 'marking'"
	record -e db::partly ./inlined
	assert_calls 'db::partly(long)' 10
	assert_contains "$(warnings)" 'some calls were inlined'
	record -e db::mixed ./inlined
	assert_contains "$(warnings)" "'db::mixed(double)' is defined but not reachable"
}

@test "all of a stripped object is said to be only its exports" {
	build_files -rdynamic
	record -e '*@files' ./files
	refute_contains "$(warnings)" stripped
	strip files
	record -e '*@files' ./files
	assert_calls other 10
	assert_contains "$(warnings)" 'files is stripped'
}

@test "a name that is not found points to the user's library that is stripped, or lacks -g" {
	build_library names/other_file -s
	build_program names/files -lother_file
	record -e absent ./files
	assert_contains "$(warnings)" 'libother_file.so is stripped'
	refute_contains "$(warnings)" 'also stripped'
	build_program names/files -lother_file -s
	record -e absent ./files
	assert_contains "$(warnings)" '; files is stripped'
	[[ $(warnings) == *'also stripped: libother_file.so' ]]
	build_library names/other_file
	build_program names/files -lother_file -g0
	record -e absent ./files
	[[ $(warnings) == *'no debug information for files' ]]
}

@test "a name that is excluded is said to be, and not offered again" {
	build_files -Wl,-z,lazy
	local patterns
	for patterns in 'other,!oth*' 'other,!*@other_file.c' "other,!$(address_of files other)" \
		'strtod,!*@libc'; do
		record -e "$patterns" ./files
		assert_contains "$(warnings)" 'an exclusion leaves out'
		refute_contains "$(warnings)" 'did you mean'
	done
	record -e '*,!*@libc' ./files
	refute_contains "$(bounded tscreport symbols)" strtod
	record -e strtod@libwrong ./files
	assert_contains "$(warnings)" "did you mean 'strtod@libc"
}

@test "the name that is suggested selects every overload" {
	build_library patterns/shapes
	build_program patterns/draw -lshapes
	record -e 'Box::grow' ./draw
	assert_contains "$(warnings)" "did you mean 'geo::Box::grow'?"
	cat >signs.cpp <<-'EOF'
		struct Row {
			int operator*() { return 1; }
			int operator,(int) { return 2; }
			operator int() { return 3; }
		};
		int main() { Row row; return *row + (row, 0) + row - 6; }
	EOF
	$CXX -o signs signs.cpp
	local name
	for name in 'operator*()' 'operator,()' 'operator int()'; do
		record -e "$name" ./signs
		assert_contains "$(warnings)" "did you mean 'Row::$name'?"
		record -e "Row::$name" ./signs
		assert_equal "$(report '.functions[].calls')" 1
	done
}

@test "a glob that matches only inlined functions is not said to match nothing" {
	build_program names/inlined
	record -e 'db::unm*' ./inlined
	assert_contains "$(warnings)" "1 function matching 'db::unm*' (db::unmarked)"
}

@test "inlined Fortran procedures are known by the names in the source" {
	require gfortran
	gfortran -O2 -g -o inlined "$PROGRAMS/names/inlined.f90"
	local name
	for name in hidden solver::hidden tidy; do
		record -e $name ./inlined
		assert_contains "$(warnings)" "'$name' is defined but not reachable: it was inlined"
	done
	record -e both ./inlined
	assert_equal "$(report '.functions[].calls')" 1
	assert_equal "$(report '.symbols | length' symbols)" 1
	assert_contains "$(warnings)" 'some calls were inlined'
}
