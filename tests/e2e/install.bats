#!/usr/bin/env bats
# `make install`, from a copy of the sources that is then deleted.

load helpers

# make_copy ARGUMENT...: never touches the system's loader cache.
make_copy() {
	make -s -C "$BATS_FILE_TMPDIR/clone" -j "$(nproc)" BUILD=build \
		LDCONFIG="touch $BATS_FILE_TMPDIR/ldconfig-ran" "$@"
}

setup_file() {
	export PREFIX=$BATS_FILE_TMPDIR/prefix STAGE=$BATS_FILE_TMPDIR/stage
	cd "$BATS_FILE_TMPDIR" || return
	mkdir clone
	tar -C "$ROOT" --exclude=./build --exclude=.git -c . | tar -C clone -x
	find clone -type f | sort >sources
	make_copy install PREFIX=/opt/tscprof DESTDIR="$STAGE"
	[[ ! -e ldconfig-ran ]] || touch ldconfig-ran-for-stage
	make_copy install PREFIX="$PREFIX"
	find clone -path clone/build -prune -o -type f -print | sort >sources-after
	rm -rf clone
}

@test "building and installing write nothing among the sources" {
	diff "$BATS_FILE_TMPDIR"/sources{,-after}
}

@test "the installed library and reader work without the clone" {
	bounded env LD_LIBRARY_PATH="$PREFIX/lib" LD_PRELOAD=libtscprof.so TSCPROF_SYMBOLS=chdir \
		bash -c 'cd /; cd /'
	PATH=$PREFIX/bin:$PATH assert_calls chdir 2
}

@test "the installed launcher finds its library, even after the tree is moved" {
	run -0 bounded "$STAGE/opt/tscprof/bin/tscprof" -e chdir -- bash -c 'cd /; cat /proc/$$/maps; :'
	assert_contains "$output" "$STAGE/opt/tscprof/lib/libtscprof.so"
	assert_calls chdir 1
}

@test "manuals and completion are installed" {
	cd "$PREFIX/share"
	ls man/man1/{tscprof,tscreport}.1 bash-completion/completions/{tscprof,tscreport}
}

@test "pkg-config leads to the header" {
	local flags
	read -ra flags < <(PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig pkg-config --cflags tscprof)
	assert_equal "$(realpath -m "${flags[0]#-I}")" "$(realpath -m "$PREFIX/include")"
	[[ ! -d $ROOT/include ]] || diff -r "$ROOT/include" "$PREFIX/include"
}

@test "CMake finds the header and the library, in a tree that was moved" {
	require cmake
	cat >CMakeLists.txt <<-'END'
		cmake_minimum_required(VERSION 3.10)
		project(app C)
		find_package(tscprof 99 QUIET)
		if(tscprof_FOUND)
			message(FATAL_ERROR "found a version that does not exist")
		endif()
		find_package(tscprof 0.1 REQUIRED)
		add_executable(app app.c)
		target_link_libraries(app PRIVATE tscprof::tscprof)
		add_custom_target(profile ALL ${CMAKE_COMMAND} -E env LD_PRELOAD=${tscprof_PRELOAD} $<TARGET_FILE:app>)
	END
	printf '#include <tscprof.h>\nint main(void) { TSCPROF_SCOPE("all"); }\n' >app.c
	cmake -DCMAKE_PREFIX_PATH="$STAGE/opt/tscprof" .
	cmake --build .
	assert_calls all 1
}

@test "only an unstaged install by root refreshes the loader's cache" {
	[[ ! -e $BATS_FILE_TMPDIR/ldconfig-ran-for-stage ]]
	if ((EUID == 0)); then
		[[ -e $BATS_FILE_TMPDIR/ldconfig-ran ]]
	else
		[[ ! -e $BATS_FILE_TMPDIR/ldconfig-ran ]]
	fi
}

@test "uninstall removes all that was installed, and nothing else" {
	cp -R "$STAGE" stage
	touch stage/opt/tscprof/bin/neighbour
	make -s -C "$ROOT" uninstall PREFIX=/opt/tscprof DESTDIR="$PWD/stage"
	assert_equal "$(find stage ! -type d)" stage/opt/tscprof/bin/neighbour
}
