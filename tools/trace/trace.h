/*
 * One open trace: its header, clock, processes and their catalogs. results.h and replay.h read the
 * calls. Any bytes are safe; what is unsound is left out and counted in `file.damage`. One thread
 * at a time per trace.
 */
#ifndef TSCPROF_TOOLS_TRACE_TRACE_H
#define TSCPROF_TOOLS_TRACE_TRACE_H

#include "trace/catalog.h"
#include "trace/clock.h"

struct trace {
	struct trace_file file;
	/* Its counts and enums are in range, and a NUL ends each of its fixed strings. */
	struct trace_header header;
	struct clock clock;
	char *symbols; /* These four are the header's texts, and never NULL. */
	char *args;
	char *stacks;
	char *counter_list;
	char *moved_to; /* empty unless the real trace is elsewhere and could not be opened */
	struct trace_counter counters[TRACE_MAX_COUNTERS];

	ARRAY(struct catalog *) catalogs; /* one for each process record, oldest first */
	struct map catalogs_by_reference;
	bool is_live; /* Some process of the run was still there when the trace was opened. */

	/*
	 * Its annexes are traces too. Their processes are in `catalogs`, and their losses in the
	 * header. Only their logs must be read from each: see trace_part().
	 */
	ARRAY(struct trace *) annexes;
	string_array missing_annexes; /* the paths of those that cannot be read */

	/* These are for an annex. */
	struct trace *whole;
	struct trace_annex entry;
	char *annex_path;  /* NULL if it has been gathered */
	uint64_t key_base; /* is added to each catalog's key, to tell it from other files' */
};

/* The trace itself comes first, and then its annexes. */
static inline size_t trace_part_count(const struct trace *trace)
{
	return 1 + trace->annexes.count;
}

static inline struct trace *trace_part(struct trace *trace, size_t index)
{
	return index ? trace->annexes.items[index - 1] : trace;
}

/* These two fail if this is no trace that we can read. Close the trace even then. */
struct error *trace_open(const char *path, struct trace *trace);
/* Reads only the headers and the clock. */
struct error *trace_peek(const char *path, struct trace *trace);
void trace_close(struct trace *trace);

#define AUTO_TRACE CLEANUP(trace_close)

/* Reads the process's record if it is new to us. Returns NULL if there is no such process. */
struct catalog *trace_catalog_at(struct trace *trace, uint64_t reference);

/* What was damaged so far, in all of its parts. */
struct trace_damage trace_all_damage(const struct trace *trace);

/* What the run's clock reads at present. It means something only while the run is live. */
uint64_t trace_ticks_now(const struct trace *trace);

/* How many of the bytes that the run used are missing from the ends of its files. */
uint64_t trace_missing_bytes(const struct trace *trace);

/*
 * For a record that names something which is not there. In a live trace that is no damage: the
 * two were read at different moments. Returns false.
 */
bool trace_inconsistent(struct trace *trace, const char *part, uint64_t offset);

#endif
