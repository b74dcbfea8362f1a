# shellcheck shell=bash source-path=SCRIPTDIR/..
# What each tool reads for functions of known length: the median over runs of the trimmed mean.
source "$(dirname "$0")/../library.bash"

heading 'Functions of known length, as read in core cycles'
if [[ $(uname -m) != x86_64 ]]; then
	echo 'skipped: the chains are written for x86-64'
	exit
fi

readonly CHAINS='imul_*,add_*,crc32_*,mixed_*,inflight_*'

# Each of these prints one "FUNCTION CYCLES" line per function.

# read_by_tscprof PROGRAM-ROUNDS [VARIABLE=VALUE...]
read_by_tscprof() {
	profile TSCPROF_SYMBOLS="$CHAINS,parent_*,child_*" TSCPROF_SAMPLE=1 "${@:2}" ./known_lengths "$1"
	tscreport --format=json | jq -r '.functions[] | "\(.name) \(.trimmed_mean)"'
}

read_by_uftrace() {
	with_uftrace --nest-libcall ./known_lengths 2
	uftrace replay --no-pager --output-fields=duration |
		sed -nE 's/^ *([0-9.]+) us \| *(\} \/\* )?([a-z0-9]+_[0-9]+)\b.*/\3 \1/p' |
		sort -k1,1 -k2g | awk -v ghz="$(reading native ghz)" '
			{ running[$1] += $2; sum[$1, ++count[$1]] = running[$1] }
			END {
				for (name in count) {
					kept = int(count[name] * 0.99)
					print name, sum[name, kept] / kept * 1000 * ghz
				}
			}'
}

# reading TOOL FUNCTION
reading() {
	sed -n "s/^$2 //p" "$1.readings" | sort -g |
		awk '{ runs[NR] = $1 } END { if (!NR) exit 1; print runs[int(NR / 2) + 1] }'
}

# row FUNCTION TRUE-CYCLES TOLERANCE
row() {
	local tool cycles error
	printf '%-15s' "$1"
	for tool in native uftrace none cpuid sample full; do
		cycles=$(reading "$tool" "$1")
		printf '%9.1f' "$cycles"
	done
	error=$(calculate "$cycles - $2")
	printf '%+9.1f  target +-%-6.1f ' "$error" "$3"
	verdict "($error) ^ 2 <= $3 ^ 2"
}

build_library chains -fno-optimize-sibling-calls
build_program known_lengths -lchains

for ((round = 0; round < ${ROUNDS:-5}; round++)); do
	./known_lengths 15 check >>native.readings
	read_by_tscprof 20 >>full.readings
	read_by_tscprof 20 TSCPROF_FENCE=none >>none.readings
	read_by_tscprof 3 TSCPROF_FENCE=cpuid >>cpuid.readings
	read_by_tscprof 100 TSCPROF_SAMPLE=64 >>sample.readings
	read_by_tscprof 20 TSCPROF_SYMBOLS='parent_*' >>alone.readings
	read_by_uftrace >>uftrace.readings
done

echo "A name gives the true length; 'native' confirms it from calls made back to back."
printf '%-15s%9s%9s%9s%9s%9s%9s%9s\n' '' native uftrace none cpuid sample default error
mapfile -t functions < <(awk '/_/ && !seen[$1]++ { print $1 }' native.readings)
for function in "${functions[@]}"; do
	length=${function##*_}
	if [[ $function == parent_* ]]; then
		# Judged against its own reading when its ten children are not wrapped.
		length=$(reading alone "$function")
		row "$function" "$length" "$(calculate "$length * 0.05")"
	else
		row "$function" "$length" "$(calculate "$length > 150 ? $length * 0.02 : 3")"
	fi
done
