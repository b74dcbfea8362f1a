# Prints one line for each count in a report that differs from what its case expects.

def total($name; $field): [.functions[] | select(.name == $name) | .[$field]] | add // 0;

# $wanted is a number or [least, most].
def check($name; $field; $wanted):
	total($name; $field) as $found
	| ([$wanted] | flatten) as $bounds
	| select($found < $bounds[0] or $found > $bounds[-1])
	| "\($name): \($field) is \($found), not \($wanted)";

def wrong_counts:
	. as $report
	| $case[0] as {$calls, $timed}
	| $calls | to_entries[] as {key: $name, value: $count}
	# A count of 0 means that the case's own patterns leave the function out.
	| select($mode == "native" or $mode == "named" or $count > 0)
	| $report
	| check($name; "calls"; $count),
		(select($mode == "named" or $mode == "all")
			| check($name; "timed"; $timed[$name] // $count));

# However a program ends, its trace is sound.
wrong_counts, (.warnings[]? | select(test("damaged")))
