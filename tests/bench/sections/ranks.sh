# shellcheck shell=bash source-path=SCRIPTDIR/..
# Merging a large job. Each rank is a real run of the sqlite3 shell, given the variables that a
# launcher would set.
source "$(dirname "$0")/../library.bash"

readonly RANKS=4096 FEWER=512
readonly QUERY='with recursive n(i) as (select 1 union all select i + 1 from n where i < 300)
	select count(distinct hex(i * i)) from n'

seq 0 $((RANKS - 1)) | xargs -P "$(nproc)" -I @ env LD_PRELOAD="$PRELOAD" PMI_RANK=@ PMI_SIZE=$RANKS \
	TSCPROF_SYMBOLS='sqlite3_*' sqlite3 -init /dev/null -batch :memory: "$QUERY" >/dev/null
traces=(trace.*.bin)
tscreport --format=json "${traces[@]}" >merged.json
tscreport --format=json trace.0.bin | jq -e --slurpfile merged merged.json \
	"([.functions[].calls] | add) * $RANKS == ([\$merged[0].functions[].calls] | add)" >/dev/null

one_core=$(taskset -cp $$ | grep -o '[0-9]*$')
variant all milliseconds tscreport "${traces[@]}"
variant one-core milliseconds taskset -c "$one_core" tscreport "${traces[@]}"
variant by-rank milliseconds tscreport --by=rank "${traces[@]}"
variant html milliseconds tscreport export --format=html "${traces[@]}"
variant memory peak_kib tscreport "${traces[@]}"
variant memory-fewer peak_kib tscreport "${traces[@]:0:FEWER}"
measure 3

input_kib=$(du -ck --apparent-size "${traces[@]}" | tail -1 | cut -f1)
heading "Merging $RANKS ranks, $((input_kib / 1024)) MiB of traces"
target 'tscreport' "${least[all]} / 1000" '<=' 5 s
figure 'tscreport --by=rank' "${least[by-rank]} / 1000" s
figure 'tscreport export --format=html' "${least[html]} / 1000" s
target "speed-up on $(nproc) cores, for each core" "${least[one-core]} / ${least[all]} / $(nproc)" '>=' 0.6
figure 'memory' "${least[memory]} / 1024" MiB
target 'memory for each further rank / its trace' \
	"(${least[memory]} - ${least[memory-fewer]}) / ($RANKS - $FEWER) / ($input_kib / $RANKS)" '<=' 0.05
