# shellcheck shell=bash
# What this machine can do, found without tscprof: a broken tscprof must fail its tests, not skip
# them. The tests and tests/skips/unexpected both ask here.

PERF_PROBE_SOURCE=$(realpath "$(dirname "${BASH_SOURCE[0]}")/perf_probe.c")

# perf_probe ARGUMENT...: the status of perf_probe.c. A probe that cannot answer ends the shell,
# so that it is never taken for a refusal.
perf_probe() {
	local probe status=0
	probe=$(mktemp)
	cc -O2 -o "$probe" "$PERF_PROBE_SOURCE" || exit
	"$probe" "$@" || status=$?
	rm "$probe"
	((status <= 2)) || { echo "perf_probe $* ended with status $status" >&2 && exit 1; }
	return "$status"
}

# An event is TYPE/CONFIG, as in linux/perf_event.h.
counts_software_events() {
	perf_probe user 1/2 # page faults
}

counts_migrations() {
	perf_probe kernel 1/4
}

samples_cpu_clock() {
	perf_probe sample 1/0
}

has_pmu() {
	perf_probe user 0/0 || (($? == 2)) # cycles, even if others hold the counters
}

counts_instructions() {
	perf_probe user 0/1
}

samples_cycles() {
	perf_probe sample 0/0 0/1
}

# The CPUs of the top-down table in docs/counters.md, by vendor, family and model in hex. Hybrid
# ones are left out, as a test may run on an efficiency core.
has_topdown_cpu() {
	local intel='2a|2d|3a|3e|3c|3f|45|46|3d|47|4f|56|4e|5e|55|8e|9e|a5|a6|6a|6c|7d|7e|8c|8d|a7|8f|cf|ad|ae'
	awk -F '\t*: ' '{ cpu[$1] = $2 }
		END { printf "%s %x %02x\n", cpu["vendor_id"], cpu["cpu family"], cpu["model"] }' /proc/cpuinfo |
		grep -qxE "GenuineIntel 6 ($intel)|AuthenticAMD (19 [16-9a]|1a [0-2467])."
}

# Top-down takes cycles and four more counters at once. Branches stand in for those four.
counts_topdown() {
	has_topdown_cpu && perf_probe user 0/0 0/4 0/4 0/4 0/4
}

# Prints nothing where the kernel has no perf events.
paranoid_level() {
	cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null || true
}

# on_overlay DIRECTORY COMMAND...: runs it in an overlayfs, whose files end up in DIRECTORY/upper.
on_overlay() {
	mkdir -p "$1"/{lower,upper,work,merged}
	# shellcheck disable=SC2016 # for the inner shell
	unshare --map-root-user --mount bash -ec 'cd "$1"
		mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged
		cd merged; "${@:2}"' - "$@"
}

# can_contain DIRECTORY: as a container does, with an overlayfs and a pid namespace.
can_contain() {
	on_overlay "$1" unshare --pid --fork --mount-proc true 2>/dev/null
	local status=$?
	chmod -R u+rwx "$1"
	return $status
}

# on_btrfs DIRECTORY COMMAND...: runs it with a new, small btrfs mounted there.
on_btrfs() {
	mkdir -p "$1"
	truncate -s 130M "$1.image"
	mkfs.btrfs --quiet --force "$1.image" >/dev/null || return
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount bash -ec 'mount -o loop "$1.image" "$1"; "${@:2}"' - "$@"
}

# can_mount_btrfs DIRECTORY
can_mount_btrfs() {
	on_btrfs "$1" true 2>/dev/null
}

# kernel_is_at_least VERSION
kernel_is_at_least() {
	printf '%s\n' "$1" "$(uname -r)" | sort --check=quiet --version-sort
}

# glibc has the tunable from 2.39 on, and GNU ld the option from 2.42 on.
rewrites_plts() {
	[[ $(/lib64/ld-linux-x86-64.so.2 --list-tunables 2>/dev/null) == *plt_rewrite* &&
		$(ld --help) == *mark-plt* ]]
}

# Yama lets a process trace only its descendants, unless it is root's or the scope is 0.
may_trace_siblings() {
	local scope=0
	read -r scope 2>/dev/null </proc/sys/kernel/yama/ptrace_scope || true
	((scope == 0 || (scope < 3 && EUID == 0)))
}
