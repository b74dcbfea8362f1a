#include "annotate/samples.h"
#include "base/words.h"
#include "annotate/sampler/sampler.h"
#include "trace/trace.h"

/* Below this share of the time, something else wanted the counters too. */
#define FULL_COVERAGE 0.9

struct reading {
	struct sample_set *set;
	const char *path;
	struct trace trace;
	ARRAY(struct sampled_file *) files; /* by number, less 1 */
	struct trace_sampling sampling;
	uint64_t lost;
	bool is_first;
	bool has_other_events;
	unsigned seen_events; /* a bit for each */
};

static void reading_deinit(struct reading *reading)
{
	trace_close(&reading->trace);
	ARRAY_FREE(&reading->files);
}

static bool take_mapping(struct reading *reading, const struct trace_mapping *mapping)
{
	struct sampled_file key = {
		.path = intern_string(&reading->set->strings, mapping->path, SIZE_MAX),
		.identity = mapping->identity,
	};

	if (mapping->record.id != reading->files.count + 1)
		return false;
	ARRAY_ADD(&reading->files, INTERN(&reading->set->files, &key, total, &(bool){ 0 }));
	return true;
}

static int number_event(struct reading *reading, const struct trace_samples *samples)
{
	struct sample_set *set = reading->set;
	const char *name = intern_string(&set->strings, samples->event, sizeof(samples->event));

	if (sample_set_event(set, name) < 0 && reading->is_first &&
	    set->event_count < SAMPLER_MAX_EVENTS)
		set->events[set->event_count++] = name;

	int event = sample_set_event(set, name);

	if (event >= 0)
		reading->seen_events |= 1U << event;
	else if (!reading->is_first)
		reading->has_other_events = true;
	return event;
}

static void count_sample(struct sample_sum *sum, int event, const struct trace_sample *sample)
{
	sum->counts[event] += sample->count;
	sum->weights[event] += (double)sample->weight;
}

static bool take_samples(struct reading *reading, const struct trace_samples *samples)
{
	size_t room =
		(record_bytes(&samples->record) - sizeof(*samples)) / sizeof(*samples->samples);
	int event = number_event(reading, samples);

	if (event < 0 || samples->record.id > room)
		return false;
	reading->lost += samples->lost;
	for (uint32_t i = 0; i < samples->record.id; i++) {
		const struct trace_sample *sample = &samples->samples[i];

		if (sample->mapping > reading->files.count)
			return false;

		struct sampled_file *file =
			sample->mapping ? reading->files.items[sample->mapping - 1] : NULL;

		count_sample(&reading->set->total, event, sample);
		count_sample(file ? &file->total : &reading->set->outside_files, event, sample);
		if (file)
			ARRAY_ADD(&file->hits, (struct hit){ sample->file_offset, sample->weight,
							     sample->count, event });
	}
	return true;
}

static bool take_record(struct reading *reading, const struct trace_record *record)
{
	if (record->kind == RECORD_SAMPLING)
		reading->sampling = *(const struct trace_sampling *)record;
	if (record->kind == RECORD_MAPPING)
		return take_mapping(reading, (const void *)record);
	return record->kind != RECORD_SAMPLES || take_samples(reading, (const void *)record);
}

static void read_stream(struct reading *reading)
{
	struct trace_file *file = &reading->trace.file;
	CLEANUP(extents_free) extent_array blocks = { 0 };

	chain_read(file, reading->trace.header.samples, &blocks);

	struct record_walk walk = record_walk_over(file, blocks.items, blocks.count);

	for (const struct trace_record *record; (record = record_next(&walk));)
		if (!take_record(reading, record))
			trace_file_damaged(file, "samples", walk.offset);
}

static void take_timed_functions(struct sample_set *set, const struct catalog *catalog)
{
	ARRAY_EACH(record, &catalog->definitions.own) {
		const struct trace_definition *function = (const void *)*record;
		const struct trace_object *object = catalog_object(catalog, function->object);
		struct timed_function key = {
			.file = object ? sample_set_file(set, object->path, &object->identity)
				       : NULL,
			.address = function->address,
			.is_patched = function->record.flags & DEFINITION_PATCHED,
		};

		if (!key.file || !key.address || function->record.flags & DEFINITION_REGION)
			continue;
		key.symbol = intern_string(&set->strings, function->name, SIZE_MAX);
		intern_item(&set->timed, &key, sizeof(key), sizeof(key), &(bool){ 0 });
	}
}

#define WARN(reading, format, ...)           \
	ARRAY_ADD(&(reading)->set->warnings, \
		  memory_format("%s: " format, (reading)->path, __VA_ARGS__))

static void warn_of_gaps(const struct reading *reading)
{
	const struct trace_sampling *sampling = &reading->sampling;
	const struct trace_damage *damage = &reading->trace.file.damage;

	if (damage->count)
		WARN(reading, "damaged or cut at byte %s, so samples may be missing",
		     words_number(damage->first_offset).text);
	if (reading->lost)
		WARN(reading, "%s lost, as the launcher fell behind; try a lower --annotate-rate",
		     words_count(reading->lost, "sample").text);
	if (sampling->record.id)
		WARN(reading,
		     "the kernel throttled the sampling %s, so totals are low; try a lower --annotate-rate",
		     words_count(sampling->record.id, "time").text);
	if ((double)sampling->running_ns < FULL_COVERAGE * (double)sampling->enabled_ns)
		WARN(reading,
		     "the events shared their counters, and totals cover only %.0f%% of the time",
		     100.0 * (double)sampling->running_ns / (double)sampling->enabled_ns);
}

static struct error *check(const struct reading *reading)
{
	const struct sample_set *set = reading->set;
	const char *path = reading->path;

	if (reading->sampling.error) {
		AUTO_FREE char *cause = sampler_explain_failure(&reading->sampling);

		return error_create("%s: instructions were not sampled: %s", path, cause);
	}
	if (!reading->trace.header.samples)
		return error_create("%s: holds no samples; %s", path,
				    reading->trace.is_live
					    ? "`tscprof --annotate` adds them when the program ends"
					    : "record with `tscprof --annotate`");
	if (!reading->seen_events && !reading->has_other_events)
		return error_create("%s: its samples are damaged or cut off", path);
	if (reading->has_other_events || reading->seen_events + 1 != 1U << set->event_count ||
	    reading->trace.header.machine != set->machine)
		return error_create("%s: its CPU or events are not those of the trace before it",
				    path);
	return NULL;
}

struct error *sample_set_add(struct sample_set *set, const char *trace_path)
{
	CLEANUP(reading_deinit)
	struct reading reading = { .set = set, .path = trace_path, .is_first = !set->event_count };
	struct error *error = trace_open(trace_path, &reading.trace);

	if (error)
		return error;
	if (reading.is_first)
		set->machine = reading.trace.header.machine;
	read_stream(&reading);
	if ((error = check(&reading)))
		return error;
	ARRAY_EACH(catalog, &reading.trace.catalogs)
		take_timed_functions(set, *catalog);
	warn_of_gaps(&reading);
	return NULL;
}
