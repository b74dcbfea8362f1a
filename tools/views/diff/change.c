/* Works on logarithms, since noise and regressions both scale with a function's length. */
#include "views/diff/change.h"
#include "views/diff/student.h"
#include <math.h>

#define EVENLY_SHARED_RISK 0.25

const char *const verdict_names[VERDICT_COUNT] = {
	"slower", "faster", "only new", "only base", "inconclusive", "same",
};

struct side_summary {
	double count;
	double mean;
	double plain_mean; /* of the values themselves */
	bool has_unresolved;
	double squares; /* of the deviations from the mean */
	double bias;
	double steady;
	double undisturbed;
	double assumed_variance; /* of the mean */
};

struct observation observation_scaled(struct observation observation, double factor)
{
	observation.value *= factor;
	observation.resolution *= factor;
	observation.steady *= factor;
	observation.doubt *= factor;
	return observation;
}

static double log_of(const struct observation *observation, double value)
{
	return log(fmax(value, observation->resolution));
}

static struct side_summary summarise(const observation_array *runs)
{
	struct side_summary summary = { .count = (double)runs->count };

	ARRAY_EACH(run, runs) {
		summary.mean += log_of(run, run->value) / summary.count;
		summary.bias += (run->bias + run->resolution / fmax(run->value, run->resolution)) /
				summary.count;
		summary.plain_mean += run->value / summary.count;
		summary.has_unresolved |= run->value < run->resolution;
		summary.steady += log_of(run, run->steady) / summary.count;
		summary.undisturbed += log_of(run, run->steady - run->doubt) / summary.count;
		summary.assumed_variance += pow(CHANGE_ASSUMED_NOISE / summary.count, 2);
	}
	ARRAY_EACH(run, runs)
		summary.squares += pow(log_of(run, run->value) - summary.mean, 2);
	return summary;
}

static enum verdict verdict_of(const struct change *change)
{
	if (change->low > 0)
		return VERDICT_SLOWER;
	if (change->high < 0)
		return VERDICT_FASTER;
	return change->low >= -CHANGE_SAME_WITHIN && change->high <= CHANGE_SAME_WITHIN
		       ? VERDICT_SAME
		       : VERDICT_INCONCLUSIVE;
}

static void bound(struct change *change, struct side_summary base, struct side_summary new,
		  double risk)
{
	double freedom = base.count + new.count - 2;
	double variance =
		(base.squares + new.squares) / fmax(freedom, 1) * (1 / base.count + 1 / new.count);
	double low = new.mean - base.mean;
	double high = low;

	change->estimate = expm1(low);
	change->is_noise_assumed = base.count + new.count < CHANGE_LEAST_RUNS;
	if (change->is_noise_assumed) {
		/*
		 * With so few runs, a disturbed run looks like a change. So the interval must also
		 * cover the change in the quickest calls, which a disturbance leaves alone.
		 */
		low = fmin(low, new.undisturbed - base.steady);
		high = fmax(high, new.steady - base.undisturbed);
		variance = fmax(variance, base.assumed_variance + new.assumed_variance);
		freedom = 0;
	}

	double margin = student_critical_value(risk, freedom) * sqrt(variance) +
			log1p(fmax(base.bias, new.bias));

	change->low = expm1(low - margin);
	change->high = expm1(high + margin);
}

struct change change_judge(const observation_array sides[SIDE_COUNT], double risk)
{
	struct change change = {
		.typical = { NAN, NAN }, .estimate = NAN, .low = NAN, .high = NAN
	};
	struct side_summary summaries[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		summaries[side] = summarise(&sides[side]);
		change.is_unresolved[side] = summaries[side].has_unresolved;
		if (sides[side].count)
			change.typical[side] = summaries[side].has_unresolved
						       ? summaries[side].plain_mean
						       : exp(summaries[side].mean);
	}
	if (sides[SIDE_BASE].count && sides[SIDE_NEW].count)
		bound(&change, summaries[SIDE_BASE], summaries[SIDE_NEW], risk);
	change.verdict = verdict_of(&change);
	return change;
}

double change_risk(double share_of_time, size_t count)
{
	return CHANGE_RISK *
	       (EVENLY_SHARED_RISK / (double)count + (1 - EVENLY_SHARED_RISK) * share_of_time);
}
