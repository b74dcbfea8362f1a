/*
 * Builds traces of exactly known content with the recorder's own fold and streams.
 *
 * By default a tick is half a nanosecond and two core cycles, and probes cost nothing. Tests may
 * change any record through the pointers that they are given, until the trace is saved.
 */
#ifndef TSCPROF_TESTS_TRACE_BUILDER_H
#define TSCPROF_TESTS_TRACE_BUILDER_H

#include "profile/profile.h"
#include "shared/fold/fold.h"

#define BUILT_TICKS_PER_NS 2
#define BUILT_CYCLES_PER_TICK 2
#define BUILT_START_TICKS 1000000
#define BUILT_FRAME_BYTES 64

struct built_trace {
	struct store store;
	struct trace_header *header;
	ARRAY(void *) parts;
	ARRAY(struct built_thread *) threads;
	int descriptor;
	char path[sizeof("/proc/self/fd/2147483647")]; /* once it is saved */
};

struct built_process {
	struct built_trace *trace;
	struct trace_process *record;
	struct stream catalog;
	uint64_t last_block;
	uint32_t object_count;
	uint32_t function_count;
	uint32_t site_count;
	struct fold_site sites[TRACE_MAX_SITES];
};

struct built_thread {
	struct built_process *process;
	struct trace_thread *record;
	struct fold_host host;
	struct fold fold;
	struct trace_segment *segment;
	uint32_t slot;
	uint64_t ticks; /* now */
	uint64_t stack_pointer;
};

struct built_trace *built_trace_create(void);
void built_trace_destroy(struct built_trace *trace);

/* Call it before adding threads. */
void built_trace_set_probe(struct built_trace *trace, uint32_t inner_ticks, uint32_t outer_ticks);
struct trace_text built_text(struct built_trace *trace, const char *text);

/* Returns a path that holds the trace as it is now. */
const char *built_trace_save(struct built_trace *trace);
size_t built_trace_bytes(const struct built_trace *trace);

/* It has exited with status 0. `parent` is the process that forked it, or NULL. */
struct built_process *built_process_add(struct built_trace *trace, uint32_t pid,
					const struct built_process *parent);

/* Each returns its record, whose id is its number. */
struct trace_object *built_object(struct built_process *process, const char *path);
struct trace_definition *built_function(struct built_process *process, const char *name);
struct trace_site *built_site(struct built_process *process, uint32_t function, uint64_t address,
			      uint8_t flags);
void built_note(struct built_process *process, uint32_t pattern, enum trace_finding_status status,
		const char *name, const char *detail);

/* Adds a function with one site, and returns the site's number. */
uint32_t built_callee(struct built_process *process, const char *name);

/* It has a log of its own. Full segments are folded, and spooled under RUN_KEEP_ALL. */
struct built_thread *built_thread_add(struct built_process *process, uint32_t tid);

void built_event(struct built_thread *thread, struct trace_event event);
void built_enter(struct built_thread *thread, uint32_t site);
void built_exit(struct built_thread *thread, uint32_t site);
void built_call(struct built_thread *thread, uint32_t site, uint64_t ticks);

/* Folds what the ring holds and ends the thread. Without this, it was killed. */
void built_thread_end(struct built_thread *thread);

/* Saves and loads one trace, or fails the test. */
struct profile *built_profile(struct built_trace *trace, struct profile_options options);

/* The first row of a function, or fails the test. */
const struct row *profile_row_named(const struct profile *profile, const char *name);
bool profile_warns_of(const struct profile *profile, const char *words);

#endif
