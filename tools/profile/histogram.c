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

void bin_merge(struct bin *into, const struct bin *from)
{
	if (into->calls == 0 || from->min < into->min)
		into->min = from->min;
	if (into->calls == 0 || from->max > into->max)
		into->max = from->max;
	into->calls += from->calls;
	into->sum += from->sum;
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
			bin_merge(bin, added);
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

/*
 * All that is known of a wide bin's calls is their range and their mean. One lies at each end. The
 * others are taken to lie evenly from the least up to their mean, and evenly from there on.
 */
#define PIECES_PER_SIDE 3

/* The calls are weighed alike, and each piece gets whole ones. */
static void add_evenly(struct histogram *histogram, double calls, double weight, double from,
		       double to)
{
	int pieces = (int)fmin(calls, PIECES_PER_SIDE);
	double placed = 0;

	for (int piece = 0; piece < pieces; piece++) {
		double count = ceil((calls - placed) / (pieces - piece));
		double duration = from + (to - from) * (placed + count / 2) / calls;

		histogram_add(histogram,
			      (struct bin){ count * weight, count * weight * duration, duration,
					    duration, 0 },
			      0);
		placed += count;
	}
}

void histogram_add_wide(struct histogram *histogram, struct bin bin, double timed)
{
	double weight = bin.calls / timed;
	double others = timed - 2;

	if (others < 0 || !(bin.max > bin.min)) {
		histogram_add(histogram, bin, 0);
		return;
	}
	add_evenly(histogram, 1, weight, bin.min, bin.min);
	add_evenly(histogram, 1, weight, bin.max, bin.max);
	if (others == 0)
		return;

	double mean = fmin(fmax((bin.sum / weight - bin.min - bin.max) / others, bin.min), bin.max);
	double below = round(others * (bin.max - mean) / (bin.max - bin.min));

	if (below == 0 || below == others) {
		add_evenly(histogram, others, weight, mean, mean);
		return;
	}

	/* The calls are whole, so the sum is right only if the two sides meet a little off the
	 * mean. */
	double middle = 2 * mean - (below * bin.min + (others - below) * bin.max) / others;

	middle = fmin(fmax(middle, bin.min), bin.max);
	add_evenly(histogram, below, weight, bin.min, middle);
	add_evenly(histogram, others - below, weight, middle, bin.max);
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
