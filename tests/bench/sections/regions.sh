# shellcheck shell=bash source-path=SCRIPTDIR/..
# The accuracy and the cost of what tscprof.h offers.
source "$(dirname "$0")/../library.bash"

heading 'Regions and the stopwatch'
if [[ $(uname -m) != x86_64 ]]; then
	echo 'skipped: the chains are written for x86-64'
	exit
fi

# median_reading FILE CHAIN
median_reading() {
	sed -n "s/^$2 //p" "$1" | sort -g | awk '{ runs[NR] = $1 } END { print runs[int(NR / 2) + 1] }'
}

build_library callees
build_program regions -lcallees

for ((round = 0; round < ${ROUNDS:-9}; round++)); do
	profile ./regions lengths
	tscreport --format=json | jq -r '.functions[] | "\(.name) \(.trimmed_mean)"' >>region.readings
	./regions stopwatch >>stopwatch.readings
done
for way in region stopwatch; do
	for chain in {imul,add}_{30,90,300,3000,30000}; do
		length=${chain#*_}
		error=$(calculate "$(median_reading $way.readings "$chain") - $length")
		target "$way around $chain, error" "sqrt(($error) ^ 2)" '<=' \
			"$(calculate "$length > 150 ? $length * 0.02 : 3")" cycles
	done
done

variant empty ./regions empty
variant dormant ./regions marked
variant native-call ./regions called
variant region profile TSCPROF_OUTPUT=region.bin ./regions marked
variant dynamic profile ./regions dynamic
variant nested profile ./regions nested
variant call profile TSCPROF_OUTPUT=call.bin TSCPROF_SAMPLE=1 ./regions called
variant sampled profile TSCPROF_SAMPLE=64 ./regions marked
variant rate ./regions rate
measure 9
expect_calls marked 750000 region.bin
expect_calls leaf 750000 call.bin

echo
figure 'a region without the preload' "${least[dormant]} - ${least[empty]}" ns
figure 'a region' "${least[region]} - ${least[empty]}" ns
figure '  TSCPROF_SAMPLE=64' "${least[sampled]} - ${least[empty]}" ns
figure '  named at run time' "${least[dynamic]} - ${least[empty]}" ns
figure '  in nested pairs' "${least[nested]} - ${least[empty]}" ns
figure 'a wrapped call' "${least[call]} - ${least[native-call]}" ns
target 'region without the preload / plain call' \
	"(${least[dormant]} - ${least[empty]}) / (${least[native-call]} - ${least[empty]})" '<=' 1
target 'region / wrapped call' \
	"(${least[region]} - ${least[empty]}) / (${least[call]} - ${least[native-call]})" '<=' 1
target 'nested regions / region' "${least[nested]} / ${least[region]}" '<=' 1.2
target "finding the counter's rate" "${median[rate]}" '<=' 1.5 ms
