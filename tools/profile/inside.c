#include "profile/inside.h"
#include <math.h>
#include <string.h>

/* From more calls than the first, as many as the second are listed. */
#define MOST_CALLS 128
#define LONGEST_CALLS 40
/* A list that is partial anyway ends after this many, unless the next has that share of the time.
 */
#define FEW_CALLS 5
#define NOTABLE_SHARE 0.002

/* Fewer samples of a function say too little. */
#define LEAST_SAMPLES 3

struct inside *inside_create(struct run *run, const struct call *slow)
{
	struct inside *inside = *ARRAY_ADD(&run->insides, memory_zeroed(1, sizeof(*inside)));

	inside_add(inside, slow);
	return inside;
}

static void free_counts(const struct inner_call *inner)
{
	free((double *)inner->call.counts);
}

void inside_destroy(struct inside *inside)
{
	ARRAY_EACH(inner, &inside->calls)
		free_counts(inner);
	ARRAY_FREE(&inside->calls);
	ARRAY_FREE(&inside->sums);
	free(inside);
}

static struct inner_call copy_of(const struct call *call)
{
	struct inner_call inner = { .call = *call };
	const size_t count_bytes = REGISTRY_MAX_EVENTS * sizeof(*call->counts);

	if (call->counts)
		inner.call.counts =
			memcpy(memory_zeroed(1, count_bytes), call->counts, count_bytes);
	return inner;
}

void inside_describe(struct inside *inside, const struct call *slow)
{
	free_counts(inside->calls.items);
	inside->calls.items[0] = copy_of(slow);
}

void inside_add(struct inside *inside, const struct call *call)
{
	ARRAY_ADD(&inside->calls, copy_of(call));
}

static void sort_inner_calls(struct inside *inside, int (*compare)(const void *, const void *))
{
	qsort(inside->calls.items + 1, inside->calls.count - 1, sizeof(*inside->calls.items),
	      compare);
}

static int compare_longest_first(const void *left_call, const void *right_call)
{
	const struct call *left = left_call;
	const struct call *right = right_call;

	return COMPARE(fmax(right->wall_ns, 0), fmax(left->wall_ns, 0)) ?:
	       COMPARE(right->nested_calls, left->nested_calls) ?:
	       COMPARE(left->start_ticks, right->start_ticks);
}

static int compare_entries(const void *left_call, const void *right_call)
{
	const struct call *left = left_call;
	const struct call *right = right_call;

	return COMPARE(left->start_ticks, right->start_ticks) ?: compare_longest_first(left, right);
}

/* A call is no shorter than those inside it, so the longest come with their ancestors. */
static void keep_longest(struct inside *inside)
{
	double notable_ns = NOTABLE_SHARE * inside->calls.items->call.wall_ns;
	size_t kept = 1 + FEW_CALLS;

	sort_inner_calls(inside, compare_longest_first);
	while (kept < inside->calls.count && kept <= LONGEST_CALLS &&
	       inside->calls.items[kept].call.wall_ns >= notable_ns)
		kept++;
	while (inside->calls.count > kept) {
		const struct inner_call *inner = &inside->calls.items[--inside->calls.count];
		const struct call *call = &inner->call;

		if (!inner->call.is_glimpsed && !isnan(call->duration))
			ARRAY_ADD(
				&inside->sums,
				(struct inner_sum){ .function = call->site->definition->function,
						    .calls = 1,
						    .self = fmax(call->net - call->children, 0) });
		free_counts(inner);
	}
}

/* On a coarse clock, a call's last child and its next sibling may begin at one stamp. */
static bool encloses(const struct inner_call *outer, const struct call *call)
{
	double end_ns = outer->call.start_ns + outer->call.wall_ns;

	return (outer->call.nested_calls || outer->call.is_glimpsed) &&
	       (call->start_ns < end_ns || (call->start_ns == end_ns && outer->left_out_calls > 0));
}

static void start_account(struct inner_call *inner)
{
	const struct call *call = &inner->call;

	inner->left_out_calls = call->nested_calls == CALLS_UNKNOWN ? NAN : call->nested_calls;
	inner->left_out_time = call->children;
	inner->self = call->net - call->children;
}

/* The fold took the timed calls inside a glimpsed one for children of the call around that. */
static void account_for(struct inner_call *parent, const struct inner_call *child)
{
	const struct call *call = &child->call;

	if (isnan(call->duration))
		return;
	parent->left_out_calls -= (double)call->nested_calls + !child->call.is_glimpsed;
	parent->left_out_time -= child->call.is_glimpsed ? call->children : call->net;
	parent->self -= child->call.is_glimpsed ? child->self : 0;
}

/* The stubs of skipped calls have been taken out of the slow call, and are still in its children.
 */
static void fit_into(const struct inner_call *parent, struct inner_call *child)
{
	double excess = child->call.duration - parent->call.duration;

	if (excess > 0) {
		child->call.duration -= excess;
		child->self -= excess;
	}
}

static double at_least_zero(double amount)
{
	return amount < 0 ? 0 : amount;
}

static void nest(struct inside *inside)
{
	AUTO_ARRAY ARRAY(struct inner_call *) open = { 0 };

	sort_inner_calls(inside, compare_entries);
	ARRAY_EACH(inner, &inside->calls) {
		while (open.count > 1 && !encloses(open.items[open.count - 1], &inner->call))
			open.count--;
		start_account(inner);
		if (open.count) {
			inner->call.depth = open.items[0]->call.depth + open.count;
			account_for(open.items[open.count - 1], inner);
			fit_into(open.items[open.count - 1], inner);
		}
		ARRAY_ADD(&open, inner);
	}
	ARRAY_EACH(inner, &inside->calls) {
		inner->self = at_least_zero(inner->self);
		inner->left_out_calls = at_least_zero(inner->left_out_calls);
		inner->left_out_time =
			inner->left_out_calls == 0 ? 0 : at_least_zero(inner->left_out_time);
	}
}

static int compare_kinds(const void *left_sum, const void *right_sum)
{
	const struct inner_sum *left = left_sum;
	const struct inner_sum *right = right_sum;

	return COMPARE(left->function->number, right->function->number)
		       ?: COMPARE(!left->samples, !right->samples);
}

static int compare_costliest_first(const void *left_sum, const void *right_sum)
{
	const struct inner_sum *left = left_sum;
	const struct inner_sum *right = right_sum;

	return COMPARE(right->self, left->self)
		       ?: strcmp(left->function->name, right->function->name);
}

/* Each function's sampled sums come before its counted ones. */
static void merge_sums(struct inside *inside)
{
	struct inner_sum *sums = inside->sums.items;
	size_t count = 0;

	ARRAY_SORT(&inside->sums, compare_kinds);
	for (size_t i = 0; i < inside->sums.count; i++) {
		struct inner_sum sum = sums[i];

		if (count && sums[count - 1].function == sum.function) {
			count--;
			sum.calls += sums[count].calls;
			sum.self += sums[count].self;
			sum.samples += sums[count].samples;
		}

		bool ends_samples = i + 1 == inside->sums.count ||
				    sums[i + 1].function != sum.function || !sums[i + 1].samples;

		if (!ends_samples || !sum.samples || sum.samples >= LEAST_SAMPLES)
			sums[count++] = sum;
	}
	inside->sums.count = count;
	ARRAY_SORT(&inside->sums, compare_costliest_first);
}

/* Estimates must fit into what the listed calls leave. Skipped calls lie in those calls' selves. */
static void fit_sums(struct inside *inside)
{
	const bool skips = inside->calls.items[0].call.thread->has_skipped_calls;
	struct inner_sum room = { 0 }, counted = { 0 }, sampled = { 0 };

	ARRAY_EACH(inner, &inside->calls) {
		room.calls += inner->left_out_calls;
		room.self += inner->left_out_time + (skips ? inner->self : 0);
	}
	ARRAY_EACH(sum, &inside->sums) {
		struct inner_sum *total = sum->samples ? &sampled : &counted;

		total->calls += sum->calls;
		total->self += sum->self;
	}

	double calls_factor = skips ? 1 : fmax(room.calls - counted.calls, 0) / sampled.calls;
	double self_factor = fmax(room.self - counted.self, 0) / sampled.self;

	ARRAY_EACH(sum, &inside->sums) {
		sum->is_estimate = sum->samples || counted.calls != room.calls;
		sum->calls = round(sum->calls * (sum->samples ? fmin(calls_factor, 1) : 1));
		sum->self *= sum->samples ? fmin(self_factor, 1) : 1;
	}
}

void inside_arrange(struct inside *inside)
{
	if (inside->calls.count > 1 + MOST_CALLS ||
	    inside->calls.items->call.nested_calls > MOST_CALLS)
		keep_longest(inside);
	nest(inside);
	merge_sums(inside);
	fit_sums(inside);
}
