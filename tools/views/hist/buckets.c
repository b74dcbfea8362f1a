#include "views/hist/buckets.h"
#include <math.h>

/* The edges from 10 up to 100, finest first. Each list ends with 0. */
static const uint8_t *const scales[] = {
	(const uint8_t[]){ 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24, 26, 28,
			   30, 33, 36, 40, 45, 50, 55, 60, 65, 70, 80, 90, 0 },
	(const uint8_t[]){ 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 0 },
	(const uint8_t[]){ 10, 15, 20, 30, 50, 70, 0 },
	(const uint8_t[]){ 10, 20, 50, 0 },
	(const uint8_t[]){ 10, 30, 0 },
	(const uint8_t[]){ 10, 0 },
};

struct ruler {
	const uint8_t *scale;
	size_t mark;
	double power;
	double least_width;
	struct bucket bucket;
};

static void advance(struct ruler *ruler)
{
	double from = ruler->bucket.to;
	double to;

	do {
		to = ruler->scale[ruler->mark] * ruler->power / 10;
		if (!ruler->scale[++ruler->mark]) {
			ruler->mark = 0;
			ruler->power *= 10;
		}
	} while (to - from < ruler->least_width || to > floor(to));
	ruler->bucket = (struct bucket){ .from = from, .to = to };
}

static void fill(bucket_array *buckets, const struct figures *figures, const uint8_t *scale)
{
	struct ruler ruler = { .scale = scale, .power = 1, .least_width = figures->clock_step };
	struct bucket *last = NULL;

	buckets->count = 0;
	advance(&ruler);
	for (uint32_t i = 0; i < figures->histogram.count; i++) {
		const struct bin *bin = &figures->histogram.bins[i];

		while (bin->sum / bin->calls >= ruler.bucket.to && isfinite(ruler.bucket.to))
			advance(&ruler);
		if (last && last->to < ruler.bucket.from)
			ARRAY_ADD(buckets,
				  (struct bucket){ .from = last->to, .to = ruler.bucket.from });
		if (!last || buckets->items[buckets->count - 1].to < ruler.bucket.to)
			last = ARRAY_ADD(buckets, ruler.bucket);
		last->calls += bin->calls;
		last->sum += bin->sum;
	}
	ARRAY_EACH(bucket, buckets)
		bucket->sum = fmax(bucket->sum, 0);
}

void buckets_fill(bucket_array *buckets, const struct figures *figures, size_t limit)
{
	for (size_t i = 0; i < COUNT_OF(scales) && (!i || buckets->count > limit); i++)
		fill(buckets, figures, scales[i]);
}
