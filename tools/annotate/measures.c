#include "annotate/measures.h"
#include "profile/topdown.h"
#include <math.h>

struct sampled {
	const struct sample_set *set;
	const struct sample_sum *sum;
};

static double weight_of(const void *context, const char *name)
{
	const struct sampled *sampled = context;
	int event = sample_set_event(sampled->set, name);

	if (event >= 0)
		return sampled->sum->weights[event];
	return plan_leaves_out(name) ? 0 : NAN;
}

void measures_of(const struct sample_set *set, const struct sample_sum *sum,
		 const struct sample_sum *whole, double measures[MEASURE_COUNT])
{
	struct sampled sampled = { set, sum };
	double cycles = weight_of(&sampled, COUNTER_CYCLES);
	double instructions = weight_of(&sampled, COUNTER_INSTRUCTIONS);
	double shares[SHARE_COUNT];

	topdown_shares(weight_of, &sampled, shares);
	measures[MEASURE_SAMPLES] = (double)sum->counts[0];
	measures[MEASURE_PERCENT] =
		whole->weights[0] > 0 ? 100 * sum->weights[0] / whole->weights[0] : NAN;
	measures[MEASURE_CPU_NS] = weight_of(&sampled, SAMPLER_CLOCK_EVENT);
	measures[MEASURE_CLOCKTICKS] = cycles;
	measures[MEASURE_INSTRUCTIONS] = instructions;
	measures[MEASURE_CPI] = cycles > 0 && instructions > 0 ? cycles / instructions : NAN;
	measures[MEASURE_RETIRING] = 100 * shares[SHARE_RETIRING];
	measures[MEASURE_BACK_END] = 100 * shares[SHARE_BACK_END];
	measures[MEASURE_FRONT_END] = 100 * shares[SHARE_FRONT_END];
}

bool measure_is_known(const struct sample_set *set, enum measure measure)
{
	struct sample_sum one_of_each = { 0 };
	double measures[MEASURE_COUNT];

	for (size_t i = 0; i < set->event_count; i++)
		one_of_each.weights[i] = 1;
	measures_of(set, &one_of_each, &one_of_each, measures);
	return !isnan(measures[measure]);
}
