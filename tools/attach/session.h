/* One recording of running processes, from the checks to the last detach. */
#ifndef TSCPROF_TOOLS_ATTACH_SESSION_H
#define TSCPROF_TOOLS_ATTACH_SESSION_H

#include "attach/errand.h"

/* Set the first group, and leave the rest zero. The caller blocks SIGCHLD. */
struct session {
	const char *library_path;
	bool takes_children;
	uint64_t file_bytes; /* what the trace may grow to */
	void (*warn)(const char *message);

	struct errand_kit kit;
	const struct attachment *host; /* the library, loaded into tscprof itself */
	struct attach_run run;
	ARRAY(struct target) targets; /* those that were named come first */
	size_t named_count;
	struct file_id trace_id;
	bool has_begun;
};

/* Fails, with nothing changed, if one of these processes cannot be attached to. */
struct error *session_check(struct session *session, const pid_array *pids);

/* Makes the trace by the TSCPROF_ variables, and attaches. The run is then paused. */
struct error *session_attach(struct session *session);

/* Those that were being recorded when session_attach() returned. */
size_t session_process_count(const struct session *session);

void session_set_paused(struct session *session, bool is_paused);

/* Returns when the time has come, a descriptor is readable, or the named processes have gone. */
void session_wait(const struct session *session, uint64_t deadline_ns, const int stops[2]);

/* Also after a failure to attach. Returns false if some process still holds the trace. */
bool session_detach(struct session *session);

#endif
