/* The processes and threads of a Chrome trace, each with a name and an id of its own. */
#ifndef TSCPROF_TOOLS_EXPORT_CHROME_TRACKS_H
#define TSCPROF_TOOLS_EXPORT_CHROME_TRACKS_H

#include "base/map.h"
#include "export/export.h"

struct chrome_tracks {
	const struct profile *profile;
	FILE *stream;

	struct map ids; /* by the address of a process or a thread */
	struct map taken_ids;
	uint32_t made_up_ids;
};

struct chrome_track {
	uint32_t pid;
	uint32_t tid;
};

/* At first sight, writes the events that name the thread and its process, each after a comma. */
struct chrome_track chrome_track_of(struct chrome_tracks *tracks, const struct thread *thread);

void chrome_tracks_deinit(struct chrome_tracks *tracks);

#endif
