#include "views/diff/own_samples.h"
#include "annotate/decoder.h"
#include "views/diff/metric.h"

#define LEAST_SAMPLES 8
/* With this much of a program's samples, a function's callees can only be the lesser part of it. */
#define DOMINANT_SHARE 0.5
/* Light sampling misses the start of a run, and guesses at its rests. */
#define LIGHT_DOUBT_NS 10e6
/* A patch moves a function's first instructions elsewhere, and their samples with them. */
#define LEAST_PATCHED_BYTES 32

struct sampled_function {
	const char *name; /* a string of the registry */

	struct sample_sum samples;
	double calls; /* of its code, under any name */
	bool has_work_elsewhere;
};

static struct sampled_function *function_named(struct own_samples *samples, const char *name)
{
	return INTERN(&samples->functions, &(struct sampled_function){ .name = name }, samples,
		      NULL);
}

static bool leaves(const struct decoded *instruction, const struct code_symbol *code)
{
	if (instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP)
		return instruction->target < code->start || instruction->target >= code->end;
	return instruction->flow == FLOW_CALL || strstr(instruction->text, "syscall") ||
	       strstr(instruction->text, "svc");
}

static bool has_work_elsewhere(struct own_samples *samples, const struct definition *definition)
{
	struct sample_set *set = &samples->hot.set;
	const struct object *object = definition->object;
	const struct sampled_file *file =
		object ? sample_set_file(set, object->path, &object->identity) : NULL;
	struct code_symbol code;

	if (!file || !file->binary || !binary_function_at(file->binary, definition->address, &code))
		return true;

	AUTO_ARRAY decoded_array instructions = { 0 };
	AUTO_ERROR struct error *error =
		decode_range(file->binary, set->machine, code.start, code.end, &instructions);

	ARRAY_EACH(instruction, &instructions)
		if (leaves(instruction, &code))
			return true;
	return error || (!samples->native && definition->flags & DEFINITION_PATCHED &&
			 code.end - code.start < LEAST_PATCHED_BYTES);
}

static void read_samples(struct own_samples *samples)
{
	const struct profile *profile = samples->profile;
	const struct profile *sampled = samples->native ?: profile;

	samples->was_read = true;
	/* Samples have no times, and must cover all the calls that they are divided by. */
	ARRAY_EACH(run, &sampled->runs)
		if (run->window.is_part || !trace_was_sampled(run->path))
			return;

	AUTO_ERROR struct error *error = hot_init(&samples->hot, sampled, 0);

	if (error)
		return;
	if (samples->native)
		hot_add_calls(&samples->hot, profile);
	ARRAY_EACH(hot, &samples->hot.functions) {
		if (!hot->calls)
			continue;

		struct sampled_function *function = function_named(samples, hot->name);

		sample_sum_add(&function->samples, &hot->ranked->samples);
		function->calls += (double)hot->calls;
	}
	INTERN_EACH(const struct definition, definition, &profile->registry.definitions) {
		struct sampled_function *function =
			function_named(samples, definition->function->name);

		if (definition->calls && function->samples.counts[0] >= LEAST_SAMPLES)
			function->has_work_elsewhere |= has_work_elsewhere(samples, definition);
	}
}

bool own_samples_observe(struct own_samples *samples, const struct function *function,
			 struct observation *observation)
{
	if (!samples->was_read)
		read_samples(samples);

	const struct sampled_function *sampled = function_named(samples, function->name);
	const struct sample_set *set = &samples->hot.set;
	const struct run *run = &samples->profile->runs.items[0];

	if (sampled->samples.counts[0] < LEAST_SAMPLES ||
	    (sampled->has_work_elsewhere &&
	     (double)sampled->samples.counts[0] < DOMINANT_SHARE * (double)samples->hot.samples))
		return false;

	double weight_per_ns =
		strcmp(set->events[0], SAMPLER_CLOCK_EVENT)
			? run->clock.cycles_per_tick.value * run->clock.ticks_per_ns.value
			: 1;
	double ns = sampled->samples.weights[0] / weight_per_ns;
	double doubt_ns = ns / (double)sampled->samples.counts[0] +
			  (samples->native ? 0 : PROBE_DOUBT_NS * sampled->calls) +
			  (set->is_light ? LIGHT_DOUBT_NS : 0);

	*observation = observation_scaled(
		(struct observation){ ns, doubt_ns, .steady = ns, .bias = CLOCK_RATE_BIAS },
		run_unit_per_ns(run) / sampled->calls);
	return weight_per_ns > 0;
}

bool own_samples_cover(struct own_samples *samples, const struct function *function)
{
	return !function_named(samples, function->name)->has_work_elsewhere;
}

void own_samples_deinit(struct own_samples *samples)
{
	intern_deinit(&samples->functions);
	hot_deinit(&samples->hot);
}
