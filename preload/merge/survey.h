/*
 * Goes through the run's processes and threads, and chooses which of those that have ended are to
 * lose their own records. Only the owner of the merge log uses it.
 */
#ifndef TSCPROF_MERGE_SURVEY_H
#define TSCPROF_MERGE_SURVEY_H

#include "shared/fold/word_table.h"

/* What speaks for and against keeping a record. */
struct worth {
	uint64_t cost_ticks;
	uint64_t bytes;
	bool is_candidate;
	bool is_chosen;
};

struct surveyed_process {
	uint64_t reference;
	struct worth worth; /* of all its threads. If it is chosen, so are they. */
	uint32_t first_thread;
	uint32_t ended_threads;
	bool has_chosen_threads;
	bool is_summary;
};

struct surveyed_thread {
	uint64_t offset;
	struct worth worth;
	uint32_t next; /* of its process. Like `first_thread`, this is 1 + an index, or 0. */
	bool is_summary;
};

struct survey {
	struct scratch_array processes;
	struct scratch_array threads; /* only those that have ended, and summaries */
	uint64_t record_count;	      /* vacant ones included */
	uint64_t summary_bytes;

	struct word_table positions;
	uint64_t next_process;
	uint64_t next_thread;
	bool has_reached_threads;
	bool has_failed;
};

void survey_init(struct survey *survey);
void survey_deinit(struct survey *survey);

/* Looks at one more record. Returns false once it has made its choice. */
bool survey_step(struct survey *survey);

/* Whether there have been too few processes and threads for it to choose any. */
bool survey_is_needless(void);

static inline struct surveyed_process *survey_process(const struct survey *survey, size_t index)
{
	return (struct surveyed_process *)survey->processes.items + index;
}

/* Takes `first_thread` or `next`. */
static inline struct surveyed_thread *survey_thread(const struct survey *survey, uint32_t link)
{
	return link ? (struct surveyed_thread *)survey->threads.items + link - 1 : NULL;
}

#define SURVEY_EACH_PROCESS(process, survey)                                  \
	for (struct surveyed_process * (process) = survey_process(survey, 0); \
	     (process) < survey_process(survey, (survey)->processes.count); (process)++)
#define SURVEY_EACH_THREAD(thread, survey, process)                                              \
	for (struct surveyed_thread * (thread) = survey_thread(survey, (process)->first_thread); \
	     (thread); (thread) = survey_thread(survey, (thread)->next))

#endif
