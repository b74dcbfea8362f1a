#!/usr/bin/env bats
# A loader may turn PLT entries into direct jumps, which no longer read their slots.

load helpers

setup() {
	[[ $(uname -m) == x86_64 ]] || skip 'for x86-64 only'
	enter_scratch
	echo 'long walk(long); int main(void) { return walk(10) != 10; }' >walker.c
}

@test "calls are counted through a PLT that was rewritten as glibc does it" {
	local flags
	for flags in -fcf-protection=none '-fcf-protection=full -Wl,-z,ibtplt' -DJMPABS; do
		# shellcheck disable=SC2086 # Each flag is a word.
		build_library rewritten_plt -fno-builtin -Wl,-z,now $flags
		$CC -o walker walker.c ./librewritten_plt.so
		[[ $flags == -DJMPABS ]] || ./walker
		profile TSCPROF_SYMBOLS=labs ./walker
		assert_calls labs 10
	done
}

@test "calls are counted through a PLT that glibc has rewritten" {
	rewrites_plts || skip 'glibc or the linker is too old to rewrite a PLT'
	echo 'long labs(long); long walk(long n) { return n ? labs(-1) + walk(n - 1) : 0; }' >walk.c
	local flags level
	for flags in -fcf-protection=none '-fcf-protection=full -Wl,-z,ibtplt'; do
		# shellcheck disable=SC2086 # Each flag is a word.
		$CC -fno-builtin -fPIC -shared -Wl,-z,now,-z,mark-plt $flags -o libwalk.so walk.c
		$CC -o walker walker.c ./libwalk.so
		for level in 1 2; do
			run -0 profile GLIBC_TUNABLES=glibc.cpu.plt_rewrite=$level LD_DEBUG=bindings \
				TSCPROF_SYMBOLS=labs,walk ./walker
			assert_contains "$output" "changing 'labs' PLT entry"
			assert_calls labs 10
			assert_calls walk 11
		done
	done
}
