#include "profile/histogram.h"
#include "base/array.h"
#include "shared/fold/word_table.h"
#include <float.h>
#include <math.h>
#include <string.h>

/* A cell of the trace is up to 0.78% wide, and a bin adds 0.2% to that. */
#define BIN_PRECISION_BITS 9
#define FIRST_CAPACITY 2
/* Keeps rounding from moving a rank that should be a whole number. */
#define RANK_SLACK 1e-7

void histogram_deinit(struct histogram *histogram)
{
	free(histogram->bins);
	*histogram = (struct histogram){ 0 };
}

/* The sign, the exponent and the leading bits. It is never 0, which marks a free slot. */
static uint64_t key_of(double duration)
{
	uint64_t bits;

	memcpy(&bits, &duration, sizeof(bits));
	return (bits >> (DBL_MANT_DIG - 1 - BIN_PRECISION_BITS)) + 1;
}

static void place(struct histogram *histogram, const struct bin *added)
{
	for (uint64_t i = word_hash(added->key);; i++) {
		struct bin *bin = &histogram->bins[i & (histogram->capacity - 1)];

		if (!bin->key) {
			*bin = *added;
			histogram->count++;
			return;
		}
		if (bin->key == added->key) {
			bin->calls += added->calls;
			bin->sum += added->sum;
			bin->min = added->min < bin->min ? added->min : bin->min;
			bin->max = added->max > bin->max ? added->max : bin->max;
			return;
		}
	}
}

static void make_room(struct histogram *histogram)
{
	if (4 * histogram->count < 3 * histogram->capacity)
		return;

	AUTO_FREE struct bin *old_bins = histogram->bins;
	uint32_t old_capacity = histogram->capacity;

	histogram->capacity = old_capacity ? 2 * old_capacity : FIRST_CAPACITY;
	histogram->bins = memory_zeroed(histogram->capacity, sizeof(*histogram->bins));
	histogram->count = 0;
	for (uint32_t i = 0; i < old_capacity; i++)
		if (old_bins[i].key)
			place(histogram, &old_bins[i]);
}

void histogram_add(struct histogram *histogram, struct bin bin, double variance)
{
	double mean = bin.sum / bin.calls;

	bin.key = key_of(mean);
	make_room(histogram);
	place(histogram, &bin);
	histogram->calls += bin.calls;
	histogram->sum += bin.sum;
	histogram->squares += bin.calls * (mean * mean + variance);
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	for (uint32_t i = 0; i < from->capacity; i++) {
		if (from->bins[i].key) {
			make_room(into);
			place(into, &from->bins[i]);
		}
	}
	into->calls += from->calls;
	into->sum += from->sum;
	into->squares += from->squares;
}

static int compare_bins(const void *left_bin, const void *right_bin)
{
	const struct bin *left = left_bin;
	const struct bin *right = right_bin;

	return COMPARE(left->sum / left->calls, right->sum / right->calls);
}

void histogram_finish(struct histogram *histogram)
{
	if (!histogram->count)
		return;
	for (uint32_t i = 0, used = 0; used < histogram->count; i++)
		if (histogram->bins[i].key)
			histogram->bins[used++] = histogram->bins[i];
	histogram->capacity = histogram->count;
	qsort(histogram->bins, histogram->count, sizeof(*histogram->bins), compare_bins);
}

double histogram_min(const struct histogram *histogram)
{
	double min = INFINITY;

	for (uint32_t i = 0; i < histogram->capacity; i++)
		if (histogram->bins[i].key)
			min = fmin(min, histogram->bins[i].min);
	return min;
}

double histogram_max(const struct histogram *histogram)
{
	double max = -INFINITY;

	for (uint32_t i = 0; i < histogram->capacity; i++)
		if (histogram->bins[i].key)
			max = fmax(max, histogram->bins[i].max);
	return max;
}

double histogram_stddev(const struct histogram *histogram)
{
	double mean = histogram->sum / histogram->calls;

	return sqrt(fmax(histogram->squares / histogram->calls - mean * mean, 0));
}

double histogram_quantile(const struct histogram *histogram, double share)
{
	double rank = ceil(share * histogram->calls - RANK_SLACK) - RANK_SLACK;
	double calls = 0;

	if (rank + 1 > histogram->calls)
		return histogram_max(histogram);
	for (const struct bin *bin = histogram->bins;; bin++) {
		calls += bin->calls;
		if (calls >= rank || bin == &histogram->bins[histogram->count - 1])
			return bin->sum / bin->calls;
	}
}

double histogram_trimmed_mean(const struct histogram *histogram, double share)
{
	double kept = histogram->calls - floor(share * histogram->calls + RANK_SLACK);
	double wanted = kept;
	double sum = 0;

	for (uint32_t i = 0; i < histogram->count && wanted > 0; i++) {
		const struct bin *bin = &histogram->bins[i];

		sum += bin->sum * fmin(wanted / bin->calls, 1);
		wanted -= bin->calls;
	}
	return sum / kept;
}

/*
 * Between two readings of a live trace, a cell's mean can move all its calls to a neighbouring
 * bin. So what a bin has lost is taken from the nearest bins that have gained.
 */

/* Less than this is rounding. */
#define LEAST_CALLS 1e-3

struct gain {
	double duration;
	double calls;
	const struct bin *bin;
};

typedef ARRAY(struct gain) gain_array;

static int compare_gains(const void *left, const void *right)
{
	return COMPARE(((const struct gain *)left)->duration,
		       ((const struct gain *)right)->duration);
}

static void add_bins(gain_array *gains, const struct histogram *histogram, double sign)
{
	for (const struct bin *bin = histogram->bins;
	     bin && bin < histogram->bins + histogram->count; bin++)
		ARRAY_ADD(gains, (struct gain){ bin->sum / bin->calls, sign * bin->calls, bin });
}

static void take_from_nearest(gain_array *gains, size_t index, double reach)
{
	struct gain *loss = &gains->items[index];
	size_t below = index;
	size_t above = index + 1;

	while (loss->calls < 0) {
		double down = below ? loss->duration - gains->items[below - 1].duration : INFINITY;
		double up = above < gains->count ? gains->items[above].duration - loss->duration
						 : INFINITY;

		if (!(fmin(down, up) <= reach))
			return;

		struct gain *nearest = &gains->items[down < up ? --below : above++];
		double taken = fmin(fmax(nearest->calls, 0), -loss->calls);

		nearest->calls -= taken;
		loss->calls += taken;
	}
}

void histogram_since(struct histogram *into, const struct histogram *now,
		     const struct histogram *before)
{
	/* The bins that stayed are settled first, so that no other takes their calls. */
	static const double reaches[] = { 0, 0.002, 0.01, DBL_MAX };
	AUTO_ARRAY gain_array gains = { 0 };

	add_bins(&gains, now, 1);
	add_bins(&gains, before, -1);
	ARRAY_SORT(&gains, compare_gains);
	for (size_t pass = 0; pass < COUNT_OF(reaches); pass++)
		for (size_t i = 0; i < gains.count; i++)
			take_from_nearest(
				&gains, i,
				fmin(reaches[pass] * (1 + fabs(gains.items[i].duration)), DBL_MAX));
	ARRAY_EACH(gain, &gains)
		if (gain->calls > LEAST_CALLS)
			histogram_add(into,
				      (struct bin){ .calls = gain->calls,
						    .sum = gain->calls * gain->duration,
						    .min = gain->bin->min,
						    .max = gain->bin->max },
				      0);
}
