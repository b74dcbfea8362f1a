// What each column and mark means, for a reader who has never seen tscprof.

/** By a column's key, or by 'table.key' where one table differs: [heading or null, explanation]. */
const COLUMN_WORDS = {
	'name': [null, 'The function, or a region that the program marked.'],
	'calls': [null, 'How often it was called.'],
	'timed': [null, 'The calls that were timed. The others were only counted.'],
	'total': [null, 'The time in all of its calls together, with everything that they called.'],
	'self': [null, 'Its time without the recorded calls inside it.'],
	'percent': ['% OF RUN', 'TOTAL as a share of how long the run took. Threads add up, so it can pass 100.'],
	'min': [null, 'The fastest call.'],
	'mean': [null, 'The average call. Short calls overlap in the CPU, so MEAN × CALLS can be more than TOTAL.'],
	'trimmed_mean': [null, 'The average without the slowest 1% of the calls.'],
	'stddev': [null, 'The standard deviation of a call\'s duration.'],
	'excess': [null, 'How far MEAN lies above MIN, in percent.'],
	'p50': [null, 'The median: half of the calls took no longer.'],
	'p90': [null, '90% of the calls took no longer.'],
	'p99': [null, '99% of the calls took no longer.'],
	'p999': [null, '99.9% of the calls took no longer.'],
	'max': [null, 'The slowest call.'],
	'estimated': [null, 'Whether some figures are estimates, because not every call was timed.'],
	'upper_bound': [null, 'Whether TOTAL is only known to be at most so much.'],
	'region': [null, 'Whether it is a stretch of code that the program marked, and not a function.'],
	'object': [null, 'The program or library that holds it.'],

	'arg': [null, 'The recorded arguments or result.'],
	'value': [null, 'The recorded argument or result.'],
	'per_unit': [null, 'MEAN for each unit of the recorded value, such as for each byte.'],
	'value_min': [null, 'The least recorded value.'],
	'value_mean': [null, 'The average recorded value.'],
	'value_sum': [null, 'The sum of the recorded values, such as all the bytes that were asked for.'],
	'value_max': [null, 'The greatest recorded value.'],

	'off-cpu': [null, 'The time in its calls during which the thread was not running.'],
	'off-cpu/call': [null, 'The time in an average call during which the thread was not running.'],
	'task-clock': [null, 'The time in its calls during which the thread was running.'],
	'task-clock/call': [null, 'The time in an average call during which the thread was running.'],
	'cpi': [null, 'Cycles for each instruction.'],
	'retiring': [null, 'The share of the CPU\'s capacity that did useful work.'],
	'bad_speculation': [null, 'The share that was lost on wrongly predicted branches.'],
	'front_end': [null, 'The share that waited for instructions to be fetched and decoded.'],
	'back_end': [null, 'The share that waited for memory or for a free unit.'],
	'smt_contention': [null, 'The share that went to the core\'s other thread.'],
	'set_aside': [null, 'Timed calls whose counts of events could not be used.'],

	'rank_min': [null, 'The least TOTAL of any rank.'],
	'min_rank': [null, 'The rank with the least TOTAL.'],
	'rank_mean': [null, 'The average TOTAL of a rank.'],
	'rank_max': [null, 'The greatest TOTAL of any rank.'],
	'max_rank': [null, 'The rank with the greatest TOTAL.'],
	'imbalance': [null, 'How far RANK-MAX lies above RANK-MEAN, in percent.'],
	'straggler': [null, 'The rank that came last to this collective call, so that the others waited.'],

	'caller': [null, 'The function that made the call.'],
	'site': [null, 'Where the call is: a source line, or else a file and an offset.'],
	'inlined_into': [null, 'The functions that the compiler merged the caller into.'],
	'start': ['START (s)', 'When it began, in seconds since the start of the run.'],
	'start_time': [null, 'When it began, by the clock.'],
	'duration': [null, 'How long the call took.'],
	'times_p50': [null, 'How many times as long as the median call.'],
	'offset': [null, 'When it began, after the start of the slow call.'],
	'trace': [null, 'The file that recorded it.'],
	'rank': [null, 'The rank of the parallel job that made it.'],
	'process': [null, 'The id of the process that made it.'],
	'thread': [null, 'The id of the thread that made it.'],
	'thread_name': ['THREAD NAME', 'The name of that thread.'],
	'whereabouts': ['WHERE', 'The recorded calls around it and the start of its stack, the innermost first.'],
	'stack': [null, 'The functions that led to the calls, the innermost first.'],
	'age_ns': [null, 'How long the call had been going on.'],
	'overdue': [null, 'Whether it had been going on far longer than is usual for it.'],
	'p50_ns': [null, 'The median of its calls that returned.'],
	'max_ns': [null, 'The slowest of its calls that returned.'],
	'calls.name': ['CALL', 'The call, with its recorded arguments and result.'],
	'stack.name': [null, 'All the functions that led to the call, the innermost first.'],
	'enclosing.name': [null, 'The recorded calls and regions around it, the innermost first.'],
	'left_out.calls': [null, 'Calls inside it that are not listed one by one.'],

	'comparison.base': [null, 'The typical figure of the runs before the change: as a rule, that of one call.'],
	'comparison.new': [null, 'The same figure of the runs after it.'],
	'comparison.calls': [null, 'How often it was called in a run, before and after.'],
	'change': [null, 'How much more, or less, NEW is than BASE.'],
	'interval': [null, 'The range in which the true change lies, given how much the runs vary.'],
	'verdict': [null, '"slower" or "faster" if the interval leaves out 0, "same" if all of it is within 5%, and ' +
		'"inconclusive" if the runs do not tell. Brackets name the figure, where it is not the usual one.'],
	'remarks': ['NOTE', 'Other evidence, and counted events.'],
	'program.name': [null, 'A figure of the whole run.'],
	'program.base': [null, 'The typical run before the change.'],
	'program.new': [null, 'The typical run after it.'],
	'runs.samples': [null, 'The time for which the CPU was found in its own instructions, for each call.'],
	'runs.cost': [null, 'Its estimated total time, divided by its calls.'],

	'samples': [null, 'How often the CPU was found here when it was looked at.'],
	'hot.percent': ['% OF SAMPLES', 'Its share of the CPU time in user mode, without what it calls and without waiting.'],
	'hot.calls': [null, 'How often it was called, if its calls were recorded.'],
	'instructions.percent': [null, 'The share of this function\'s samples.'],
	'address': [null, 'The instruction\'s address in its file.'],
	'assembly': [null, 'The instruction. A block is a stretch that no jump enters or leaves midway.'],
	'clockticks': [null, 'The cycles spent here, as the samples estimate them.'],
	'retired': [null, 'The instructions completed here, as the samples estimate them.'],
	'source': [null, 'The source line that it was compiled from.'],
	'note': ['NOTE', 'Loops, and alignment that may cost time.'],
};

export const MARK_WORDS = {
	'~': 'Too short for the clock to measure well.',
	'*': 'An estimate, since not every call was timed.',
	'<': 'At most this much.',
	'>': 'At least this much.',
};

/** Any other column is that of a counted event, whose name is its key. */
function eventWords(key) {
	const [event, perCall] = key.split(/\/(call)$/);

	return [null, `The count of the event "${event}"${perCall ? ' in an average call' : ''}.`];
}

export function describeColumn(tableKey, { key, heading }) {
	const known = [`${tableKey}.${key}`, key].find(each => Object.hasOwn(COLUMN_WORDS, each));
	const [ownHeading, explanation] = known ? COLUMN_WORDS[known] : eventWords(key);

	return { heading: ownHeading ?? heading, explanation };
}
