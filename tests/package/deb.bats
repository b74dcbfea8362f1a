#!/usr/bin/env bats
# The package that `make deb` has built. It is unpacked, and never installed.
load ../e2e/helpers

setup_file() {
	PACKAGE=$(printf '%s\n' "$BUILD"/tscprof_*.deb | sort -V | tail -n 1)
	export PACKAGE USR=$BATS_FILE_TMPDIR/usr
	dpkg-deb --extract "$PACKAGE" "$BATS_FILE_TMPDIR"
}

@test "lintian has no error or warning" {
	lintian --allow-root --fail-on error,warning "$PACKAGE"
}

@test "the stripped library and tools time imported functions and a program's own" {
	cat >own.c <<-'END'
		#include <tscprof.h>
		#include <unistd.h>

		__attribute__((noinline)) int own(void) { TSCPROF_SCOPE("region"); return getppid() < 0; }
		int main(void) { return own() + own(); }
	END
	read -ra flags < <(PKG_CONFIG_PATH=$USR/share/pkgconfig pkg-config --cflags tscprof)
	$CC -O1 "${flags[@]}" -o own own.c
	run -0 bounded "$USR/bin/tscprof" -e own,getppid ./own
	for name in own region getppid; do
		PATH=$USR/bin:$PATH assert_calls $name 2
	done
}

@test "the package has the manual, and refreshes the loader's cache" {
	diff -r "$ROOT/docs" "$USR/share/doc/tscprof/docs"
	assert_contains "$(dpkg-deb --info "$PACKAGE" triggers)" ldconfig
}
