#include "annotate/sampler/sampler.h"
#include "annotate/samples.h"
#include "base/words.h"
#include "trace/trace.h"

/* Below this share of the time, something else wanted the counters too. */
#define FULL_COVERAGE 0.9

struct sample_reader {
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

static void reader_deinit(struct sample_reader *reader)
{
	trace_close(&reader->trace);
	ARRAY_FREE(&reader->files);
}

static bool take_mapping(struct sample_reader *reader, const struct trace_mapping *mapping)
{
	struct sampled_file key = {
		.path = intern_string(&reader->set->strings, mapping->path, SIZE_MAX),
		.identity = mapping->identity,
	};

	if (mapping->record.id != reader->files.count + 1)
		return false;
	ARRAY_ADD(&reader->files, INTERN(&reader->set->files, &key, total, &(bool){ 0 }));
	return true;
}

static int number_event(struct sample_reader *reader, const struct trace_samples *samples)
{
	struct sample_set *set = reader->set;
	const char *name = intern_string(&set->strings, samples->event, sizeof(samples->event));

	if (sample_set_event(set, name) < 0 && reader->is_first &&
	    set->event_count < SAMPLER_MAX_EVENTS)
		set->events[set->event_count++] = name;

	int event = sample_set_event(set, name);

	if (event >= 0)
		reader->seen_events |= 1U << event;
	else if (!reader->is_first)
		reader->has_other_events = true;
	return event;
}

static void count_sample(struct sample_sum *sum, int event, const struct trace_sample *sample)
{
	sum->counts[event] += sample->count;
	sum->weights[event] += (double)sample->weight;
}

static bool take_samples(struct sample_reader *reader, const struct trace_samples *samples)
{
	size_t room =
		(record_bytes(&samples->record) - sizeof(*samples)) / sizeof(*samples->samples);
	int event = number_event(reader, samples);

	if (event < 0 || samples->record.id > room)
		return false;
	reader->lost += samples->lost;
	for (uint32_t i = 0; i < samples->record.id; i++) {
		const struct trace_sample *sample = &samples->samples[i];

		if (sample->mapping > reader->files.count)
			return false;

		struct sampled_file *file =
			sample->mapping ? reader->files.items[sample->mapping - 1] : NULL;

		count_sample(&reader->set->total, event, sample);
		count_sample(file ? &file->total : &reader->set->outside_files, event, sample);
		if (file)
			ARRAY_ADD(&file->hits, (struct hit){ sample->file_offset, sample->weight,
							     sample->count, event });
	}
	return true;
}

static bool take_record(struct sample_reader *reader, const struct trace_record *record)
{
	if (record->kind == RECORD_SAMPLING)
		reader->sampling = *(const struct trace_sampling *)record;
	if (record->kind == RECORD_MAPPING)
		return take_mapping(reader, (const void *)record);
	return record->kind != RECORD_SAMPLES || take_samples(reader, (const void *)record);
}

static void read_stream(struct sample_reader *reader)
{
	struct trace_file *file = &reader->trace.file;
	CLEANUP(extents_free) extent_array blocks = { 0 };

	chain_read(file, reader->trace.header.samples, &blocks);

	struct record_walk walk = record_walk_over(file, blocks.items, blocks.count);

	for (const struct trace_record *record; (record = record_next(&walk));)
		if (!take_record(reader, record))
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

static void take_stub_owners(struct sample_set *set, const struct catalog *catalog,
			     const catalog_record_array *sites)
{
	ARRAY_EACH(record, sites) {
		const struct trace_site *site = (const void *)*record;
		const struct trace_definition *function =
			catalog_definition(catalog, site->definition);
		const struct trace_object *object =
			function ? catalog_object(catalog, function->object) : NULL;

		if (!site->countdown_stub)
			continue;

		bool is_new;
		struct stub_owner *owner =
			INTERN(&set->stub_owners,
			       &(struct stub_owner){ .stub = site->countdown_stub }, path, &is_new);
		const char *path = object && function->address
					   ? intern_string(&set->strings, object->path, SIZE_MAX)
					   : NULL;

		if (is_new && path)
			*owner = (struct stub_owner){ owner->stub, path, object->identity,
						      function->address };
		else if (path != owner->path || (path && function->address != owner->address))
			owner->path = NULL;
	}
}

static void take_command(struct sample_set *set, struct trace *trace)
{
	const struct catalog *first = trace->header.first_process
					      ? trace_catalog_at(trace, trace->header.first_process)
					      : NULL;
	size_t bytes = 0;
	AUTO_FREE char *words =
		first ? trace_file_read_text(&trace->file, first->process.command, &bytes) : NULL;

	if (first && trace->header.flags & RUN_ATTACHED &&
	    first->process.pid_namespace == trace->header.pid_namespace)
		set->attached_pid = first->process.pid;
	if (bytes == TRACE_CUT_COMMAND_BYTES)
		return;
	for (const char *word = words; word < words + bytes; word += strlen(word) + 1)
		ARRAY_ADD(&set->command, memory_copy_string(word));
}

#define WARN(reader, format, ...)           \
	ARRAY_ADD(&(reader)->set->warnings, \
		  memory_format("%s: " format, (reader)->path, __VA_ARGS__))

static void warn_of_gaps(const struct sample_reader *reader)
{
	const struct trace_sampling *sampling = &reader->sampling;
	const struct trace_damage *damage = &reader->trace.file.damage;

	if (damage->count)
		WARN(reader, "damaged or cut at byte %s, so samples may be missing",
		     words_number(damage->first_offset).text);
	if (reader->lost)
		WARN(reader, "%s lost, as the launcher fell behind; try a lower --annotate-rate",
		     words_count(reader->lost, "sample").text);
	if (sampling->record.id)
		WARN(reader,
		     "the kernel throttled the sampling %s, so totals are low; try a lower --annotate-rate",
		     words_count(sampling->record.id, "time").text);
	if ((double)sampling->running_ns < FULL_COVERAGE * (double)sampling->enabled_ns)
		WARN(reader,
		     "the events shared their counters, and totals cover only %.0f%% of the time",
		     100.0 * (double)sampling->running_ns / (double)sampling->enabled_ns);
}

static struct error *check(const struct sample_reader *reader)
{
	const struct sample_set *set = reader->set;
	const char *path = reader->path;

	if (reader->sampling.error) {
		AUTO_FREE char *cause = sampler_explain_failure(&reader->sampling);

		return error_create("%s: instructions were not sampled: %s", path, cause);
	}
	if (!reader->trace.header.samples)
		return error_create("%s: holds no samples; %s", path,
				    reader->trace.is_live
					    ? "`tscprof --annotate` adds them when the program ends"
					    : "record with `tscprof --annotate`");
	if (!reader->seen_events && !reader->has_other_events)
		return error_create("%s: its samples are damaged or cut off", path);
	if (reader->has_other_events || reader->seen_events + 1 != 1U << set->event_count ||
	    reader->trace.header.machine != set->machine)
		return error_create("%s: its CPU or events are not those of the trace before it",
				    path);
	return NULL;
}

bool trace_was_sampled(const char *trace_path)
{
	AUTO_TRACE struct trace trace;
	AUTO_ERROR struct error *error = trace_peek(trace_path, &trace);

	return !error && trace.header.samples;
}

struct error *sample_set_add(struct sample_set *set, const char *trace_path)
{
	CLEANUP(reader_deinit)
	struct sample_reader reader = { .set = set,
					.path = trace_path,
					.is_first = !set->event_count };
	struct error *error = trace_open(trace_path, &reader.trace);

	if (error)
		return error;
	if (reader.is_first)
		set->machine = reader.trace.header.machine;
	read_stream(&reader);
	if ((error = check(&reader)))
		return error;
	set->is_light |= reader.sampling.record.flags & SAMPLING_LIGHT;
	if (reader.is_first)
		take_command(set, &reader.trace);
	ARRAY_EACH(catalog, &reader.trace.catalogs) {
		take_timed_functions(set, *catalog);
		take_stub_owners(set, *catalog, &(*catalog)->sites.own);
		take_stub_owners(set, *catalog, &(*catalog)->revived_sites);
	}
	warn_of_gaps(&reader);
	return NULL;
}
