#include "run/header.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/debug_file.h"
#include "run/clock.h"
#include "run/counter_trial.h"
#include "run/process.h"
#include "shared/format/liveness.h"
#include "shared/format/pause.h"
#include "shared/select/names_file.h"
#include "shared/select/pattern.h"
#include "shared/select/value_spec.h"
#include "shared/text/text.h"
#include "space/space.h"
#include <limits.h>
#include <string.h>

/* Adds the list's selections to `text`, which may be NULL. Returns whether it has any. */
static bool take_selections(const char *patterns, struct text *text)
{
	size_t bytes = pattern_list_bytes(patterns) + 1;
	void *storage = *patterns ? memory_map(bytes) : NULL;
	struct pattern_list list = { 0 };

	if (!storage)
		return false;
	pattern_list_init(&list, patterns, storage);
	for (size_t i = 0; text && i < list.count; i++) {
		if (list.patterns[i].excludes)
			continue;
		text_add(text, text->length ? "," : "");
		text_add_bytes(text, list.patterns[i].text, list.patterns[i].text_bytes);
	}
	memory_unmap(storage, bytes);
	return list.selects;
}

/* The list with the members that the launcher found for it, if there are any. */
static const char *with_members(const char *symbols)
{
	char buffer[PATH_MAX];
	struct text path = text_over(buffer, sizeof(buffer));
	char *resolved;

	if (!debug_file_names_directory)
		return symbols;
	names_file_add_path(&path, debug_file_names_directory, symbols, strlen(symbols));
	return file_read_whole(buffer, &resolved, &(size_t){ 0 }) ? symbols : resolved;
}

/* Whoever asks for a function's arguments or stacks wants that function timed. */
static const char *full_selection(const struct settings *settings, const char *stacks)
{
	const char *symbols = with_members(settings->symbols);
	bool adds_stacks = take_selections(stacks, NULL);
	bool adds_args = settings->args[0] &&
			 (settings->all || adds_stacks || take_selections(symbols, NULL) ||
			  value_spec_has_names(settings->args));

	if (!adds_args && !adds_stacks && !settings->all)
		return symbols;

	size_t capacity = strlen(symbols) + strlen(settings->args) + strlen(stacks) +
			  sizeof(PATTERN_ALL ",,,");
	char *list = memory_keep(capacity);

	if (!list)
		return symbols;

	struct text text = text_over(list, capacity);

	if (settings->all)
		text_add(&text, symbols[0] ? PATTERN_ALL "," : PATTERN_ALL);
	text_add(&text, symbols);
	take_selections(stacks, &text);
	if (adds_args) {
		text_add(&text, ",");
		value_spec_patterns(settings->args, list + text.length);
	}
	return list;
}

static const char *full_values(const char *args)
{
	const char *list = *args ? with_members(args) : args;

	if (list == args && value_spec_has_names(args))
		complain(
			"TSCPROF_ARGS names parameters or fields, which only the tscprof command can look up",
			": those values are not recorded", NULL);
	return list;
}

static uint64_t new_run_id(uint64_t realtime_ns, const char *host)
{
	uint32_t pid = sys_pid();
	uint64_t id = text_hash(TEXT_HASH_SEED, &realtime_ns, sizeof(realtime_ns));

	id = text_hash(id, &pid, sizeof(pid));
	return text_hash(id, host, strlen(host)) | 1;
}

int header_fill(struct trace_header *header, const struct settings *settings,
		const struct rank *rank, const char *host)
{
	struct text host_text = text_over(header->host, sizeof(header->host));

	text_add(&host_text, host);
	header->version = TRACE_VERSION;
	header->header_bytes = sizeof(*header);
	header->machine = ARCH_MACHINE;
	header->fence = settings->fence;
	header->flags = settings->keep == KEEP_ALL ? RUN_KEEP_ALL : 0;
	header->flags |= settings->overlap ? RUN_OVERLAP : 0;
	/* Whoever keeps all calls wants them all in the timeline. */
	header->sample_period = settings->sample == SAMPLE_AUTO && settings->keep == KEEP_ALL
					? 1
					: settings->sample;
	header->rank = rank->rank;
	header->rank_count = rank->count;
	header->job_hash = rank->job_hash;
	header->pid_namespace = sys_pid_namespace();
	file_read_short(LIVENESS_BOOT_ID_PATH, header->boot_id, sizeof(header->boot_id));

	clock_choose(header, settings->clock);
	clock_pair(&header->start_ticks, &header->start_monotonic_ns);
	header->start_realtime_ns = sys_clock_ns(CLOCK_REALTIME);
	header->run_id = new_run_id(header->start_realtime_ns, host);
	pause_set(header, settings->paused, header->start_monotonic_ns);

	const char *stacks = *settings->stacks ? with_members(settings->stacks) : "";

	if (!space_store_text(&header->symbols, full_selection(settings, stacks)) ||
	    !space_store_text(&header->args, full_values(settings->args)) ||
	    !space_store_text(&header->stacks, stacks) ||
	    !space_store_text(&header->counter_list, settings->counters) ||
	    !counter_trial_run(header, settings->counters))
		return -header->space_error;
	return 0;
}

void header_publish(struct trace_header *header)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	memcpy(header->magic, TRACE_MAGIC, TRACE_MAGIC_BYTES);
}
