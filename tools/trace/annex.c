#include "trace/annex.h"
#include "base/intern.h"
#include "shared/format/annex_name.h"
#include "trace/header.h"
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

/* A reference uses all 64 bits, so the files' keys are kept apart by chance, as hashes are. */
#define KEY_SPACING 0x9e3779b97f4a7c15ULL

struct search {
	struct trace *trace;
	const char *path;
	uid_t owner;		   /* of the trace */
	struct intern_table known; /* the annexes that have been looked for */
};

/* Only the directory is believed, so that no list can lead to a file of another kind. */
static char *annex_path(const char *neighbour, uint64_t run_id, uint32_t user)
{
	const char *slash = strrchr(neighbour, '/');
	char path[PATH_MAX];
	struct text text = text_over(path, sizeof(path));

	text_add_bytes(&text, neighbour, slash ? slash + 1 - neighbour : 0);
	annex_add_name(&text, run_id, user);
	return memory_copy_string(text.overflowed ? "" : path);
}

/*
 * The name is first opened as a mere place, which has no effect on a device or a pipe, and what
 * was checked is then opened by its descriptor. The trace's owner may have made a copy.
 */
static bool open_file(const struct search *search, const char *path, struct trace *annex)
{
	AUTO_CLOSE int place = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	AUTO_FREE char *link = trace_file_descriptor_path(place);
	struct stat status;

	if (place < 0 || fstat(place, &status) || !S_ISREG(status.st_mode) ||
	    (status.st_uid != annex->entry.user && status.st_uid != search->owner))
		return false;

	AUTO_ERROR struct error *error = trace_file_open(link, &annex->file);

	return !error;
}

/* Its records are read with the trace's list of counters, so that must fit them. */
static bool belongs(struct trace *annex, const struct trace_header *whole)
{
	struct trace_header *header = &annex->header;
	AUTO_ERROR struct error *error = header_read("annex", &annex->file, header);
	struct trace_files files;

	return !error && header->run_id == whole->run_id && header->version == whole->version &&
	       header->counter_count == whole->counter_count &&
	       header->reading_count == whole->reading_count &&
	       trace_file_read(&annex->file, header->files, &files, sizeof(files)) &&
	       files.working_inode == annex->entry.inode;
}

static bool open_beside(const struct search *search, const char *neighbour, struct trace *annex)
{
	const struct trace_header *whole = &search->trace->header;
	AUTO_FREE char *path = annex_path(neighbour, whole->run_id, annex->entry.user);

	if (!open_file(search, path, annex) || !belongs(annex, whole)) {
		trace_file_close(&annex->file);
		return false;
	}
	annex->annex_path = TAKE(path);
	return true;
}

static bool open_annex(const struct search *search, const char *listed_path, struct trace *annex)
{
	if (!annex->entry.gathered.offset)
		return open_beside(search, listed_path, annex) ||
		       open_beside(search, search->path, annex);
	return trace_file_open_inside(&search->trace->file, annex->entry.gathered, &annex->file) &&
	       belongs(annex, &search->trace->header);
}

static void add_annex(struct search *search, struct trace *lister, struct trace_annex entry)
{
	struct trace *trace = search->trace;
	AUTO_FREE char *path = trace_file_read_text(&lister->file, entry.path, NULL);
	struct trace *annex = memory_zeroed(1, sizeof(*annex));

	/* Only the launcher gathers, and only into the trace itself. */
	if (lister != trace)
		entry.gathered = (struct trace_text){ 0 };
	*annex = (struct trace){ .file.descriptor = -1,
				 .whole = trace,
				 .entry = entry,
				 .key_base = (trace->annexes.count + 1) * KEY_SPACING };
	if (open_annex(search, path, annex)) {
		ARRAY_ADD(&trace->annexes, annex);
		return;
	}
	if (entry.gathered.offset)
		trace_file_damaged(&trace->file, "gathered annex", entry.gathered.offset);
	else
		ARRAY_ADD(&trace->missing_annexes,
			  annex_path(path, trace->header.run_id, entry.user));
	trace_close(annex);
	free(annex);
}

/* The newest entry for an annex counts, which is that of the gathered copy if there is one. */
static void read_list(struct search *search, struct trace *lister)
{
	struct trace_files files = { 0 };
	struct trace_annex entry;

	if (lister->header.files)
		trace_file_read(&lister->file, lister->header.files, &files, sizeof(files));
	for (uint64_t offset = files.last_annex;
	     offset &&
	     trace_file_read_part(&lister->file, "annex list", offset, &entry, sizeof(entry));
	     offset = entry.previous) {
		uint64_t identity[] = { entry.user, entry.inode };
		bool is_new;

		intern_item(&search->known, identity, sizeof(identity), sizeof(identity), &is_new);
		if (!is_new)
			continue;
		if (search->trace->annexes.count + search->trace->missing_annexes.count ==
		    TRACE_MAX_ANNEXES) {
			trace_file_damaged(&lister->file, "annex list", offset);
			return;
		}
		add_annex(search, lister, entry);
	}
}

/* A pause that has not ended counts as very long. */
static uint64_t pause_length(const struct trace_header *header)
{
	return header->paused_ns + (header->paused ? INT64_MAX - header->paused_at_ns : 0);
}

static void add_header(struct trace *trace, const struct trace_header *annex)
{
	struct trace_header *header = &trace->header;
	struct clock clock = clock_of(annex);

	for (size_t i = 0; i < COUNT_OF(header->losses); i++)
		header->losses[i] += annex->losses[i];
	header->cpu_wait_ns += annex->cpu_wait_ns;
	header->space_error = header->space_error ?: annex->space_error;
	/* An annex begins with the trace's calibration, and adds to it. */
	if (clock.newest_ticks > trace->clock.newest_ticks)
		trace->clock = clock;
	/* A program's own TSCPROF_PAUSE() reaches only one file, and the others go on recording. */
	if (pause_length(annex) < pause_length(header)) {
		header->paused = annex->paused;
		header->paused_ns = annex->paused_ns;
		header->paused_at_ns = annex->paused_at_ns;
		header->last_pause_ns = annex->last_pause_ns;
		header->resumed_at_ns = annex->resumed_at_ns;
	}
	if (annex->drift_ticks > header->drift_ticks) {
		header->drift_ticks = annex->drift_ticks;
		header->drift_ns = annex->drift_ns;
	}
}

void annexes_open(struct trace *trace, const char *path)
{
	struct stat status;

	if (fstat(trace->file.descriptor, &status))
		return;

	struct search search = { .trace = trace, .path = path, .owner = status.st_uid };

	for (size_t i = 0; i < trace_part_count(trace); i++)
		read_list(&search, trace_part(trace, i));
	intern_deinit(&search.known);
	ARRAY_EACH(annex, &trace->annexes)
		add_header(trace, &(*annex)->header);
	ARRAY_EACH(annex, &trace->annexes)
		(*annex)->clock = trace->clock;
}
