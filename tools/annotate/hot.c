#include "annotate/hot.h"

#define LIBRARY "libtscprof.so"
#define PATCH_MODULE "libtscprof-patch.so"
#define PATCH_DECODER "libZydis.so"

static bool is_named(const struct sampled_file *file, const char *name)
{
	return !strncmp(basename(file->path), name, strlen(name));
}

/* A program may use the decoder too, but then some of the calls into it are counted. */
static bool is_our_decoder(const struct sample_set *set, const struct sampled_file *file)
{
	bool has_patches = false;

	if (!is_named(file, PATCH_DECODER))
		return false;
	INTERN_EACH(const struct timed_function, timed, &set->timed) {
		if (timed->file == file)
			return false;
		has_patches |= timed->is_patched;
	}
	INTERN_EACH(const struct sampled_file, other, &set->files)
		has_patches |= is_named(other, PATCH_MODULE);
	return has_patches;
}

static bool is_ours(const struct sample_set *set, const struct sampled_file *file)
{
	return is_named(file, LIBRARY) || is_named(file, PATCH_MODULE) || is_our_decoder(set, file);
}

/*
 * A sample lands after the instruction that held the CPU up, so most of those in a countdown stub
 * were earned by the short function behind it.
 */
static void bill_stubs(struct hot *hot, struct sampled_file *library)
{
	struct sample_set *set = &hot->set;

	if (!set->stub_owners.items.count || !sampled_file_open(set, library))
		return;
	INTERN_EACH(const struct stub_owner, owner, &set->stub_owners) {
		struct sample_sum samples = sampled_file_sum(
			library, owner->stub, owner->stub + TRACE_COUNTDOWN_STUB_BYTES);

		if (!owner->path || !samples.counts[0])
			continue;

		struct sampled_file key = { .path = owner->path, .identity = owner->identity };
		struct sampled_file *file =
			sample_set_file(set, owner->path, &owner->identity)
				?: INTERN(&set->files, &key, total, &(bool){ 0 });

		if (is_ours(set, file))
			continue;
		sampled_file_open(set, file);
		sample_sum_add(&ranking_row_at(&hot->ranking, set, file, owner->address)->samples,
			       &samples);
	}
}

static void rank(struct hot *hot, double least_percent)
{
	struct sample_set *set = &hot->set;
	double weight = set->total.weights[0];

	/* Billing may add files, so the table is walked by index. */
	for (size_t i = 0; i < set->files.items.count; i++) {
		struct sampled_file *file = set->files.items.items[i];

		if (is_named(file, LIBRARY))
			bill_stubs(hot, file);
		if (is_ours(set, file))
			weight -= file->total.weights[0];
	}
	INTERN_EACH(struct sampled_file, file, &set->files) {
		if (is_ours(set, file))
			continue;
		if (100 * file->total.weights[0] >= least_percent * weight)
			sampled_file_open(set, file);
		ranking_add_file(&hot->ranking, set, file);
	}
	ranking_finish(&hot->ranking, set);
}

static void list_functions(struct hot *hot)
{
	double weight = 0;

	INTERN_EACH(const struct ranked, ranked, &hot->ranking) {
		weight += ranked->samples.weights[0];
		hot->samples += ranked->samples.counts[0];
	}
	INTERN_EACH(const struct ranked, ranked, &hot->ranking)
		ARRAY_ADD(&hot->functions,
			  (struct hot_function){
				  .ranked = ranked,
				  .name = ranked->name,
				  .percent = weight > 0 ? 100 * ranked->samples.weights[0] / weight
							: 0 });
	if (hot->set.total.counts[0] > hot->samples)
		hot->own_samples = hot->set.total.counts[0] - hot->samples;
}

/* A function goes by the name that it was called by: `memcpy`, and not the variant that ran. */
void hot_add_calls(struct hot *hot, const struct profile *profile)
{
	AUTO_MAP struct map by_row = { 0 };
	AUTO_MAP struct map most_calls = { 0 };
	AUTO_MAP struct map timed_files = { 0 };

	ARRAY_EACH(function, &hot->functions)
		map_set_pointer(&by_row, (uintptr_t)function->ranked, function);
	INTERN_EACH(const struct definition, definition, &profile->registry.definitions) {
		const struct object *object = definition->object;
		const struct sampled_file *file =
			object && definition->calls && !definition->function->is_region
				? sample_set_file(&hot->set, object->path, &object->identity)
				: NULL;

		if (!file)
			continue;
		map_set(&timed_files, (uintptr_t)file, true);

		const struct ranked *row =
			ranking_row_at(&hot->ranking, &hot->set, file, definition->address);
		struct hot_function *function = map_get_pointer(&by_row, (uintptr_t)row);

		if (!function || !row->name || !definition->address)
			continue;
		function->calls += definition->calls;
		if (definition->calls > map_get(&most_calls, (uintptr_t)row)) {
			map_set(&most_calls, (uintptr_t)row, definition->calls);
			function->name = definition->function->name;
		}
	}
	ARRAY_EACH(function, &hot->functions)
		function->shares_file = function->ranked->file &&
					map_get(&timed_files, (uintptr_t)function->ranked->file);
}

struct error *hot_init(struct hot *hot, const struct profile *profile, double least_percent)
{
	ARRAY_EACH(run, &profile->runs) {
		struct error *error =
			trace_was_sampled(run->path) ? sample_set_add(&hot->set, run->path) : NULL;

		if (error)
			return error;
	}
	if (!hot->set.event_count)
		return error_create(
			"%s: holds no samples; `tscprof` adds them when the program ends, unless it was very short, only exact names were selected or the kernel refused; `tscprof --annotate` always samples, or says why not",
			profile->runs.items[0].path);
	rank(hot, least_percent);
	list_functions(hot);
	hot_add_calls(hot, profile);
	return NULL;
}

void hot_warn_of_unread(struct hot *hot)
{
	struct word_list unread = { 0 };

	INTERN_EACH(const struct sampled_file, file, &hot->set.files)
		if (file->was_opened && !file->binary && *file->path == '/' &&
		    !is_ours(&hot->set, file))
			word_list_add(&unread, "%s", file->path);

	AUTO_FREE char *paths = word_list_take(&unread);

	if (*paths)
		ARRAY_ADD(&hot->set.warnings,
			  memory_format(
				  "missing or changed since the recording, so without names: %s",
				  paths));
}

void hot_deinit(struct hot *hot)
{
	ARRAY_FREE(&hot->functions);
	intern_deinit(&hot->ranking);
	sample_set_deinit(&hot->set);
}
