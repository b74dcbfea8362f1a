#!/usr/bin/env bats
# Interpreters, virtual machines and compilers with every function wrapped.

# shellcheck disable=SC2016 # The scripts are expanded by the programs that run them.
load helpers

@test "node" {
	assert_as_native node "$WORKLOADS/workers.js"
}

@test "java" {
	assert_as_native java -XX:-UsePerfData "$WORKLOADS/Threads.java"
}

@test "a cgo program" {
	GOCACHE=$PWD/cache GOPROXY=off GOTOOLCHAIN=local go build -o callbacks "$WORKLOADS/callbacks.go"
	assert_as_native ./callbacks
	assert_calls qsort 32
}

@test "clang" {
	assert_as_native clang++ -O2 -S -o - "$WORKLOADS/containers.cpp"
}

@test "rustc, and the program that it builds" {
	assert_as_native sh -c 'rustc -O -o threads "$0" && cksum threads && ./threads' \
		"$WORKLOADS/threads.rs"
}

@test "perl" {
	assert_as_native perl -MPOSIX -MDigest::MD5=md5_hex -e '
		$| = 1;
		my %digests = map { $_ => md5_hex($_) } 1 .. 50000;
		print md5_hex(sort values %digests), "\n", POSIX::fmod(7, 4), "\n";
		eval { local $SIG{ALRM} = sub { die "alarm\n" }; alarm 1; sleep 60 };
		print $@;
		exit 3 unless fork;
		wait;
		print $? >> 8, `echo child`'
}

@test "bash, with a thousand children" {
	assert_as_native bash -c '
		trap "echo trapped" USR1
		kill -USR1 $$
		for i in {1..500}; do
			sum=$((sum + $(expr "$i" % 7)))
			(cd / && exec true)
		done
		paste <(seq 3) <(seq 4 6) | sort -r
		{ : "${unset_name?}"; } 2>/dev/null & wait $!
		echo "$sum $?"'
	assert_equal "$(echo trace*)" trace.bin
}

@test "git" {
	assert_as_native sh -ec '
		rm -rf origin clone
		git init -q -b main origin
		cp -R "$0"/* origin
		git -C origin add .
		git -C origin commit -qm first
		git -C origin gc -q
		git clone -q --no-local origin clone
		git -C clone fsck
		git -C clone grep --threads=4 -c include
		git -C clone log --stat' "$ROOT/tests/transparency"
}
