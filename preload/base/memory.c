#include "base/memory.h"
#include "base/allowance.h"
#include "base/sys.h"
#include "shared/format/trace_format.h"
#include <string.h>

#define CHUNK_BYTES (256 << 10)
#define FIRST_CHUNK_BYTES (64 << 10)
#define UNFORKED_CHUNK_BYTES (80 << 10)
#define UNFORKED_ALIGNMENT 128
#define RESERVE_BYTES (16 << 20)

struct chunk {
	size_t capacity_bytes;
	size_t used_bytes; /* overshoots the capacity once the chunk is full */
	uint64_t words[];
};

size_t page_bytes = 4096;

const struct scratch_allocator memory_scratch = { memory_map_resident, memory_unmap,
						  memory_extend };

static bool is_locked_by_default;

static struct {
	char *start;
	size_t bytes;
	size_t used_bytes;
} reserve;

static void *take_from_reserve(size_t bytes)
{
	char *start = __atomic_load_n(&reserve.start, __ATOMIC_ACQUIRE);
	size_t used = __atomic_load_n(&reserve.used_bytes, __ATOMIC_RELAXED);

	do {
		if (!start || page_ceiling(bytes) > reserve.bytes - used)
			return NULL;
	} while (!__atomic_compare_exchange_n(&reserve.used_bytes, &used,
					      used + page_ceiling(bytes), true, __ATOMIC_RELAXED,
					      __ATOMIC_RELAXED));
	return start + used;
}

static void *map_anew(size_t bytes, int flags)
{
	if (!allowance_take(ALLOWANCE_BOTH, bytes))
		return NULL;

	long address = sys(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	if (address < 0) {
		allowance_give_back(ALLOWANCE_BOTH, bytes);
		return NULL;
	}
	if (is_locked_by_default)
		sys(SYS_munlock, address, bytes);
	return (void *)address;
}

void memory_stay_unlocked(void)
{
	is_locked_by_default = true;
}

void *memory_map(size_t bytes)
{
	return map_anew(bytes, 0) ?: take_from_reserve(bytes);
}

void *memory_map_resident(size_t bytes)
{
	return map_anew(bytes, MAP_POPULATE) ?: take_from_reserve(bytes);
}

void memory_reserve(void)
{
	static bool is_done;

	if (__atomic_exchange_n(&is_done, true, __ATOMIC_RELAXED))
		return;
	for (size_t bytes = RESERVE_BYTES; !reserve.start && bytes >= CHUNK_BYTES; bytes /= 2) {
		reserve.bytes = bytes;
		/* Pairs with take_from_reserve(). */
		__atomic_store_n(&reserve.start, map_anew(bytes, 0), __ATOMIC_RELEASE);
	}
}

void memory_unmap(void *memory, size_t bytes)
{
	if (memory && sys(SYS_munmap, memory, bytes) == 0)
		allowance_give_back(ALLOWANCE_BOTH, bytes);
}

void *memory_extend(void *memory, size_t bytes, size_t new_bytes)
{
	size_t added_bytes = page_ceiling(new_bytes) - page_ceiling(bytes);

	if (!allowance_take(ALLOWANCE_BOTH, added_bytes))
		return NULL;

	long address = sys(SYS_mremap, memory, bytes, new_bytes, MREMAP_MAYMOVE);

	if (address >= 0)
		return (void *)address;
	allowance_give_back(ALLOWANCE_BOTH, added_bytes);
	return NULL;
}

void *memory_map_unforked(size_t bytes)
{
	void *memory = memory_map(bytes);

	if (memory)
		sys(SYS_madvise, memory, bytes, MADV_WIPEONFORK);
	return memory;
}

void *memory_keep_unforked(size_t bytes)
{
	static char *chunk;
	static size_t used_bytes;

	bytes += -bytes % UNFORKED_ALIGNMENT;
	if (bytes > UNFORKED_CHUNK_BYTES - used_bytes)
		return memory_map_unforked(bytes);
	if (!chunk && !(chunk = memory_map_unforked(UNFORKED_CHUNK_BYTES)))
		return NULL;
	used_bytes += bytes;
	return chunk + used_bytes - bytes;
}

/* Takes no lock, so that a fork can never leave one held. */
void *memory_keep(size_t bytes)
{
	static struct chunk *current;

	bytes = (bytes + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES;
	if (bytes > FIRST_CHUNK_BYTES / 2)
		return memory_map(bytes);

	struct chunk *chunk = __atomic_load_n(&current, __ATOMIC_ACQUIRE);

	if (chunk) {
		size_t start = __atomic_fetch_add(&chunk->used_bytes, bytes, __ATOMIC_RELAXED);

		if (start + bytes <= chunk->capacity_bytes)
			return (char *)chunk->words + start;
	}

	size_t chunk_bytes = chunk ? CHUNK_BYTES : FIRST_CHUNK_BYTES;

	if (!(chunk = chunk ? memory_map_resident(chunk_bytes) : memory_map(chunk_bytes)))
		return NULL;
	*chunk = (struct chunk){ chunk_bytes - sizeof(*chunk), bytes };
	/* Pairs with the load above. Of two racing chunks, one simply goes unused. */
	__atomic_store_n(&current, chunk, __ATOMIC_RELEASE);
	return chunk->words;
}

char *memory_keep_string(const char *string)
{
	size_t bytes = strlen(string) + 1;
	char *copy = memory_keep(bytes);

	return copy ? memcpy(copy, string, bytes) : NULL;
}
