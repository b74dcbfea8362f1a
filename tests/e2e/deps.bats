#!/usr/bin/env bats
# `make deps`, against stand-ins for the package manager.

load helpers

# stand_in NAME SHELL-LINE
stand_in() {
	printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

# shellcheck disable=SC2016 # The stand-ins expand their own arguments.
setup() {
	enter_scratch
	mkdir bin
	export LOG=$PWD/log MISSING=$PWD/missing PATH=$PWD/bin:$PATH
	touch "$LOG" "$MISSING"
	stand_in dpkg-query 'grep -qxF -- "$3" "$MISSING" || echo installed'
	stand_in apt-get 'sleep 0.2; echo "apt-get $*" | tee -a "$LOG"'
	stand_in sudo 'echo sudo >>"$LOG"; exec "$@"'
	stand_in id 'echo 0'
}

@test "deps leaves the package manager alone when nothing is missing" {
	make -C "$ROOT" deps FOR='demo test bench'
	assert_equal "$(<log)" ''
}

@test "deps installs only what is missing and needed" {
	printf '%s\n' zlib1g-dev sqlite3 bats >missing
	make -C "$ROOT" deps FOR=demo
	assert_equal "$(tail -n 1 log)" 'apt-get install -qy --no-install-recommends sqlite3 zlib1g-dev'
	refute_contains "$(<log)" sudo
}

@test "deps leaves out a package that this system does not have" {
	stand_in apt-cache 'exit 100'
	printf '%s\n' mold bats >missing
	make -C "$ROOT" deps FOR=test
	assert_equal "$(tail -n 1 log)" 'apt-get install -qy --no-install-recommends bats'
}

@test "deps uses sudo when it is not root" {
	stand_in id 'echo 1000'
	echo zlib1g-dev >missing
	make -C "$ROOT" deps
	assert_contains "$(<log)" sudo
}

@test "other goals wait for deps in a parallel make" {
	echo zlib1g-dev >missing
	run -0 make -s -C "$ROOT" -j8 help deps
	[[ $output == *'apt-get install'*'make demo'* ]]
}

@test "a failed installation stops the other goals" {
	stand_in apt-get 'exit 100'
	echo zlib1g-dev >missing
	run -2 make -s -C "$ROOT" deps help
	refute_contains "$output" 'make demo'
}
