#!/usr/bin/env bats
# A program that starts as another user records into an annex, which is part of the run.
# shellcheck disable=SC2016 # Some commands are for an inner shell.

load faults

AS_NOBODY=(setpriv --reuid=65534 --regid=65534 --clear-groups)

# Bats's own directories are closed to other users, and the build tree may be. So the programs are
# in an open directory, and only the trace is in the working one.
setup() {
	require_root
	enter_scratch
	open=$(TMPDIR='' mktemp -d)
	chmod 755 "$open"
	cp "$BATS_FILE_TMPDIR"/{actor,libticks.so} "$BUILD"/{tscprof,tscreport,libtscprof*.so} "$open"
	PATH=$open:$PATH PRELOAD=$open/libtscprof.so
	export TSCPROF_SYMBOLS=tick,nest,during
}

teardown() {
	local annex
	for annex in $(cat "$BATS_TEST_TMPDIR/annexes" 2>/dev/null) $(annexes 2>/dev/null); do
		rm -f "$annex"
	done
	rm -rf "${open:-}"
}

annexes() {
	report '.runs[0].annexes // empty' "$@" | tee -a "$BATS_TEST_TMPDIR/annexes"
}

has_ticks() {
	[[ $(field tick calls 2>/dev/null) == "$1" ]]
}

@test "the launcher follows every way to change user, and leaves one file" {
	local way
	for way in 'runuser -u nobody -- actor ticks=7' "${AS_NOBODY[*]} actor ticks=7" \
		"su -s $open/actor nobody ticks=7" "actor nobody "{exec,vfork,spawn}"=$open/actor"; do
		# shellcheck disable=SC2086 # A way is several words.
		run -0 bounded tscprof -q $way
		assert_equal "$output" ''
		assert_calls tick 7
		# A newer PAM starts a setgid helper, which cannot be recorded.
		assert_equal "$(warnings | grep -v unix_chkpwd)$(annexes)" ''
		assert_equal "$(report '[(.runs | length), .runs[0].exit_status]')" '[1,0]'
		assert_equal "$(stat -c '%U %a' trace.bin)" 'root 600'
		assert_trimmed
	done
	assert_files trace.bin trace.bin.old
}

@test "calls before and after the change are one run, in every view" {
	bounded tscprof -q actor ticks=1 nobody ticks=10 system='actor ticks=100 fork=1000 thread=5' \
		spawn="$open/actor"
	assert_calls tick 1123
	assert_equal "$(report '[.functions[].calls] | sort' --by=process -e tick)" '[7,11,105,1000]'
	assert_equal "$(report '.calls_kept' calls -e tick)" 1123
	assert_equal "$(report '[.tree[].calls] | add' tree)" 1123
}

@test "the annex is closed to all but its user, and lies beside the trace if it can" {
	profile runuser -u nobody -- actor ticks=7
	assert_calls tick 7
	assert_equal "$(stat -c '%U %a' "$(annexes)")" 'nobody 600'
	mkdir -m 1777 "$open/shared"
	profile TSCPROF_OUTPUT="$open/shared/" runuser -u nobody -- actor ticks=7
	assert_equal "$(dirname "$(annexes "$open/shared/trace.bin")")" "$open/shared"
	run -1 runuser -u nobody -- cat "$open/shared/trace.bin"
}

@test "each user has one annex, however many programs start at once" {
	profile sh -c 'for i in $(seq 20); do for user in 65533 65534; do
		setpriv --reuid=$user actor ticks=3 & done; done; wait'
	assert_calls tick 120
	assert_equal "$(annexes | wc -w)$(warnings)" 2
}

@test "an annex may have an annex" {
	bounded tscprof -q setpriv --reuid=65533 --inh-caps=+setuid --ambient-caps=+setuid \
		sh -c 'actor ticks=1; actor ticks=10 user=65534 exec=$0' "$open/actor"
	assert_calls tick 18
	assert_equal "$(warnings)$(annexes)" ''
}

@test "a program that cannot read the config file still has its settings" {
	unset TSCPROF_SYMBOLS
	printf 'nest\nargs = nest:arg1\ncounters = page-faults\nclock = monotonic\n' >closed.conf
	bounded tscprof -q -c closed.conf runuser -u nobody -- actor ticks=7 nest=3
	assert_equal "$(report '[.functions[] | [.name, .arg, (.counters | keys[])]]' --by=arg)" \
		'[["nest",0,"page-faults"],["nest",1,"page-faults"],["nest",2,"page-faults"]]'
}

@test "a kill loses nothing, with the launcher or without" {
	run -137 bounded tscprof -q "${AS_NOBODY[@]}" actor ticks=50000 end=kill
	assert_calls tick 50000
	assert_equal "$(report '.runs[0].exit_status')$(annexes)" null
	run -137 profile "${AS_NOBODY[@]}" actor ticks=50000 end=kill
	assert_calls tick 50000
	assert_contains "$(warnings)" 'a kill or a crash; in flight, so counted but not timed: during'
}

@test "a daemon is seen live, can be resumed, and keeps the trace's name" {
	mkfifo -m 666 "$open/gate"
	bounded tscprof -q --paused runuser -u nobody -- \
		actor ticks=1 detach meet="$open/gate" ticks=10 meet="$open/gate" 3>&- >/dev/null 2>&1
	assert_equal "$(report '.runs[0].running')" true
	bounded tscprof resume
	bounded sh -c ': >"$0"' "$open/gate"
	eventually has_ticks 10
	run -0 profile actor ticks=1
	bounded sh -c ': >"$0"' "$open/gate"
	assert_contains "$output" 'is still being written'
	assert_calls tick 10
}

@test "a program keeps to a filter that was installed after its annex was made" {
	build_program faults/jailed -lticks -lseccomp -L"$open"
	mv jailed "$open"
	bounded jailed forbid=acct || skip "the kernel refuses this sandbox"
	profile sh -c '"$@" actor ticks=1 &&
		jailed forbid=flock,madvise,kill "shell=$* actor ticks=10" &&
		jailed forbid=getrusage "shell=$* actor ticks=100"' sh "${AS_NOBODY[@]}"
	assert_calls tick 111
}

@test "a missing annex is named, and a copy beside the trace will do" {
	profile runuser -u nobody -- actor ticks=7
	local annex
	annex=$(annexes)
	cp "$annex" copy
	rm "$annex"
	assert_contains "$(warnings)" "another user are in $annex, which cannot be read"
	refute_contains "$(warnings)" 'not recorded ('
	refute_contains "$(tscreport)" 'none lost'
	mv copy "${annex##*/}"
	assert_calls tick 7
}

@test "only a regular file of that user and that run is taken for an annex" {
	profile runuser -u nobody -- actor ticks=5
	mv "$(annexes)" other_run
	profile runuser -u nobody -- actor ticks=7
	local annex plant
	annex=$(annexes)
	mv "$annex" real
	for plant in 'ln -s "$PWD/real" "$0"' 'mkfifo "$0"' 'cp -p other_run "$0"' \
		'cp real "$0" && chown 65533 "$0"' ': >"$0"'; do
		rm -f "$annex"
		sh -c "$plant" "$annex"
		assert_calls tick 0
		assert_contains "$(warnings)" 'which cannot be read'
	done
}

@test "a name that another user has taken is passed over" {
	mkdir -m 1777 "$open/shared"
	profile TSCPROF_OUTPUT="$open/shared/" sh -c 'taken=$0/tscprof.${TSCPROF_RUN%-*}.65534.annex
		cp "$TSCPROF_RUN_TRACE" "$taken" && chown 65533 "$taken" && chmod 666 "$taken" &&
		cp "$taken" before && "$@" && cmp "$taken" before' "$open/shared" "${AS_NOBODY[@]}" actor ticks=7
	assert_calls tick 7 "$open/shared/trace.bin"
	refute_contains "$(annexes "$open/shared/trace.bin")" shared
}

@test "any damage to an annex leaves the rest of the report" {
	profile actor ticks=1 nobody system='actor nest=5 fork=5'
	local annex round
	annex=$(annexes)
	cp "$annex" whole
	RANDOM=${TEST_SEED:-1}
	for round in {1..40}; do
		cat whole >"$annex"
		for _ in {1..20}; do
			printf '%b' "\\x$((RANDOM % 100))" | dd of="$annex" conv=notrunc bs=1 status=none \
				seek=$((RANDOM % (round % 2 ? 1024 : 16384)))
		done
		assert_equal "$(report '[.functions[] | select(.command | contains("nobody")) | .calls]' \
			--by=process)" '[1]'
	done
}

@test "an annex that is mostly a hole is not copied" {
	run -0 bounded tscprof -q sh -c '"$@"; for annex in /var/tmp/tscprof."${TSCPROF_RUN%-*}".*; do
		truncate -s 64G "$annex"
		printf "\0\0\0\20\0\0\0\20" | dd of="$annex" bs=1 seek=384 conv=notrunc status=none; done' \
		sh "${AS_NOBODY[@]}" actor ticks=7
	assert_contains "$output" 'File too large'
	assert_size_below 3000
	assert_calls tick 7
}

@test "a user who may not read the library is named as the cause" {
	mkdir -m 700 closed
	cp "$PRELOAD" closed
	run -0 bounded env LD_PRELOAD="$PWD/closed/libtscprof.so" runuser -u nobody -- actor ticks=7
	assert_contains "$(warnings)" 'cannot read libtscprof.so): actor; install tscprof where'
	assert_equal "$(annexes)" ''
}

@test "a setuid program is named as that" {
	install -m 4755 -o 65533 /usr/bin/id "$open/gaining"
	[[ $("$open/gaining" -u) == 65533 ]] || skip "setuid has no effect here"
	profile "$open/actor" spawn="$open/gaining"
	assert_contains "$(warnings)" "(setuid or setgid): $open/gaining; "
}

@test "a program that can have no annex is named" {
	profile prlimit --fsize=1000 "${AS_NOBODY[@]}" actor ticks=7
	assert_contains "$(warnings)" '1 program was not recorded (started without access to the trace): actor'
}

@test "merged processes that changed user are counted once, and hide no unrecorded program" {
	echo 'int main(void) { return 0; }' | $CC -static -o "$open/lonely" -x c -
	bounded tscprof -q sh -c 'lonely; "$@" "$0/lonely"; i=0
		while [ $((i += 1)) -le 1500 ]; do "$@" "$0/actor" ticks=1; done' "$open" "${AS_NOBODY[@]}"
	assert_calls tick 1500
	assert_equal "$(report '[.functions[] | select(.merged)] | length > 0' --by=process)" true
	assert_contains "$(warnings)" "2 programs were not recorded (statically linked): $open/lonely"
	assert_equal "$(warnings | grep -c 'not recorded')" 1
	# The two that only ran the static program may be missed.
	(($(report '.runs[0].processes') >= 1501 && $(report '.runs[0].processes') <= 1503))
}

@test "a cleared environment is the one cause that is named" {
	TSCPROF_SYMBOLS=tick profile env -i "$open/actor" ticks=7
	assert_contains "$(warnings)" "'tick' matched no function in the programs that were recorded"
	refute_contains "$(warnings)" stripped
}
