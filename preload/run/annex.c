#include "run/annex.h"
#include "base/critical.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/system.h"
#include "run/clock.h"
#include "run/occupant.h"
#include "run/run.h"
#include "run/trace_file.h"
#include "shared/format/annex_name.h"
#include "shared/format/pause.h"
#include "space/mapping.h"
#include "space/resizing.h"
#include "space/space.h"
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define ROOT_USER 0

/*
 * The first is the trace's own directory. /var/tmp outlives a reboot, which /tmp may not. TMPDIR is
 * no use here: a new user often gets another one, which goes when the session does.
 */
static const char *places[] = { NULL, "/var/tmp/", "/tmp/", "/dev/shm/" };

#define PLACE_COUNT (sizeof(places) / sizeof(*places))

void annex_init(const char *working_path)
{
	places[0] = working_path;
}

/* Is empty if the place is no use. */
static struct text directory_of(const char *place, char path[PATH_MAX])
{
	struct text text = text_over(path, PATH_MAX);

	if (place && place[0] == '/')
		text_add_bytes(&text, place, strrchr(place, '/') + 1 - place);
	return text;
}

/*
 * Anybody may have put a file under the name. The kernel grants O_NOATIME only to the owner, which
 * tells that before a byte is believed, and with no system call that the loader has not made.
 */
static int open_own(const char *path, uint64_t run_id, int access, uint32_t user)
{
	int fd = trace_file_open_exactly(path, TRACE_FILE_WORKING, run_id, access | O_NOATIME);
	struct stat status;

	if (fd < 0 || access == O_RDONLY || (sys_fstat(fd, &status) == 0 && status.st_uid == user))
		return fd;
	sys_close(fd);
	return -1;
}

int annex_open(uint64_t run_id, int access, const char **path)
{
	uint32_t user = system_functions.auxiliary_value(AT_EUID);
	char name[PATH_MAX];

	for (size_t i = 0; user != ROOT_USER && i < PLACE_COUNT; i++) {
		struct text text = directory_of(places[i], name);

		if (!text.length)
			continue;
		annex_add_name(&text, run_id, user);

		int fd = open_own(name, run_id, access, user);

		if (fd >= 0 && (*path = memory_keep_string(name)))
			return fd;
		if (fd >= 0)
			sys_close(fd);
	}
	return -1;
}

/* An annex as the process that provides it sees it. Others may be recording into it. */
struct annex {
	int fd;
	uint64_t inode;
	struct trace_header *header;
};

/* Takes over the descriptor, which may be negative. Close the annex even after a failure. */
static bool map_header(int fd, struct annex *annex)
{
	struct stat status;

	*annex = (struct annex){ .fd = fd };
	if (fd < 0 || sys_fstat(fd, &status) != 0 || status.st_size < (off_t)sizeof(*annex->header))
		return false;

	long address = sys(SYS_mmap, NULL, sizeof(*annex->header), PROT_READ | PROT_WRITE,
			   MAP_SHARED, fd, 0);

	annex->inode = status.st_ino;
	annex->header = address < 0 ? NULL : (struct trace_header *)address;
	return annex->header;
}

static void close_annex(const struct annex *annex)
{
	if (annex->header)
		sys(SYS_munmap, annex->header, sizeof(*annex->header));
	if (annex->fd >= 0)
		sys_close(annex->fd);
}

/* Under the lock for resizing. Returns 0 if there is none. */
static uint64_t take_room(const struct annex *annex, size_t bytes)
{
	for (;;) {
		uint64_t word = space_word_load(annex->header);
		uint64_t end = space_word_used(word) + space_whole_units(bytes);
		bool grows = end > space_word_file(word);

		if (end > mapping_size_limit() ||
		    (grows && sys(SYS_ftruncate, annex->fd, end) != 0))
			return 0;
		if (space_word_replace(annex->header, word,
				       space_word(grows ? end : space_word_file(word), end)))
			return space_word_used(word);
	}
}

/* Returns the copy's offset, or 0. */
static uint64_t append(const struct annex *annex, const void *data, size_t bytes)
{
	uint64_t offset = 0;

	lock_take(LOCK_SPACE);
	if (resizing_begin(annex->header, true)) {
		offset = take_room(annex, bytes);
		resizing_end(annex->header);
	}
	lock_release(LOCK_SPACE);
	return offset && sys_write_at(annex->fd, data, bytes, offset) == 0 ? offset : 0;
}

/* Turns an offset in our trace into that of a copy in the annex. */
static bool carry_over(const struct annex *annex, uint64_t *offset, size_t bytes)
{
	return !*offset || (*offset = append(annex, space_at(*offset), bytes));
}

/* What was settled when the run began, its calibration so far, and whether it is paused. */
static int write_header(int fd)
{
	struct trace_header header = { 0 };
	uint64_t bytes = space_whole_units(sizeof(header));

	memcpy(&header, run.header, offsetof(struct trace_header, space));
	memcpy(header.calibrations, run.header->calibrations, sizeof(header.calibrations));
	header.calibration_rounds = run.header->calibration_rounds;
	header.paused_ns = run.header->paused_ns;
	header.paused_at_ns = run.header->paused_at_ns;
	header.last_pause_ns = run.header->last_pause_ns;
	header.resumed_at_ns = run.header->resumed_at_ns;
	header.moment_ticks = run.header->moment_ticks;
	header.space = space_word(bytes, bytes);
	return bytes > mapping_size_limit() ? -EFBIG : sys_write_at(fd, &header, sizeof(header), 0);
}

static bool fill(const struct annex *annex)
{
	struct trace_header *header = annex->header;
	struct trace_text *texts[] = { &header->symbols, &header->args, &header->counter_list,
				       &header->stacks };
	struct trace_files files = { .working_inode = annex->inode };

	for (size_t i = 0; i < sizeof(texts) / sizeof(struct trace_text *); i++)
		if (!carry_over(annex, &texts[i]->offset, texts[i]->bytes + 1))
			return false;
	return carry_over(annex, &header->counters,
			  header->counter_count * sizeof(struct trace_counter)) &&
	       (header->files = append(annex, &files, sizeof(files)));
}

/* The file gets its name only once it is whole. If another process is faster, ours is dropped. */
static void create(const char *path)
{
	const char *draft = path;
	int fd = trace_file_create_working(&draft);
	struct annex annex = { .fd = fd };

	if (fd < 0)
		return;

	bool is_whole = write_header(fd) == 0 && map_header(fd, &annex) && fill(&annex);

	close_annex(&annex);
	if (!is_whole || sys(SYS_renameat2, AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) != 0)
		sys(SYS_unlinkat, AT_FDCWD, draft, 0);
}

/* Under LOCK_CATALOG. Two processes may both list one annex, which a reader expects. */
static struct trace_annex *list(const struct annex *annex, uint32_t user, const char *path)
{
	struct trace_files *files = space_at(run.header->files);
	uint64_t offset = __atomic_load_n(&files->last_annex, __ATOMIC_ACQUIRE);
	struct trace_annex *entry;

	if (!space_catch_up())
		return NULL;
	for (; offset; offset = entry->previous) {
		entry = space_at(offset);
		if (entry->user == user && entry->inode == annex->inode)
			return entry;
	}
	if (!(offset = space_allocate(sizeof(*entry))))
		return NULL;
	entry = space_at(offset);
	*entry = (struct trace_annex){ .inode = annex->inode, .user = user };
	if (!space_store_text(&entry->path, path))
		return NULL;
	/* Pairs with whoever walks the list: an entry is whole before it is named. */
	while (!__atomic_compare_exchange_n(&files->last_annex, &entry->previous, offset, true,
					    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		continue;
	/* A `tscprof pause` since the header was copied could not find the annex. */
	pause_set(annex->header, __atomic_load_n(&run.header->paused, __ATOMIC_SEQ_CST),
		  clock_monotonic_raw_ns());
	return entry;
}

static bool copy_filter(const struct annex *annex, const struct trace_filter *filter)
{
	uint64_t copy = append(annex, filter,
			       sizeof(*filter) + filter->instruction_count * sizeof(uint64_t));
	uint64_t previous = __atomic_load_n(&annex->header->last_filter, __ATOMIC_RELAXED);

	do
		if (!copy || sys_write_at(annex->fd, &previous, sizeof(previous),
					  copy + offsetof(struct trace_filter, previous)) != 0)
			return false;
	while (!__atomic_compare_exchange_n(&annex->header->last_filter, &previous, copy, false,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED));
	return true;
}

/* The program inherits our seccomp filters, and would be killed if it could not read them. */
static bool copy_new_filters(const struct annex *annex, struct trace_annex *entry)
{
	uint64_t copied = __atomic_load_n(&entry->copied_filter, __ATOMIC_ACQUIRE);
	uint64_t newest = __atomic_load_n(&run.header->last_filter, __ATOMIC_ACQUIRE);

	if (!space_catch_up())
		return false;
	for (uint64_t offset = newest; offset != copied;) {
		const struct trace_filter *filter = space_at(offset);

		if (!copy_filter(annex, filter))
			return false;
		offset = filter->previous;
	}
	__atomic_store_n(&entry->copied_filter, newest, __ATOMIC_RELEASE);
	return true;
}

/* Takes over the descriptor. */
static bool adopt(int fd, uint32_t user, const char *path)
{
	struct annex annex;
	bool is_ready = map_header(fd, &annex);

	if (is_ready) {
		lock_take(LOCK_CATALOG);

		struct trace_annex *entry = list(&annex, user, path);

		is_ready = entry && copy_new_filters(&annex, entry);
		lock_release(LOCK_CATALOG);
	}
	close_annex(&annex);
	return is_ready;
}

/*
 * faccessat() goes by the rights that the program will have. We may have more: setpriv keeps its
 * capabilities until the exec.
 */
static int open_for_program(const char *place, uint32_t user, bool may_create, char path[PATH_MAX])
{
	struct text text = directory_of(place, path);

	if (sys(SYS_faccessat, AT_FDCWD, path, may_create ? W_OK | X_OK : X_OK) != 0)
		return -1;
	annex_add_name(&text, run.header->run_id, user);
	if (may_create)
		create(path);
	return open_own(path, run.header->run_id, O_RDWR, user);
}

bool annex_provide(void)
{
	long user = sys(SYS_geteuid);
	char path[PATH_MAX];

	/* With two users, the loader would ignore the preload. */
	if (user <= ROOT_USER || user != sys(SYS_getuid))
		return false;
	for (int may_create = false; may_create <= true; may_create++)
		for (size_t i = 0; i < PLACE_COUNT; i++) {
			int fd = open_for_program(places[i], user, may_create, path);

			if (fd >= 0)
				return adopt(fd, user, path);
		}
	return false;
}

static bool is_mapped(int trace_fd, const struct trace_annex *entry, uint64_t run_id)
{
	char path[PATH_MAX] = "";

	if (entry->gathered.offset || entry->path.bytes >= PATH_MAX ||
	    !sys_read_at(trace_fd, path, entry->path.bytes, entry->path.offset))
		return false;

	int fd = trace_file_open_exactly(path, TRACE_FILE_WORKING, run_id, O_RDONLY);

	if (fd < 0)
		return false;

	bool is_locked = sys(SYS_flock, fd, LOCK_EX | LOCK_NB) == -EWOULDBLOCK;

	sys_close(fd);
	return is_locked;
}

bool annex_any_is_mapped(int fd, const struct trace_header *header)
{
	struct trace_files files;
	struct trace_annex entry;

	if (!header->files || !sys_read_at(fd, &files, sizeof(files), header->files))
		return false;
	for (uint64_t offset = files.last_annex, steps = 0;
	     offset && steps < TRACE_MAX_ANNEXES && sys_read_at(fd, &entry, sizeof(entry), offset);
	     offset = entry.previous, steps++)
		if (is_mapped(fd, &entry, header->run_id))
			return true;
	return false;
}
