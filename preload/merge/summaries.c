#include "merge/summaries.h"
#include "base/scratch.h"
#include "shared/format/summary.h"
#include "shared/text/text.h"
#include "space/pool.h"
#include <string.h>

/* Further names all go into one more summary. */
#define MOST_PROCESS_NAMES 64
#define MOST_THREAD_NAMES 16

#define WILDCARD '*'

struct name {
	char chars[TRACE_TITLE_BYTES];
};

static struct name name_from(const char *chars)
{
	struct name name = { 0 };
	struct text text = text_over(name.chars, sizeof(name.chars));

	text_add(&text, chars);
	return name;
}

/* "worker-12" becomes "worker-*". */
static struct name pattern_of(const char *name)
{
	struct name pattern = { 0 };

	for (size_t length = 0; *name && length < sizeof(pattern.chars) - 1; name++) {
		char next = *name >= '0' && *name <= '9' ? WILDCARD : *name;

		if (next != WILDCARD || !length || pattern.chars[length - 1] != WILDCARD)
			pattern.chars[length++] = next;
	}
	return pattern;
}

static uint64_t hash_of(const char *name)
{
	return text_hash(TEXT_HASH_SEED, pattern_of(name).chars, sizeof(struct name));
}

static struct summary *list(struct scratch_array *summaries, uint64_t reference, uint64_t process,
			    const char *name)
{
	struct summary *summary = scratch_array_add(summaries, &scratch, sizeof(*summary));

	if (summary)
		*summary = (struct summary){ reference, process, hash_of(name), NULL };
	return summary;
}

bool summaries_list(struct scratch_array *summaries, const struct survey *survey)
{
	SURVEY_EACH_PROCESS(process, survey) {
		if (process->is_summary &&
		    !list(summaries, process->reference, 0, process_at(process->reference)->title))
			return false;
		SURVEY_EACH_THREAD(thread, survey, process)
			if (thread->is_summary &&
			    !list(summaries, thread->offset, process->reference,
				  thread_at(thread->offset)->name))
				return false;
	}
	return true;
}

static size_t summary_count(const struct scratch_array *summaries, uint64_t process)
{
	size_t count = 0;

	for (size_t i = 0; i < summaries->count; i++)
		count += ((const struct summary *)summaries->items)[i].process == process;
	return count;
}

/* Returns NULL if there is none yet. Where there are too many, `name` becomes the last resort. */
static struct summary *find(const struct scratch_array *summaries, uint64_t process,
			    struct name *name)
{
	static const struct name any = { { WILDCARD } };
	const uint64_t hash = hash_of(name->chars);
	struct summary *all = summaries->items;

	for (size_t i = 0; i < summaries->count; i++)
		if (all[i].process == process && all[i].name_hash == hash)
			return &all[i];
	if (summary_count(summaries, process) <
		    (process ? MOST_THREAD_NAMES : MOST_PROCESS_NAMES) ||
	    strcmp(name->chars, any.chars) == 0)
		return NULL;
	*name = any;
	return find(summaries, process, name);
}

/* A summary has its members' very name for as long as they agree on it. */
static void widen_name(char *label, const struct name *name)
{
	if (strcmp(label, name->chars) != 0) {
		struct name pattern = pattern_of(label);

		memcpy(label, pattern.chars, strlen(pattern.chars) + 1);
	}
}

static struct name name_of_program(const struct trace_process *process)
{
	const char *path = process->command.offset ? space_at(process->command.offset) : "";

	if (*process->title)
		return name_from(process->title);
	return name_from(strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
}

struct summary *summaries_for_process(struct scratch_array *summaries,
				      const struct trace_process *process)
{
	struct name name = name_of_program(process);
	struct summary *summary = find(summaries, 0, &name);

	if (summary) {
		widen_name(process_at(summary->reference)->title, &name);
		return summary;
	}

	struct trace_process record = { .start_ticks = process->start_ticks,
					.ending = ENDING_MERGED };

	memcpy(record.title, name.chars, sizeof(record.title));

	uint64_t offset = pool_take(&process_pool, &record);

	return offset ? list(summaries, pool_publish(&process_pool, offset), 0, name.chars) : NULL;
}

struct summary *summaries_for_thread(struct scratch_array *summaries, uint64_t process,
				     const struct trace_thread *thread)
{
	struct name name = name_from(thread->name);
	struct summary *summary = find(summaries, process, &name);

	if (summary) {
		widen_name(thread_at(summary->reference)->name, &name);
		return summary;
	}

	struct trace_thread record = {
		.record = { RECORD_THREAD, THREAD_IS_SUMMARY, sizeof(record) / WORD_BYTES, 0 },
		.process = process,
		.start_ticks = thread->start_ticks,
		.number = UINT32_MAX - summary_count(summaries, process),
	};

	memcpy(record.name, name.chars, sizeof(record.name));

	uint64_t offset = pool_take(&thread_pool, &record);

	return offset ? list(summaries, pool_publish(&thread_pool, offset), process, name.chars)
		      : NULL;
}
