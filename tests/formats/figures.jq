# Compares what a release read from its own traces with what a later reader does.

# A listing of every call would be far larger than its trace, so its middle is kept as sums.
def condense:
	if .view | startswith("calls") then
		.output |= (
			.sums = (.calls | group_by([.name, .process, .thread, .depth]) | map(
				(.[0] | {name, process, thread, depth}) + {
					calls: length,
					duration: (map(.duration) | add),
					value: (map(.value) | add),
					start_ns: (map(.start_ns) | add)
				}))
			| .calls |= .[:15] + .[15:][-15:])
	else . end;

def only($keys): with_entries(select(.key | IN($keys[])));

def all_timed: .calls == .timed;

# Gives each row a key, so that the order of the rows does not matter.
def keyed(labels):
	group_by([labels]) | map({key: (.[0] | [labels | values | tostring] | join(" ")), value: .})
	| from_entries;

def lasting_run: only([
	"command", "started", "seconds", "paused_seconds", "ending", "exit_status", "cut_short",
	"running", "processes", "threads", "calls", "lost_calls", "rank", "ranks", "symbols", "args",
	"counters", "sample", "keep", "fence", "clock", "clock_fell_back", "host", "machine", "cpu",
	"clocksource", "invariant_counter", "ticks_per_second", "cycles_per_tick", "clock_step",
	"probe_cost", "probe_overhead"]);

# How untimed calls are estimated or apportioned is the reader's choice, and may improve. So a total
# must last only if all of the row's calls were timed, and self time only if all of the run's were.
def lasting_function($run_all_timed): only(
	["name", "object", "region", "calls", "timed", "min", "max", "value_min", "value_max",
	 "set_aside"]
	+ if .estimated then [] else ["mean", "p50", "p90", "p99", "p999", "value_mean"] end
	+ if all_timed then ["total", "counters", "cpi", "rank_min", "rank_mean", "rank_max",
			     "min_rank", "max_rank"] else [] end
	+ if $run_all_timed then ["self"] else [] end);

def lasting_tree($run_all_timed):
	INDEX(.id) as $nodes
	| def chain: if .parent then ($nodes[.parent | tostring] | chain) + ">" else "" end + .name;
	keyed(chain)
	| .[][] |= only(["recursive", "calls"] + if $run_all_timed then ["total", "self"] else [] end);

def lasting_call: only([
	"name", "start_ns", "duration", "value", "rank", "process", "thread", "thread_name", "depth",
	"site", "enclosing", "counters"]);

def sum_by(labels; figure): keyed(labels) | map_values(map(figure) | add);

# What must stay true of one view's output. Wording, and the edges of buckets, are left out.
def lasting($run_all_timed):
	(.view | split(" ")[0]) as $command
	| .output
	# A site in libc has its line only where that very libc is installed, with its debug file.
	| (.functions, .calls | arrays[] | .site | strings | select(test("^libc[._]"))) |= "libc"
	| if $command == "info" then
		{runs: (.runs | map(lasting_run)), damaged: any(.warnings[]; test("damaged|truncated"))}
	elif $command == "symbols" then
		.symbols | keyed(.pattern, .name) | .[][] |= only(["object", "status", "calls"])
	elif $command == "report" then
		.functions
		| keyed(.name, .site, .process, .command, .thread, .thread_name, .library, .arg, .rank)
		| .[][] |= lasting_function($run_all_timed)
	elif $command == "tree" then
		.tree | lasting_tree($run_all_timed)
	elif $command == "hist" then
		.buckets | map(select(.estimated | not)) | sum_by(.name; .calls)
	elif $command == "slowest" then
		# Any of the calls that tie for the last place may be listed.
		.calls | (map(.duration) | min) as $last
		| {durations: map(.duration),
		   calls: (map(select(.duration > $last) | lasting_call) | sort_by(.start_ns, .depth))}
	elif $command == "calls" then
		only(["calls_made", "calls_kept", "sums"]) + {calls: (.calls | map(lasting_call))}
	elif $command == "annotate" and .instructions then
		only(["event", "samples", "cpu_ns"]) + (.instructions | sum_by(.address; .samples))
	elif $command | IN("annotate", "hot") then
		only(["event", "all_samples"]) + (.functions | sum_by(.object; .samples))
	else
		error("no rule for \($command)")
	end;

# The manual promises quantiles to within 1%. Other figures may differ only by rounding.
def tolerance($key): if $key | IN("p50", "p90", "p99", "p999") then 0.01 else 1e-6 end;

# One line for each figure in which two results of `lasting` differ.
def differences($released; $now; $path):
	if [$released, $now] | map(type) | IN(["object", "object"], ["array", "array"]) then
		(($released | keys) + ($now | keys) | unique[]) as $key
		| differences($released[$key]; $now[$key]; $path + [$key])
	elif $released == $now then
		empty
	elif [$released, $now] | map(type) == ["number", "number"]
		and ($released - $now | fabs) <= ($released | fabs) * tolerance($path[-1])
		and ($path[-1] | IN("calls", "timed", "calls_made", "lost_calls") | not) then
		empty
	else
		"\($path | map(tostring) | join(" / ")): was \($released | tojson), is \($now | tojson)"
	end;

# A later reader may add keys, which are dropped here, but may not add or lose a row.
def without_keys_new_since($released):
	if type == "object" and ($released | type) == "object" then
		with_entries(.key as $key | select($released | has($key))
			| .value |= without_keys_new_since($released[$key]))
	elif type == "array" and ($released | type) == "array" and ($released[0] | type) == "object" then
		map(without_keys_new_since($released[0]))
	else . end;

# Both are arrays of the lines that read_figures prints.
def compare($released; $now):
	(first($released[] | select(.view | startswith("report"))) | all(.output.functions[]; all_timed))
		as $run_all_timed
	| $released | keys[] as $i
	| differences(
		$released[$i] | lasting($run_all_timed);
		$now[$i] | without_keys_new_since($released[$i]) | lasting($run_all_timed);
		[$released[$i].view]);
