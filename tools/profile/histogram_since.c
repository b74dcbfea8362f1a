/*
 * Between two readings of a live trace, a cell's mean can move all its calls to a neighbouring
 * bin. So what a bin has lost is taken from the nearest bins that have gained.
 */
#include "profile/histogram.h"
#include "base/array.h"
#include <float.h>
#include <math.h>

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
