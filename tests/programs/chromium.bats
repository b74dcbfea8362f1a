#!/usr/bin/env bats
# Chromium's sandbox clones children with a zeroed thread block, and then installs seccomp filters.

load helpers

NOBODY=65534

# The user who runs Chromium may be unable to reach the build or the test's own directory.
setup() {
	enter_scratch
	require chromium
	outside=$(mktemp -d /tmp/tscprof-chromium.XXXXXX)
	chmod 777 "$outside"
	cp "$BUILD"/libtscprof*.so "$outside"
	cd "$outside" || return
	echo '<script>document.write("sum " + (6 * 7))</script>' >page.html
	chmod a+r ./*
}

teardown() {
	[[ -z ${outside:-} ]] || rm -rf "$outside"
}

# offline COMMAND...: as a user other than root, in a network namespace that leads nowhere.
offline() {
	if ((EUID == 0)); then
		bounded unshare --net setpriv --reuid=$NOBODY --regid=$NOBODY --clear-groups "$@"
	else
		bounded unshare --net --map-current-user "$@"
	fi
}

# browse [VARIABLE=VALUE...]: Debian's launcher script is left out, so the browser begins the run.
browse() {
	offline env HOME="$PWD" TMPDIR="$PWD" "$@" /usr/lib/chromium/chromium --headless \
		--disable-gpu --disable-background-networking --disable-component-update \
		--no-first-run --dump-dom "file://$PWD/page.html"
}

@test "chromium, with its sandbox on" {
	offline unshare --user true || skip "user namespaces are not allowed"
	browse >native
	assert_contains "$(<native)" "sum 42"
	for symbols in '' '*'; do
		browse LD_PRELOAD="$PWD/libtscprof.so" ${symbols:+"TSCPROF_SYMBOLS=$symbols@libc.so.6"} >profiled
		diff native profiled
		assert_trace_is_sound
	done
}
