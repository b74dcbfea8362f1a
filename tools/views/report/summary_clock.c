/* The clock line. Over several traces, each figure is a range. */
#include "table/numbers.h"
#include "views/report/summary.h"

/* Rates are shown to three digits, and rounds that agree exactly prove no more than that. */
#define FINEST_PERCENT 0.1
/* Past this, what is left of the run is smaller than the error in the profiler's share. */
#define SURE_SLOWDOWN_FACTOR 10

struct range {
	double least;
	double most;
	double uncertainty; /* the largest; NAN if none is known */
};

typedef struct measured measure(const struct run *run);

static struct measured scaled(struct measured measured, double factor)
{
	return (struct measured){ measured.value * factor, measured.uncertainty * factor };
}

static struct measured counter_ghz(const struct run *run)
{
	return run->clock.ticks_per_ns;
}

static struct measured core_ghz(const struct run *run)
{
	return scaled(run->clock.cycles_per_tick, run->clock.ticks_per_ns.value);
}

static struct measured step(const struct run *run)
{
	return (struct measured){ run->step_ticks * run->unit_per_tick, NAN };
}

static struct measured probe_cost(const struct run *run)
{
	return scaled(run->clock.inner_ticks[PROBE_PLAIN], run->unit_per_tick);
}

static struct measured slowdown(const struct run *run)
{
	/* All that a window has is a bound, which is mostly far too low. */
	return (struct measured){ run->window.is_part ? NAN : 100 * run->slowdown, NAN };
}

static struct measured sample_period(const struct run *run)
{
	return (struct measured){ run->sample_period, NAN };
}

static struct range range_of(const struct profile *profile, measure *measure)
{
	struct range range = { NAN, NAN, NAN };

	ARRAY_EACH(run, &profile->runs) {
		struct measured measured = measure(run);

		range.least = fmin(range.least, measured.value);
		range.most = fmax(range.most, measured.value);
		range.uncertainty = fmax(range.uncertainty, measured.uncertainty);
	}
	return range;
}

static void add_range(char **line, struct words least, struct words most)
{
	words_append(line, "%s", least.text);
	if (strcmp(least.text, most.text) != 0)
		words_append(line, " to %s", most.text);
}

static struct words styled(double number, enum style style, enum unit unit)
{
	struct datum datum = datum_number(number);

	return number_styled(&datum, style, unit);
}

static void add_rate(char **line, struct range ghz)
{
	double percent = 100 * ghz.uncertainty / ghz.most;

	if (!(ghz.most > 0))
		return;
	words_append(line, " at ");
	add_range(line, styled(ghz.least, STYLE_RATIO, 0), styled(ghz.most, STYLE_RATIO, 0));
	if (isnan(percent))
		words_append(line, " GHz (measured once)");
	else
		words_append(line, " GHz (measured, ±%.1f%%)", fmax(percent, FINEST_PERCENT));
}

static bool counts_cycles(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		if (run->counts_cycles)
			return true;
	return false;
}

static void add_unit(char **line, const struct profile *profile)
{
	static const char *const sources[TRACE_CLOCK_COUNT] = {
		[TRACE_CLOCK_COUNTER] = "the cycle counter",
		[TRACE_CLOCK_MONOTONIC] = "clock_gettime",
		[TRACE_CLOCK_GETTIMEOFDAY] = "gettimeofday",
	};
	enum trace_clock kind = profile->runs.items[0].clock_kind;
	const char *source = sources[kind];

	ARRAY_EACH(run, &profile->runs)
		if (run->clock_kind != kind)
			source = "several clocks";

	bool is_counter = source == sources[TRACE_CLOCK_COUNTER];

	if (profile->unit == UNIT_CYCLES) {
		words_append(line, "core cycles");
		if (counts_cycles(profile))
			words_append(line, ": counted for totals and means, else elapsed time");
		add_rate(line, range_of(profile, core_ghz));
		if (!is_counter)
			words_append(line, ", from %s", source);
		return;
	}
	words_append(line, "%s %s", profile->unit == UNIT_NS ? "time from" : "ticks of", source);
	if (is_counter)
		add_rate(line, range_of(profile, counter_ghz));
}

static void add_duration(char **line, const char *label, struct range range, enum unit unit)
{
	words_append(line, SUMMARY_SEPARATOR "%s ", label);
	add_range(line, styled(range.least, STYLE_DURATION, unit),
		  styled(range.most, STYLE_DURATION, unit));
	if (!isnan(range.uncertainty))
		words_append(line, " ±%s", styled(range.uncertainty, STYLE_MEAN, unit).text);
}

double summary_slowdown_percent(const struct profile *profile)
{
	return range_of(profile, slowdown).most;
}

struct words summary_slowdown(const struct profile *profile)
{
	double percent = summary_slowdown_percent(profile);
	bool is_bound = false;

	ARRAY_EACH(run, &profile->runs)
		is_bound |= run->slowdown_is_bound;
	if (isnan(percent))
		return (struct words){ 0 };
	if (round(percent) >= 100 * (SURE_SLOWDOWN_FACTOR - 1))
		return words_format("run slowed %d times or more", SURE_SLOWDOWN_FACTOR);
	if (is_bound)
		return words_format("run slowed by at least %.0f%%", floor(percent));
	return percent >= 1 ? words_format("run slowed by about %.0f%%", percent)
			    : words_format("run slowed by under 1%%");
}

static void add_marks(char **line, const struct profile *profile)
{
	double period = range_of(profile, sample_period).most;
	bool has_bounds = false;

	ROW_EACH(row, &profile->rows)
		has_bounds |= figures_are_bounds(&row->figures);
	if (period > 1)
		words_append(line, SUMMARY_SEPARATOR "sampled 1 in %.0f: %c marks an estimate",
			     period, MARK_ESTIMATE);
	else if (profile_skips_calls(profile))
		words_append(line,
			     SUMMARY_SEPARATOR
			     "dense calls counted, some timed: %c marks an estimate",
			     MARK_ESTIMATE);
	if (has_bounds)
		words_append(line, SUMMARY_SEPARATOR "%c marks an upper bound", MARK_BOUND);
}

char *summary_clock_line(const struct profile *profile)
{

	char *line = NULL;

	add_unit(&line, profile);
	add_duration(&line, "clock step", range_of(profile, step), profile->unit);
	add_duration(&line, "probe cost", range_of(profile, probe_cost), profile->unit);
	words_append(&line, profile->options.is_raw ? ", not subtracted" : ", subtracted");
	if (*summary_slowdown(profile).text)
		words_append(&line, SUMMARY_SEPARATOR "%s", summary_slowdown(profile).text);
	add_marks(&line, profile);
	return line;
}
