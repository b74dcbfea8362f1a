#include "space/space.h"
#include "base/critical.h"
#include "base/memory.h"
#include "base/sys.h"
#include "space/free_list.h"
#include "space/mapping.h"
#include "space/resizing.h"
#include <string.h>

#define UNIT_BYTES TRACE_SPACE_UNIT_BYTES
#define FIRST_FILE_BYTES (2 << 20)
#define MAX_HEADROOM_BYTES (256 << 20)

/* With less than this beside the header, a run could not even say what it was. */
#define FIRST_BACKED_BYTES (16 << 10)
#define SANDBOX_RESERVE_BYTES (8 << 20)

/* After a failure, this many like requests are refused without asking the kernel again. */
#define REFUSALS_AFTER_FAILURE 4096

static struct trace_header *header;
static bool is_winding_down;
static struct {
	size_t bytes;
	unsigned refusals_left;
} failure;
static uint64_t next_early_growth_bytes;
/* The end of the last page that this process, or its parent, gave disk blocks. */
static uint64_t backed_end;

/* Grows the file towards `wanted_bytes`. Fails unless it then has `needed_bytes`. */
static int grow(uint64_t needed_bytes, uint64_t wanted_bytes)
{
	uint64_t limit = mapping_size_limit();
	uint64_t bytes = wanted_bytes < limit ? wanted_bytes : limit;

	bytes = (bytes < SPACE_MAX_FILE_BYTES ? bytes : SPACE_MAX_FILE_BYTES) / UNIT_BYTES *
		UNIT_BYTES;
	if (bytes < needed_bytes)
		return -EFBIG;
	if (bytes <= space_word_file(space_word_load(header)))
		return 0;
	if (!resizing_begin(header, needed_bytes > space_word_file(space_word_load(header))))
		return -EBUSY;

	int error = 0;

	if (bytes > space_word_file(space_word_load(header)) &&
	    !(error = mapping_resize_file(bytes)))
		space_word_note_growth(header, bytes);
	resizing_end(header);
	return error;
}

static uint64_t with_headroom(uint64_t bytes)
{
	if (is_winding_down)
		return bytes;
	if (2 * bytes < FIRST_FILE_BYTES)
		return FIRST_FILE_BYTES;
	return bytes + (bytes < MAX_HEADROOM_BYTES ? bytes : MAX_HEADROOM_BYTES);
}

static int take_range(uint64_t bytes, uint64_t *offset)
{
	for (;;) {
		uint64_t word = space_word_load(header);
		uint64_t end = space_word_used(word) + bytes;
		int error = end > space_word_file(word) ? grow(end, with_headroom(end)) : 0;

		if (error)
			return error;
		if (end > space_word_file(word) ||
		    !space_word_replace(header, word, space_word(space_word_file(word), end)))
			continue;
		/* Growing early leaves room for processes that can no longer grow the file. */
		if (end > space_word_file(word) / 4 * 3 && end > next_early_growth_bytes &&
		    grow(0, with_headroom(end)) != 0)
			next_early_growth_bytes = end + (space_word_file(word) - end) / 2;
		*offset = space_word_used(word);
		return 0;
	}
}

static int map_range(uint64_t offset, uint64_t bytes, bool is_backed)
{
	if (offset + bytes <= backed_end && offset >= page_floor(backed_end - 1))
		return 0;

	int error = mapping_cover(offset + bytes, &space.base);

	if (!error && is_backed)
		error = mapping_populate(offset, bytes);
	if (error) {
		uint64_t word = space_word_load(header);

		if (space_word_used(word) == offset + bytes)
			space_word_replace(header, word, space_word(space_word_file(word), offset));
	} else if (is_backed &&
		   page_ceiling(offset + bytes) <= space_word_file(space_word_load(header))) {
		backed_end = page_ceiling(offset + bytes);
	}
	return error;
}

static void remember_failure(size_t bytes, int error)
{
	int32_t none = 0;

	failure.bytes = bytes;
	failure.refusals_left = REFUSALS_AFTER_FAILURE;
	__atomic_compare_exchange_n(&header->space_error, &none, -error, false, __ATOMIC_RELAXED,
				    __ATOMIC_RELAXED);
}

static uint64_t allocate_anew(size_t bytes, bool is_backed)
{
	uint64_t offset = 0;

	lock_take(LOCK_SPACE);
	memory_touch_to_write(&header->space);
	if (failure.refusals_left && bytes >= failure.bytes) {
		failure.refusals_left--;
	} else {
		int error = take_range(bytes, &offset);

		if (error || (error = map_range(offset, bytes, is_backed))) {
			remember_failure(bytes, error);
			offset = 0;
		}
	}
	lock_release(LOCK_SPACE);
	return offset;
}

/* Up to this size, every part is made one that can be freed. */
#define ROUNDED_BYTES 4096

static size_t part_bytes(size_t bytes)
{
	size_t rounded = UNIT_BYTES;

	while (rounded < bytes && rounded < ROUNDED_BYTES)
		rounded *= 2;
	return rounded < bytes ? space_whole_units(bytes) : rounded;
}

/* Returns NULL if parts of this size are not used again. */
static uint64_t *free_list_for(size_t bytes)
{
	unsigned size = __builtin_ctzll(bytes / UNIT_BYTES);

	return size < TRACE_PART_SIZES && bytes == (size_t)UNIT_BYTES << size
		       ? &header->free_parts[size]
		       : NULL;
}

static uint64_t allocate(struct store *store, size_t bytes)
{
	(void)store;
	bytes = part_bytes(bytes);
	space_count_taken(bytes);

	uint64_t *list = free_list_for(bytes);
	uint64_t offset = list ? free_list_pop(list, 0) : 0;

	if (!offset)
		return allocate_anew(bytes, true);
	if (bytes > page_bytes)
		space_touch(space_at(offset), bytes);
	arch_clear(space_at(offset), bytes);
	return offset;
}

static uint64_t allocate_unbacked(size_t bytes)
{
	return allocate_anew(space_whole_units(bytes), false);
}

static bool back(uint64_t offset, size_t bytes)
{
	lock_take(LOCK_SPACE);

	int error = mapping_populate(offset, bytes);

	if (error)
		remember_failure(bytes, error);
	lock_release(LOCK_SPACE);
	return !error;
}

struct store space = { .allocate = allocate, .allocate_unbacked = allocate_unbacked, .back = back };

void space_free(uint64_t offset, size_t bytes)
{
	uint64_t *list = free_list_for(part_bytes(bytes));

	if (list)
		free_list_push(list, offset, 0);
}

uint64_t *space_shared_table(uint64_t *name, size_t words)
{
	uint64_t offset = __atomic_load_n(name, __ATOMIC_ACQUIRE);

	if (!offset) {
		uint64_t fresh = space_allocate(words * WORD_BYTES);

		/* Pairs with the load above: the file has grown before the table is named. */
		if (__atomic_compare_exchange_n(name, &offset, fresh, false, __ATOMIC_ACQ_REL,
						__ATOMIC_ACQUIRE))
			offset = fresh;
	}
	return offset && space_catch_up() ? space_at(offset) : NULL;
}

void space_count_taken(size_t bytes)
{
	__atomic_add_fetch(&header->taken_bytes, bytes, __ATOMIC_RELAXED);
}

bool space_is_allowed(void)
{
	return mapping_size_limit() >= FIRST_BACKED_BYTES;
}

int space_create(int fd, const char *path, struct trace_header **created)
{
	uint64_t limit = mapping_size_limit() / UNIT_BYTES * UNIT_BYTES;
	uint64_t bytes = limit < FIRST_FILE_BYTES ? limit : FIRST_FILE_BYTES;
	int error = bytes < FIRST_BACKED_BYTES ? -EFBIG : (int)sys(SYS_ftruncate, fd, bytes);

	if (error)
		return error;
	/* File systems refuse a mapping with any of half a dozen errors. */
	if ((error = mapping_open(fd, path, &space.base)))
		return error == -ENOMEM || error == -EAGAIN ? -ENOMEM : -ENODEV;
	if ((error = mapping_populate(0, FIRST_BACKED_BYTES))) {
		mapping_close();
		return error;
	}
	*created = header = space_at(0);
	header->space = space_word(bytes, space_whole_units(sizeof(*header)));
	return 0;
}

int space_join(int fd, const char *path, struct trace_header **joined)
{
	int error = mapping_open(fd, path, &space.base);

	if (error)
		return error;
	*joined = header = space_at(0);
	memory_touch_to_write(&header->space);
	return 0;
}

char *space_add_text(struct trace_text *text, size_t bytes)
{
	*text = (struct trace_text){ .offset = space_allocate(bytes + 1) };
	if (!text->offset)
		return NULL;
	text->bytes = bytes;
	return space_at(text->offset);
}

bool space_store_text(struct trace_text *text, const char *string)
{
	char *room = space_add_text(text, strlen(string));

	if (room)
		memcpy(room, string, text->bytes);
	return room;
}

uint64_t space_used_bytes(void)
{
	return space_word_used(space_word_load(header));
}

bool space_catch_up(void)
{
	lock_take(LOCK_SPACE);

	int error = mapping_cover(space_word_used(space_word_load(header)), &space.base);

	lock_release(LOCK_SPACE);
	return !error;
}

void space_touch(void *memory, size_t bytes)
{
	sys(SYS_madvise, page_floor((uintptr_t)memory), bytes + (uintptr_t)memory % page_bytes,
	    MADV_POPULATE_WRITE);
}

/* Gets as much of the headroom as the limits allow. */
static void widen(uint64_t headroom_bytes)
{
	uint64_t word = space_word_load(header);

	if (space_word_file(word) - space_word_used(word) < headroom_bytes / 2)
		grow(space_word_file(word) + UNIT_BYTES, space_word_used(word) + headroom_bytes);
}

void space_widen_by(uint64_t bytes)
{
	lock_take(LOCK_SPACE);
	widen(bytes);
	lock_release(LOCK_SPACE);
}

void space_widen(void)
{
	space_widen_by(MAX_HEADROOM_BYTES);
}

void space_reserve(void)
{
	lock_take(LOCK_SPACE);
	widen(2 * SANDBOX_RESERVE_BYTES);

	uint64_t used = space_used_bytes();

	mapping_cover(used + SANDBOX_RESERVE_BYTES, &space.base);
	mapping_reserve(used, SANDBOX_RESERVE_BYTES);
	lock_release(LOCK_SPACE);
}

void space_wind_down(void)
{
	is_winding_down = true;
}

void space_trim(void)
{
	lock_take(LOCK_SPACE);
	backed_end = 0;
	if (resizing_begin(header, false)) {
		uint64_t word = space_word_load(header);
		uint64_t used = space_word_used(word);

		/* Once the word says so, nobody takes a range past the cut without our lock. */
		if (used < space_word_file(word) &&
		    space_word_replace(header, word, space_word(used, used)) &&
		    mapping_resize_file(used) != 0)
			space_word_replace(header, space_word(used, used), word);
		resizing_end(header);
	}
	lock_release(LOCK_SPACE);
}
