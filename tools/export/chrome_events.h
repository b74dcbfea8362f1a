/* Calls as the events of a Chrome trace, each written after a comma. */
#ifndef TSCPROF_TOOLS_EXPORT_CHROME_EVENTS_H
#define TSCPROF_TOOLS_EXPORT_CHROME_EVENTS_H

#include "base/words.h"
#include "export/chrome_tracks.h"

struct chrome_events {
	FILE *stream;
	const struct profile *profile;
	struct chrome_tracks tracks;
	const struct thread *thread; /* the one that `track` describes */
	struct words track;
	struct words duration_key;
	char *event_keys[REGISTRY_MAX_EVENTS];
	struct map heads; /* how the events of a function begin, by definition */
	ARRAY(char *) texts;
	uint64_t written_calls;
};

void chrome_events_init(struct chrome_events *events, const struct profile *profile, FILE *stream);
void chrome_events_deinit(struct chrome_events *events);

/* A struct call_visitor's `call`, with the events as its context. It stops at a write error. */
bool chrome_events_add(void *context, const struct call *call);

#endif
