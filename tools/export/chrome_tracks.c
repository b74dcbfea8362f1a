#include "export/chrome_tracks.h"
#include "table/escape.h"
#include "table/json.h"

/* Linux hands out no id this high. */
#define FIRST_MADE_UP_ID 5000000

/* Hosts, runs and execs repeat ids, and a viewer would join their tracks. */
static uint32_t claim_id(struct chrome_tracks *tracks, uint32_t wanted)
{
	while (!wanted || map_get(&tracks->taken_ids, wanted))
		wanted = FIRST_MADE_UP_ID + tracks->made_up_ids++;
	map_set(&tracks->taken_ids, wanted, true);
	return wanted;
}

static void write_metadata(FILE *stream, const char *kind, struct chrome_track track,
			   const char *key, struct datum datum)
{
	fprintf(stream,
		",\n{\"ph\":\"M\",\"cat\":\"__metadata\",\"name\":\"%s\",\"pid\":%u,\"tid\":%u,"
		"\"ts\":0,\"args\":{",
		kind, track.pid, track.tid);
	json_put(&(struct json_writer){ .stream = stream }, key, datum);
	fputs("}}", stream);
}

static void write_name(FILE *stream, const char *kind, struct chrome_track track, const char *name)
{
	AUTO_FREE char *escaped = escape_for_terminal(name);

	write_metadata(stream, kind, track, "name", datum_text(escaped));
}

static uint32_t pid_of(struct chrome_tracks *tracks, const struct process *process)
{
	uint32_t pid = map_get(&tracks->ids, (uintptr_t)process);

	if (pid)
		return pid;
	pid = claim_id(tracks, process->pid);
	map_set(&tracks->ids, (uintptr_t)process, pid);

	AUTO_FREE char *name = export_process_name(tracks->profile, process, pid != process->pid);
	struct chrome_track track = { pid, pid };

	write_name(tracks->stream, "process_name", track, name);
	if (process->run->rank >= 0)
		write_metadata(tracks->stream, "process_sort_index", track, "sort_index",
			       datum_integer(process->run->rank));
	return pid;
}

struct chrome_track chrome_track_of(struct chrome_tracks *tracks, const struct thread *thread)
{
	struct chrome_track track = { pid_of(tracks, thread->process),
				      map_get(&tracks->ids, (uintptr_t)thread) };

	if (track.tid)
		return track;
	track.tid = thread->tid == thread->process->pid ? track.pid : claim_id(tracks, thread->tid);
	map_set(&tracks->ids, (uintptr_t)thread, track.tid);

	AUTO_FREE char *name = export_thread_name(thread, track.tid != thread->tid);

	write_name(tracks->stream, "thread_name", track, name);
	return track;
}

void chrome_tracks_deinit(struct chrome_tracks *tracks)
{
	map_deinit(&tracks->ids);
	map_deinit(&tracks->taken_ids);
}
