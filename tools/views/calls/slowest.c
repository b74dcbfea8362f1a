#include "views/calls/slowest.h"
#include <math.h>

static int compare_slowest_first(const void *left_call, const void *right_call)
{
	const struct call *left = ((const struct slow_call *)left_call)->call;
	const struct call *right = ((const struct slow_call *)right_call)->call;

	return COMPARE(right->duration, left->duration) ?: COMPARE(left->start_ns, right->start_ns);
}

struct slow_call slow_call_of(const struct row *row, struct call *call)
{
	double median = row->statistics.p50;

	return (struct slow_call){ call, figures_cannot_resolve(&row->figures, median)
						 ? NAN
						 : call->duration / median };
}

bool slowest_find(const struct profile *profile, size_t limit, slow_call_array *found)
{
	double longest_unknown = -INFINITY;

	ROW_EACH(row, &profile->rows) {
		ARRAY_EACH(call, &row->slowest)
			ARRAY_ADD(found, slow_call_of(row, call));
		if (row->slowest.count == TRACE_SLOW_CALLS && row->figures.timed > TRACE_SLOW_CALLS)
			longest_unknown = fmax(longest_unknown,
					       row->slowest.items[TRACE_SLOW_CALLS - 1].duration);
	}
	ARRAY_SORT(found, compare_slowest_first);

	size_t count = 0;

	while (count < found->count && count < limit &&
	       found->items[count].call->duration >= longest_unknown)
		count++;
	found->count = count;
	return count == limit || isinf(longest_unknown);
}

void slowest_add(struct call_table *table, struct slow_call slow)
{
	call_table_add(table,
		       (struct call_cell){ .call = slow.call, .times_median = slow.times_median });
}

void slowest_print(struct profile *profile, const slow_call_array *calls, struct document *document)
{
	struct call_table table;

	call_table_begin(&table, "calls", profile, SLOWEST_FIRST, document);
	ARRAY_EACH(slow, calls)
		slowest_add(&table, *slow);
	call_table_end(&table);
}
