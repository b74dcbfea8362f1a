#include "base/scratch.h"
#include "arch/arch.h"
#include "base/memory.h"

#define UNIT_BYTES 512
#define UNITS_PER_WORD 64
#define WORDS 2
#define LARGEST_BYTES (UNITS_PER_WORD / 2 * UNIT_BYTES)

/* Paging in more than the first, or unmapping more than the second, would hold a thread up. */
#define MOST_RESIDENT_BYTES (64 << 10)
#define MOST_UNMAPPED_BYTES (512 << 10)

/* At the start of a mapping that is no longer needed. */
struct leftover {
	struct leftover *next;
	size_t bytes;
};

static struct pool {
	struct leftover *leftovers;
	uint64_t taken[WORDS]; /* a bit for each unit */
	char units[WORDS * UNITS_PER_WORD][UNIT_BYTES] __attribute__((aligned(64)));
} * pool;

bool scratch_init(void)
{
	pool = memory_keep_unforked(sizeof(*pool));
	return pool;
}

static uint64_t bits_for(size_t bytes)
{
	return (1ULL << (bytes + UNIT_BYTES - 1) / UNIT_BYTES) - 1;
}

/* Takes the lowest free run of units that one word describes, so that few pages are in use. */
static void *take_units(unsigned word, size_t bytes)
{
	uint64_t taken = __atomic_load_n(&pool->taken[word], __ATOMIC_RELAXED);
	uint64_t bits = bits_for(bytes);

	for (unsigned unit = 0; unit <= (unsigned)__builtin_clzll(bits); unit++)
		/* Pairs with scratch_release(): the last user has finished with these units. */
		if (!(taken & bits << unit) &&
		    __atomic_compare_exchange_n(&pool->taken[word], &taken, taken | bits << unit,
						false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			return pool->units[word * UNITS_PER_WORD + unit];
	return NULL;
}

void *scratch_allocate(size_t bytes)
{
	for (unsigned word = 0; word < WORDS && bytes <= LARGEST_BYTES; word++) {
		void *memory = take_units(word, bytes);

		if (memory) {
			arch_clear(memory, bytes);
			return memory;
		}
	}
	return bytes <= MOST_RESIDENT_BYTES ? memory_map_resident(bytes) : memory_map(bytes);
}

void *scratch_extend(void *memory, size_t bytes, size_t new_bytes)
{
	return bytes >= MOST_RESIDENT_BYTES ? memory_extend(memory, bytes, new_bytes) : NULL;
}

static void add_leftovers(struct leftover *first)
{
	struct leftover *last = first;

	while (last->next)
		last = last->next;
	/* Pairs with the exchange in scratch_tidy(). */
	while (!__atomic_compare_exchange_n(&pool->leftovers, &last->next, first, true,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		continue;
}

void scratch_tidy(void)
{
	struct leftover *first =
		pool->leftovers ? __atomic_exchange_n(&pool->leftovers, NULL, __ATOMIC_ACQUIRE)
				: NULL;

	if (!first)
		return;

	struct leftover *rest = first->bytes > MOST_UNMAPPED_BYTES ? first : first->next;
	size_t bytes = rest == first ? MOST_UNMAPPED_BYTES : first->bytes;

	first->bytes -= bytes;
	memory_unmap((char *)first + first->bytes, bytes);
	if (rest)
		add_leftovers(rest);
}

void scratch_release(void *memory, size_t bytes)
{
	uintptr_t unit = ((uintptr_t)memory - (uintptr_t)pool->units) / UNIT_BYTES;

	if (unit < WORDS * UNITS_PER_WORD) {
		__atomic_and_fetch(&pool->taken[unit / UNITS_PER_WORD],
				   ~(bits_for(bytes) << unit % UNITS_PER_WORD), __ATOMIC_RELEASE);
	} else if (bytes <= MOST_UNMAPPED_BYTES) {
		memory_unmap(memory, bytes);
	} else {
		*(struct leftover *)memory = (struct leftover){ .bytes = page_ceiling(bytes) };
		add_leftovers(memory);
	}
}

const struct scratch_allocator scratch = { scratch_allocate, scratch_release, scratch_extend };
