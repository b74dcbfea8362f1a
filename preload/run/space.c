#include "run/space.h"
#include "base/critical.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/mapping.h"

#define UNIT_BYTES TRACE_SPACE_UNIT_BYTES
#define MAX_FILE_BYTES ((uint64_t)UINT32_MAX * UNIT_BYTES)
#define FIRST_FILE_BYTES (2 << 20)
#define MAX_HEADROOM_BYTES (256 << 20)

/* Whoever resizes the file holds the lock for microseconds, unless it is stopped or killed. */
#define RESIZE_WAIT_NS (100 * 1000)
#define RESIZE_WAITS 10000

/* After a failure, this many like requests are refused without asking the kernel again. */
#define REFUSALS_AFTER_FAILURE 4096

static struct trace_header *header;
static bool is_trimmed;
static struct {
	size_t bytes;
	unsigned refusals_left;
} failure;
static uint64_t next_early_growth_bytes;

static uint64_t used_bytes(uint64_t word)
{
	return (uint32_t)word * (uint64_t)UNIT_BYTES;
}

static uint64_t file_bytes(uint64_t word)
{
	return (word >> 32) * UNIT_BYTES;
}

static uint64_t space_word(uint64_t file, uint64_t used)
{
	return file / UNIT_BYTES << 32 | used / UNIT_BYTES;
}

static uint64_t whole_units(uint64_t bytes)
{
	return (bytes + UNIT_BYTES - 1) / UNIT_BYTES * UNIT_BYTES;
}

static uint64_t load_word(void)
{
	return __atomic_load_n(&header->space, __ATOMIC_ACQUIRE);
}

static bool replace_word(uint64_t old, uint64_t new)
{
	return __atomic_compare_exchange_n(&header->space, &old, new, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_RELAXED);
}

static bool take_resizing(uint32_t from_pid)
{
	return __atomic_compare_exchange_n(&header->resizing_pid, &from_pid, sys_pid(), false,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* Only a dead holder is robbed: a stopped one would wake up and shrink the file under others. */
static bool begin_resizing(bool must)
{
	for (int waits = 0; waits < RESIZE_WAITS; waits++) {
		if (take_resizing(0))
			return true;
		if (!must)
			return false;
		sys_sleep_ns(RESIZE_WAIT_NS);
	}

	uint32_t holder = __atomic_load_n(&header->resizing_pid, __ATOMIC_RELAXED);

	/* Our own threads take LOCK_SPACE first, so our pid there is from before an exec. */
	return (!holder || holder == sys_pid() || sys(SYS_kill, holder, 0) == -ESRCH) &&
	       take_resizing(holder);
}

static void end_resizing(void)
{
	__atomic_store_n(&header->resizing_pid, 0, __ATOMIC_RELEASE);
}

/* Grows the file towards `wanted_bytes`. Fails unless it then has `needed_bytes`. */
static int grow(uint64_t needed_bytes, uint64_t wanted_bytes)
{
	uint64_t limit = mapping_size_limit();
	uint64_t bytes = wanted_bytes < limit ? wanted_bytes : limit;

	bytes = (bytes < MAX_FILE_BYTES ? bytes : MAX_FILE_BYTES) / UNIT_BYTES * UNIT_BYTES;
	if (bytes < needed_bytes)
		return -EFBIG;
	if (!begin_resizing(needed_bytes > file_bytes(load_word())))
		return -EBUSY;

	int error = 0;

	if (bytes > file_bytes(load_word()) && !(error = mapping_resize_file(bytes))) {
		uint64_t word;

		do
			word = load_word();
		while (!replace_word(word, space_word(bytes, used_bytes(word))));
	}
	end_resizing();
	return error;
}

static uint64_t with_headroom(uint64_t bytes)
{
	if (is_trimmed)
		return bytes;
	if (2 * bytes < FIRST_FILE_BYTES)
		return FIRST_FILE_BYTES;
	return bytes + (bytes < MAX_HEADROOM_BYTES ? bytes : MAX_HEADROOM_BYTES);
}

static int take_range(uint64_t bytes, uint64_t *offset)
{
	for (;;) {
		uint64_t word = load_word();
		uint64_t end = used_bytes(word) + bytes;
		int error = end > file_bytes(word) ? grow(end, with_headroom(end)) : 0;

		if (error)
			return error;
		if (end > file_bytes(word) ||
		    !replace_word(word, space_word(file_bytes(word), end)))
			continue;
		/* Growing early leaves room for processes that can no longer grow the file. */
		if (end > file_bytes(word) / 4 * 3 && end > next_early_growth_bytes &&
		    grow(0, with_headroom(end)) != 0)
			next_early_growth_bytes = end + (file_bytes(word) - end) / 2;
		*offset = used_bytes(word);
		return 0;
	}
}

static int back_range(uint64_t offset, uint64_t bytes)
{
	int error = mapping_cover(offset + bytes, &space.base);

	if (!error)
		error = mapping_populate(space.base + offset, bytes);
	if (error) {
		uint64_t word = load_word();

		if (used_bytes(word) == offset + bytes)
			replace_word(word, space_word(file_bytes(word), offset));
	}
	return error;
}

static void note_failure(size_t bytes, int error)
{
	int32_t none = 0;

	failure.bytes = bytes;
	failure.refusals_left = REFUSALS_AFTER_FAILURE;
	__atomic_compare_exchange_n(&header->space_error, &none, -error, false, __ATOMIC_RELAXED,
				    __ATOMIC_RELAXED);
}

static uint64_t allocate(struct store *store, size_t bytes)
{
	uint64_t offset = 0;

	(void)store;
	bytes = whole_units(bytes);
	lock_take(LOCK_SPACE);
	if (failure.refusals_left && bytes >= failure.bytes) {
		failure.refusals_left--;
	} else {
		int error = take_range(bytes, &offset);

		if (error || (error = back_range(offset, bytes))) {
			note_failure(bytes, error);
			offset = 0;
		}
	}
	lock_release(LOCK_SPACE);
	return offset;
}

struct store space = { .allocate = allocate };

int space_create(int fd, const char *path, struct trace_header **created)
{
	uint64_t used = whole_units(sizeof(*header));
	uint64_t limit = mapping_size_limit() / UNIT_BYTES * UNIT_BYTES;
	uint64_t bytes = limit < FIRST_FILE_BYTES ? limit : FIRST_FILE_BYTES;
	int error = bytes < used ? -EFBIG : (int)sys(SYS_ftruncate, fd, bytes);

	if (error || (error = mapping_open(fd, path, &space.base)) ||
	    (error = mapping_populate(space.base, used)))
		return error;
	*created = header = space_at(0);
	header->space = space_word(bytes, used);
	return 0;
}

int space_join(int fd, const char *path, struct trace_header **joined)
{
	int error = mapping_open(fd, path, &space.base);

	if (!error)
		*joined = header = space_at(0);
	return error;
}

char *space_add_text(struct trace_text *text, size_t bytes)
{
	*text = (struct trace_text){ .offset = space_allocate(bytes + 1) };
	if (!text->offset)
		return NULL;
	text->bytes = bytes;
	return space_at(text->offset);
}

bool space_catch_up(void)
{
	lock_take(LOCK_SPACE);

	int error = mapping_cover(used_bytes(load_word()), &space.base);

	lock_release(LOCK_SPACE);
	return !error;
}

void space_touch(void *memory, size_t bytes)
{
	sys(SYS_madvise, page_floor((uintptr_t)memory), bytes + (uintptr_t)memory % page_bytes,
	    MADV_POPULATE_WRITE);
}

void space_widen(void)
{
	lock_take(LOCK_SPACE);

	uint64_t word = load_word();

	if (file_bytes(word) - used_bytes(word) < MAX_HEADROOM_BYTES / 2)
		grow(0, used_bytes(word) + MAX_HEADROOM_BYTES);
	lock_release(LOCK_SPACE);
}

void space_trim(void)
{
	lock_take(LOCK_SPACE);
	is_trimmed = true;
	if (begin_resizing(false)) {
		uint64_t word = load_word();
		uint64_t used = used_bytes(word);

		/* Once the word says so, nobody takes a range past the cut without our lock. */
		if (used < file_bytes(word) && replace_word(word, space_word(used, used)) &&
		    mapping_resize_file(used) != 0)
			replace_word(space_word(used, used), word);
		end_resizing();
	}
	lock_release(LOCK_SPACE);
}
