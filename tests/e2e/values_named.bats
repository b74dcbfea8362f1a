#!/usr/bin/env bats
# Parameters and fields by name, which the launcher looks up in debug information.
# shellcheck disable=SC2154

load helpers
load value_helpers

build_passer() {
	build_library values/subjects "$@"
	build_program values/passer -lsubjects -lm
}

# record VALUES COMMAND...
record() {
	run --separate-stderr -0 bounded tscprof --no-report --args="$1" -- "${@:2}"
}

kept() {
	report '.calls[].values' calls -e "$1"
}

@test "parameters and fields have their types, however the library was compiled" {
	for flags in -O0 -O2 '-O2 -gdwarf-4' '-O0 -gsplit-dwarf' '-O2 -fdebug-types-section'; do
		# shellcheck disable=SC2086
		build_passer $flags
		record "$(printf 'handle:%s,' deadline count 'request->'{length,path,method,next-\>length,header.urgent,code})$(
			printf 'by_value:%s,' after request.{weight,header.port,method[1],next-\>next-\>length} ret)" ./passer requests
		assert_equal "$flags $stderr$(kept handle)" "$flags "'{"deadline":"2.5","count":9,"request->length":512,"request->path":"/index","request->method":"POST","request->next->length":7,"request->header.urgent":1,"request->code":-4}'
		assert_equal "$(kept by_value)" '{"after":6,"request.weight":"0.75","request.header.port":8080,"request.method[1]":79,"request.next->next->length":"(bad pointer NULL)","ret":518}'
	done
}

@test "a type, a star and a position go with names" {
	build_passer
	record 'handle:arg1->path/str3,handle:request->code/id,multiply:*size,scale:ret,fail_with:ret,fail_with:errno' \
		./passer requests sizes=64 floats files
	assert_equal "$(kept handle)" '{"arg1->path":"/in…","request->code":-4}'
	assert_equal "$(report '.functions[] | select(.arg == "32..63").calls' --by=arg -e multiply)" 32
	assert_equal "$(kept scale)" '{"ret":"2.25"}'
	assert_contains "$(tscreport calls -e fail_with)" 'fail_with() = NULL EACCES'
	assert_equal "$(report '.runs[0].args | .[:22]')" 'handle:arg1->path/str3'
}

@test "an unsigned word has no sign, alone, among others or behind a pointer" {
	build_passer
	for values in count count,handle:deadline 'request->serial/u64' count/id arg2/u64; do
		record "handle:$values" ./passer large
		for view in calls --by=arg 'calls --format=json' '--by=arg --format=csv' 'export --format=chrome'; do
			# shellcheck disable=SC2086
			assert_contains "$values $view $(tscreport $view | tr -d ,)" 18446744073709551614
		done
	done
	record 'handle:request->serial' ./passer large
	assert_equal "$(kept handle)" '{"request->serial":-2}'
}

@test "a name that cannot be found is explained, and the rest is recorded" {
	build_passer
	record 'handle:size,handle:request->lenght,handle:*count,handle:deadline/i32,nowhere:size,handle:count' ./passer requests
	assert_contains "$stderr" 'handle:size is not recorded: handle in libsubjects.so has no parameter size; it has deadline, request, count'
	assert_contains "$stderr" 'has no field lenght in request; it has serial, header, length,'
	assert_contains "$stderr" 'has count, which is no pointer'
	assert_contains "$stderr" 'has deadline as another kind of number'
	assert_contains "$stderr" 'neither the program nor its libraries define nowhere'
	assert_equal "$(kept handle)" '{"count":9}'
	strip -g libsubjects.so
	record handle:count,handle:ret ./passer requests
	assert_equal "$stderr" 'tscprof: handle:count is not recorded: handle in libsubjects.so has no debug information'
	assert_equal "$(kept handle)" '{"ret":9}'
}

@test "the bare preload says that it cannot look names up" {
	build_passer
	run --separate-stderr -0 profile TSCPROF_ARGS=handle:count,handle:ret ./passer requests
	assert_contains "$stderr" 'only the tscprof command can look up'
	assert_equal "$(kept handle)" '{"ret":9}'
}

@test "a library that only a child program loads is named by its path" {
	build_passer
	record 'handle@./libsubjects.so:request->length' sh -c './passer requests; :'
	assert_equal "$(kept handle)" '{"request->length":512}'
}

@test "a struct may be defined in another unit, and namesakes keep their own types" {
	cat >one.c <<-'EOF'
		struct hidden;
		static __attribute__((noipa)) int peek(int size) { return size; }
		__attribute__((noipa)) int use(struct hidden *it) { return peek(!!it + 4); }
	EOF
	cat >two.c <<-'EOF'
		struct hidden { long unused; short size; } it = { 1, 77 };
		int use(struct hidden *it);
		static __attribute__((noipa)) int peek(int unused, double size) { return unused + size; }
		int main(void) { return use(&it) + peek(1, 0.5) == 0; }
	EOF
	$CC -O2 -g -fpatchable-function-entry=5 -o both one.c two.c
	record 'use:it->size,peek:size' ./both
	assert_equal "$(kept use) $(kept peek | tr -d '\n')" '{"it->size":77} {"size":5}{"size":"0.5"}'
}

@test "C++ has this, references, bases, strings, overloads and classes that stay in memory" {
	require clang++
	for compiler in 'g++ -O0' 'g++ -O2 -fno-ipa-sra' 'clang++ -O0 -fstandalone-debug'; do
		# shellcheck disable=SC2086
		CXX=${compiler%% *} build_program values/classes ${compiler#* }
		record "$(printf 'shop::Basket::add:%s,' times 'this->'{owner,size,price})shop::wrap:note,shop::wrap:layers,shop::Basket::add(shop::Item const&, int):item.price" ./classes
		assert_equal "$compiler $stderr$(kept 'shop::*')" "$compiler "'{"times":3,"this->owner":"Ada","this->size":200,"this->price":12,"item.price":12}
{"times":4,"this->owner":"Ada","this->size":200,"this->price":48}
{"note":"fragile","layers":5}'
	done
}

@test "Fortran's arguments are read through their addresses" {
	require gfortran
	for level in -O0 '-O2 -fno-inline -fno-ipa-cp -fno-ipa-sra'; do
		# shellcheck disable=SC2086
		gfortran $level -g -o solver "$PROGRAMS/values/solver.f90"
		record solve_:n,solve_:alpha ./solver
		assert_equal "$(kept solve_)" '{"n":300,"alpha":"1.5"}'
	done
}

@test "an array whose shape only the run knows is not indexed" {
	require gfortran
	cat >shapes.f90 <<-'EOF'
		module shapes
		contains
		  subroutine scale(row, grid, line)
		    integer :: row(:), grid(2, 3), line(2)
		    row = row * grid(1, 2) * line(2)
		  end subroutine
		end module
		use shapes
		integer :: row(2) = 1
		call scale(row, reshape([1, 2, 3, 4, 5, 6], [2, 3]), [7, 8])
		end
	EOF
	gfortran -g -o shapes shapes.f90
	record 'shapes::scale:row[1],shapes::scale:grid[0][1],shapes::scale:line[1]' ./shapes
	assert_equal "$(grep -c 'is not recorded' <<<"$stderr") $(kept shapes::scale)" '2 {"line[1]":8}'

	echo 'int pick(int n, int grid[n][n]) { return grid[1][0]; }
		int main(void) { return pick(2, (int[2][2]){ { 1, 2 }, { 0, 4 } }); }' >grid.c
	$CC -g -o grid grid.c
	record 'pick:grid[1][1],pick:grid[0][1]' ./grid
	assert_contains "$stderr" 'has grid with a shape that only the run decides'
	assert_equal "$(kept pick)" '{"grid[0][1]":2}'
}

@test "a result or a position that the optimiser may have changed is right or is said to be missing" {
	require clang
	for compiler in {gcc,clang}' -O'{0,2}; do
		$compiler -g -o optimised "$PROGRAMS/values/optimised.c"
		run --separate-stderr -0 bounded tscprof --no-report -e 'ignored,constant,shifted,plain' \
			--args=ignored:ret,constant:ret,shifted:arg2,plain:arg1 ./optimised
		recorded_values >found
		assert_equal "$compiler $(comm -13 <(sort <<<"$output") found)" "$compiler "
		assert_equal "$(($(wc -l <found) + $(grep -c 'is not recorded' <<<"$stderr")))" 4
		assert_contains "$(<found)" plain:arg1
		[[ $compiler != *-O0 || -z $stderr ]]
	done
}

@test "a result that is no number is left out, unless a type asks for its register" {
	cat >results.c <<-'EOF'
		struct pair { int first, second; };
		struct pair paired(void) { return (struct pair){ 7, 8 }; }
		void nothing(void) {}
		long number(void) { return 9; }
		int main(void) { nothing(); return paired().first + number() - 16; }
	EOF
	$CC -g -fpatchable-function-entry=5 -o results results.c
	TSCPROF_SYMBOLS=paired,nothing,number record paired:ret,nothing:ret,number:ret ./results
	assert_contains "$stderr" 'paired in results returns a struct'
	assert_contains "$stderr" 'nothing in results returns nothing'
	assert_equal "$(recorded_values)" 'number:ret 9'
	TSCPROF_SYMBOLS=paired record paired:ret/i32 ./results
	assert_equal "$stderr$(recorded_values)" 'paired:ret 7'
	$CC -g1 -fpatchable-function-entry=5 -o results results.c
	TSCPROF_SYMBOLS=number record number:ret ./results
	assert_equal "$stderr$(recorded_values)" 'number:ret 9'
}

@test "libm's long double is not read as an integer, nor is an emptied block a failure" {
	cat >odd.c <<-'EOF'
		#include <errno.h>
		#include <math.h>
		#include <stdlib.h>
		int main(int argc, char **argv) { errno = EACCES; return realloc(malloc(1), 0) || lroundl(sinl(argc)) < 0; }
	EOF
	$CC -fno-builtin -o odd odd.c -lm
	record sinl:arg1,sinl:ret,lroundl:arg1,lroundl:ret,realloc:arg2,realloc:ret ./odd
	assert_contains "$stderr" 'sinl:arg1 is not recorded: sinl in libm'
	assert_equal "$(recorded_values)" $'lroundl:ret 1\nrealloc:arg2 0\nrealloc:ret NULL'
}

@test "a function's local alias is no clone" {
	echo '__attribute__((noinline)) int inner(int n) { return n * 3; }
		int outer(int n) { return inner(n) + 1; }' >alias.c
	$CC -O2 -g -fPIC -fno-semantic-interposition -shared -o libalias.so alias.c
	echo 'int inner(int); int main(void) { return inner(2) - 6; }' | $CC -o app -x c - -x none ./libalias.so
	TSCPROF_SYMBOLS=inner record inner:arg1 ./app
	assert_equal "$stderr$(recorded_values)" 'inner:arg1 2'
}

@test "results past the limit of lookups are said to have no type" {
	{
		printf 'double f%d(void) { return 0.5; }\n' {1..4100}
		echo 'int main(void) { return 0; }'
	} | $CC -g -o many -x c -
	record 'f[0-9]*@many:ret' ./many
	assert_contains "$stderr" 'ret is a bare register in 4 functions'
}

@test "every value of random signatures is found" {
	require clang
	make_random_program
	for compiler in {gcc,clang}' -O'{0,2}; do
		$compiler -g -DLINKAGE='__attribute__((weak))' -o random random.c
		record "$(cut -d' ' -f1 passed)" ./random
		assert_equal "$compiler $stderr$(diff passed <(recorded_values))" "$compiler "
	done
}

@test "where the compiler may move or drop parameters, a value is right or is said to be missing" {
	require clang
	make_random_program
	for compiler in gcc clang; do
		$compiler -O2 -g -DLINKAGE=static -o random random.c
		record "$(cut -d' ' -f1 passed)" ./random
		recorded_values >found
		assert_equal "$compiler $(comm -13 passed found)" "$compiler "
		assert_equal "$(($(wc -l <found) + $(grep -c 'is not recorded' <<<"$stderr")))" "$(wc -l <passed)"
		(($(wc -l <found) > $(wc -l <passed) / 10))
	done
}
