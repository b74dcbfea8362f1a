#include "trace/clock.h"
#include "base/array.h"
#include <math.h>
#include <string.h>

/* How far apart the two reads of a (ticks, nanoseconds) pair may be. */
#define PAIR_ERROR_NS 100.0
/* A pair that implies a rate this far from the median's was interrupted, or spans a suspend. */
#define RATE_TOLERANCE 0.01
/* The share of rounds left out at each end, since interrupts and migrations spoil some. */
#define TRIMMED_SHARE 0.25

struct rounds {
	struct trace_calibration items[TRACE_CALIBRATION_SLOTS];
	size_t count;
};

static int compare_doubles(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

static int compare_rounds(const void *left, const void *right)
{
	return COMPARE(((const struct trace_calibration *)left)->ticks,
		       ((const struct trace_calibration *)right)->ticks);
}

/* The newest round may stand in two slots. */
static void collect_rounds(const struct trace_header *header, struct rounds *rounds)
{
	uint64_t previous_ticks = 0;

	memcpy(rounds->items, header->calibrations, sizeof(rounds->items));
	qsort(rounds->items, TRACE_CALIBRATION_SLOTS, sizeof(*rounds->items), compare_rounds);
	rounds->count = 0;
	for (size_t i = 0; i < TRACE_CALIBRATION_SLOTS; i++) {
		if (rounds->items[i].ticks == previous_ticks)
			continue;
		previous_ticks = rounds->items[i].ticks;
		rounds->items[rounds->count++] = rounds->items[i];
	}
}

/* The trimmed mean, with its standard error from the winsorised variance. */
static struct measured robust_mean(double *samples, size_t count)
{
	size_t cut = (size_t)(TRIMMED_SHARE * (double)(count + 1));
	size_t kept = count - 2 * cut;
	double sum = 0;
	double squares = 0;

	if (!count)
		return (struct measured){ 0, NAN };
	qsort(samples, count, sizeof(*samples), compare_doubles);
	for (size_t i = cut; i < count - cut; i++)
		sum += samples[i];

	double mean = sum / kept;
	/* With one sample kept, winsorising would hide all of the spread. */
	size_t clamp = kept > 1 ? cut : 0;

	for (size_t i = 0; i < count; i++) {
		double sample = fmin(fmax(samples[i], samples[clamp]), samples[count - 1 - clamp]);

		squares += (sample - mean) * (sample - mean);
	}
	kept = count - 2 * clamp;
	return (struct measured){ mean, kept > 1 ? 2 * sqrt(squares / (kept * (kept - 1))) : NAN };
}

static struct measured mean_of_field(const struct rounds *rounds, const uint32_t *first_q16)
{
	double samples[TRACE_CALIBRATION_SLOTS];
	size_t count = 0;

	for (size_t i = 0; i < rounds->count; i++) {
		const uint32_t *field =
			(const void *)((const char *)first_q16 + i * sizeof(*rounds->items));

		if (*field)
			samples[count++] = from_q16(*field);
	}
	return robust_mean(samples, count);
}

static double span_ns(const struct trace_header *header, const struct trace_calibration *round)
{
	return (double)(int64_t)(round->monotonic_ns - header->start_monotonic_ns);
}

static double rate_up_to(const struct trace_header *header, const struct trace_calibration *round)
{
	double ns = span_ns(header, round);

	return ns != 0 ? (double)(int64_t)(round->ticks - header->start_ticks) / ns : 0;
}

/* The longest span gives the best rate, provided that the other spans bear it out. */
static struct measured counter_rate(const struct trace_header *header, const struct rounds *rounds)
{
	double rates[TRACE_CALIBRATION_SLOTS];
	size_t count = 0;

	for (size_t i = 0; i < rounds->count; i++)
		if (rate_up_to(header, &rounds->items[i]) > 0)
			rates[count++] = rate_up_to(header, &rounds->items[i]);
	qsort(rates, count, sizeof(*rates), compare_doubles);

	for (size_t i = rounds->count; count && i--;) {
		double rate = rate_up_to(header, &rounds->items[i]);
		double error = rate * PAIR_ERROR_NS / fabs(span_ns(header, &rounds->items[i]));

		if (count < 3 ? rate > 0 : fabs(rate / rates[count / 2] - 1) < RATE_TOLERANCE)
			return (struct measured){ rate, error };
	}
	return (struct measured){ 0, NAN };
}

static struct measured ticks_per_ns(const struct trace_header *header, const struct rounds *rounds)
{
	if (header->clock == TRACE_CLOCK_MONOTONIC)
		return (struct measured){ 1, 0 };
	if (header->clock == TRACE_CLOCK_GETTIMEOFDAY)
		return (struct measured){ 1e-3, 0 };
	return counter_rate(header, rounds);
}

struct clock clock_of(const struct trace_header *header)
{
	struct rounds rounds;

	collect_rounds(header, &rounds);

	struct clock clock = {
		.ticks_per_ns = ticks_per_ns(header, &rounds),
		.cycles_per_tick = mean_of_field(&rounds, &rounds.items->cycles_per_tick_q16),
		.rounds = rounds.count,
		.newest_ticks = rounds.count ? rounds.items[rounds.count - 1].ticks : 0,
	};

	for (unsigned probe = 0; probe < PROBE_COUNT; probe++) {
		struct measured *inner = &clock.inner_ticks[probe];
		struct measured *outer = &clock.outer_ticks[probe];

		*inner = mean_of_field(&rounds, &rounds.items->inner_ticks_q16[probe]);
		*outer = mean_of_field(&rounds, &rounds.items->outer_ticks_q16[probe]);
		if (probe != PROBE_SKIPPED && outer->value == 0 && inner->value == 0) {
			*inner = clock.inner_ticks[PROBE_PLAIN];
			*outer = clock.outer_ticks[PROBE_PLAIN];
		}
	}
	clock.outer_ticks[OUTER_ENCLOSING] =
		mean_of_field(&rounds, &rounds.items->outer_ticks_q16[OUTER_ENCLOSING]);
	return clock;
}
