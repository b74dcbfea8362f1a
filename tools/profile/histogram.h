/* The durations of some calls, in the profile's unit. All zeros is empty. */
#ifndef TSCPROF_TOOLS_PROFILE_HISTOGRAM_H
#define TSCPROF_TOOLS_PROFILE_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

/*
 * Calls that took the same time to within 1%. Durations are not clamped: with the probe's cost
 * taken out, a clock that moves in steps reads some short calls as less than nothing.
 */
struct bin {
	double calls; /* Under sampling, this includes the calls that they stand for. */
	double sum;
	double min;
	double max;
	uint64_t key; /* the same for the same mean in any histogram */
};

/* `into` may be all zeros. */
void bin_merge(struct bin *into, const struct bin *from);

struct histogram {
	struct bin *bins; /* a hash table until histogram_finish(), then `count` in order */
	uint32_t count;
	uint32_t capacity;
	double calls;
	double sum;
	double squares; /* the sum of each duration's square */
};

void histogram_deinit(struct histogram *histogram);

/* The bin's key is ignored. `variance` is among its own calls. */
void histogram_add(struct histogram *histogram, struct bin bin, double variance);
/* For `timed` calls whose durations differ by more than a bin's may. It spreads them out. */
void histogram_add_wide(struct histogram *histogram, struct bin bin, double timed);
void histogram_merge(struct histogram *into, const struct histogram *from);

/* All that follows needs a histogram that is not empty. */
double histogram_min(const struct histogram *histogram);
double histogram_max(const struct histogram *histogram);
double histogram_stddev(const struct histogram *histogram);

/* Nothing can be added afterwards. The last two functions need a finished histogram. */
void histogram_finish(struct histogram *histogram);

/* The duration that this share of the calls did not exceed. */
double histogram_quantile(const struct histogram *histogram, double share);

/* The mean without this share of the calls, the slowest ones, rounded down to whole calls. */
double histogram_trimmed_mean(const struct histogram *histogram, double share);

#endif
