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
	char *counter_list;
	char *moved_to; /* empty unless the real trace is elsewhere and could not be opened */
	struct trace_counter counters[TRACE_MAX_COUNTERS];

	ARRAY(struct catalog *) catalogs; /* one for each process record, oldest first */
	struct map catalogs_by_offset;
	bool is_live; /* Some process of the run was still there when the trace was opened. */
};

/* These two fail if this is no trace that we can read. Close the trace even then. */
struct error *trace_open(const char *path, struct trace *trace);
/* Reads only the header and the clock. */
struct error *trace_peek(const char *path, struct trace *trace);
void trace_close(struct trace *trace);

#define AUTO_TRACE CLEANUP(trace_close)

/* Reads the process's record if it is new to us. Returns NULL if there is none at that offset. */
struct catalog *trace_catalog_at(struct trace *trace, uint64_t process_offset);

/* How many of the bytes that the run used are missing from the file's end. */
uint64_t trace_missing_bytes(const struct trace *trace);

/*
 * For a record that names something which is not there. In a live trace that is no damage: the
 * two were read at different moments. Returns false.
 */
bool trace_inconsistent(struct trace *trace, const char *part, uint64_t offset);

#endif
