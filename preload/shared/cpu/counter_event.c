#include "shared/cpu/counter_event.h"
#include "shared/text/spelling.h"
#include "shared/text/text.h"

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define ACCOUNT(event) COUNTER_TYPE_ACCOUNT, ACCOUNT_##event
#define CACHE(cache, operation, result)                                       \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache |                     \
				    PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
				    PERF_COUNT_HW_CACHE_RESULT_##result << 16

const struct counter_event counter_events[] = {
	{ COUNTER_CYCLES, HARDWARE(CPU_CYCLES), "cpu-cycles" },
	{ COUNTER_INSTRUCTIONS, HARDWARE(INSTRUCTIONS), NULL },
	{ "cache-references", HARDWARE(CACHE_REFERENCES), NULL },
	{ "cache-misses", HARDWARE(CACHE_MISSES), NULL },
	{ "branches", HARDWARE(BRANCH_INSTRUCTIONS), "branch-instructions" },
	{ "branch-misses", HARDWARE(BRANCH_MISSES), NULL },
	{ "bus-cycles", HARDWARE(BUS_CYCLES), NULL },
	{ "ref-cycles", HARDWARE(REF_CPU_CYCLES), NULL },
	{ "stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), "idle-cycles-frontend" },
	{ "stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), "idle-cycles-backend" },
	{ "L1-dcache-loads", CACHE(L1D, READ, ACCESS), NULL },
	{ "L1-dcache-load-misses", CACHE(L1D, READ, MISS), NULL },
	{ "L1-dcache-stores", CACHE(L1D, WRITE, ACCESS), NULL },
	{ "L1-dcache-store-misses", CACHE(L1D, WRITE, MISS), NULL },
	{ "L1-icache-loads", CACHE(L1I, READ, ACCESS), NULL },
	{ "L1-icache-load-misses", CACHE(L1I, READ, MISS), NULL },
	{ "LLC-loads", CACHE(LL, READ, ACCESS), NULL },
	{ "LLC-load-misses", CACHE(LL, READ, MISS), NULL },
	{ "LLC-stores", CACHE(LL, WRITE, ACCESS), NULL },
	{ "LLC-store-misses", CACHE(LL, WRITE, MISS), NULL },
	{ "dTLB-loads", CACHE(DTLB, READ, ACCESS), NULL },
	{ "dTLB-load-misses", CACHE(DTLB, READ, MISS), NULL },
	{ "dTLB-stores", CACHE(DTLB, WRITE, ACCESS), NULL },
	{ "dTLB-store-misses", CACHE(DTLB, WRITE, MISS), NULL },
	{ "iTLB-loads", CACHE(ITLB, READ, ACCESS), NULL },
	{ "iTLB-load-misses", CACHE(ITLB, READ, MISS), NULL },
	/* As perf events, these would hide what happens in system calls from an ordinary user. */
	{ "page-faults", ACCOUNT(FAULTS), "faults" },
	{ "minor-faults", ACCOUNT(MINOR_FAULTS), NULL },
	{ "major-faults", ACCOUNT(MAJOR_FAULTS), NULL },
	{ "context-switches", ACCOUNT(SWITCHES), "cs" },
	{ "voluntary-switches", ACCOUNT(VOLUNTARY_SWITCHES), NULL },
	{ "involuntary-switches", ACCOUNT(INVOLUNTARY_SWITCHES), NULL },
	{ COUNTER_TASK_CLOCK, ACCOUNT(CPU_NS), "cpu-clock" },
	{ "cpu-migrations", SOFTWARE(CPU_MIGRATIONS), "migrations" },
	{ "alignment-faults", SOFTWARE(ALIGNMENT_FAULTS), NULL },
	{ "emulation-faults", SOFTWARE(EMULATION_FAULTS), NULL },
	{ 0 },
};

static void add_to_name(struct trace_counter *counter, struct span more)
{
	size_t length = strlen(counter->name);
	struct text text = text_over(counter->name + length, sizeof(counter->name) - length);

	text_add_printable(&text, more.at, span_bytes(more));
}

struct trace_counter counter_from_event(const struct counter_event *event)
{
	struct trace_counter counter = { .type = event->type, .config = event->config };

	add_to_name(&counter, span_of(event->name));
	return counter;
}

static bool read_known(struct span word, struct trace_counter *counter)
{
	for (const struct counter_event *event = counter_events; event->name; event++) {
		if (span_equals_any_case(word, span_of(event->name)) ||
		    (event->alias && span_equals_any_case(word, span_of(event->alias)))) {
			*counter = counter_from_event(event);
			return true;
		}
	}
	return false;
}

const char *counter_nearest_name(struct span word)
{
	const char *nearest = NULL;
	uint32_t least = SPELLING_FAR;

	for (const struct counter_event *event = counter_events; event->name; event++) {
		uint32_t distance = spelling_distance(word, span_of(event->name));

		if (distance < least) {
			least = distance;
			nearest = event->name;
		}
	}
	return nearest;
}

static bool take_number(struct span *rest, unsigned base, uint64_t *number)
{
	if (span_take(rest, "0x"))
		base = 16;

	const char *end = text_read_number(rest->at, base, number);

	if (end)
		rest->at = end;
	return end;
}

static bool read_raw(struct span word, struct trace_counter *counter)
{
	*counter = (struct trace_counter){ .type = PERF_TYPE_RAW };
	add_to_name(counter, word);
	return span_take(&word, "r") && take_number(&word, 16, &counter->config) &&
	       span_is_empty(word);
}

static bool is_not_at_sign(char c)
{
	return c != '@';
}

static bool read_spelled_out(struct span word, struct trace_counter *counter)
{
	struct span name = span_take_while(&word, is_not_at_sign);
	uint64_t type = 0;

	*counter = (struct trace_counter){ 0 };
	add_to_name(counter, name);
	if (span_is_empty(name) || !span_take(&word, "@") || !take_number(&word, 10, &type) ||
	    type > INT32_MAX || !span_take(&word, "/") || !take_number(&word, 10, &counter->config))
		return false;
	counter->type = type;
	if (span_take(&word, "/") && !take_number(&word, 10, &counter->config1))
		return false;
	return span_is_empty(word);
}

/* The kernel's accounts know no modes, so a mode asks for the perf event of the same name. */
static bool leave_accounts(struct trace_counter *counter)
{
	static const uint8_t configs[] = {
		[ACCOUNT_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS,
		[ACCOUNT_MINOR_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS_MIN,
		[ACCOUNT_MAJOR_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS_MAJ,
	};

	if (counter->config >= sizeof(configs))
		return false;
	counter->type = PERF_TYPE_SOFTWARE;
	counter->config = configs[counter->config];
	return true;
}

struct trace_counter counter_from_word(struct span word)
{
	struct trace_counter counter;
	struct span event = word;
	uint32_t mode = span_take_suffix(&event, ":u")	 ? COUNTER_USER_ONLY
			: span_take_suffix(&event, ":k") ? COUNTER_KERNEL_ONLY
							 : 0;
	bool is_known = read_known(event, &counter) || read_raw(event, &counter) ||
			read_spelled_out(event, &counter);

	if (is_known && mode && counter.type == COUNTER_TYPE_ACCOUNT)
		is_known = leave_accounts(&counter);
	if (is_known) {
		counter.flags = mode;
		add_to_name(&counter, (struct span){ event.end, word.end });
		return counter;
	}
	counter = (struct trace_counter){ .error = COUNTER_UNKNOWN_NAME };
	add_to_name(&counter, word);
	return counter;
}
