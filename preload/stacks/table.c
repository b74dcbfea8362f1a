#include "stacks/table.h"
#include "base/memory.h"
#include "run/catalog.h"

/*
 * Copying a large table would hold the thread up. So a full one stays as it is, and its entries
 * move to the next when they are asked for.
 */
#define FIRST_ENTRIES 256
#define TABLE_GROWTH 8

/* An entry is a stack's number, below the top bits of its hash. The low bits choose its place. */
#define NUMBER_MASK ((uint64_t)TRACE_MAX_STACKS - 1)

static struct table {
	const struct table *older;
	uint64_t mask;
	uint64_t count;
	uint64_t entries[];
} * newest;

static uint64_t position_in(const struct table *table, uint64_t hash, uint32_t *number)
{
	for (uint64_t i = hash & table->mask;; i = (i + 1) & table->mask) {
		/* Pairs with the store in enter(). */
		uint64_t entry = __atomic_load_n(&table->entries[i], __ATOMIC_ACQUIRE);

		*number = entry & NUMBER_MASK;
		if (!entry || (entry ^ hash) <= NUMBER_MASK)
			return i;
	}
}

uint32_t stack_table_find(uint64_t hash)
{
	const struct table *table = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
	uint32_t number = 0;

	if (table)
		position_in(table, hash, &number);
	return number;
}

static bool make_room(void)
{
	if (newest && newest->count < newest->mask / 2)
		return true;

	uint64_t entries = newest ? (newest->mask + 1) * TABLE_GROWTH : FIRST_ENTRIES;
	struct table *table = memory_map(sizeof(*table) + entries * sizeof(*table->entries));

	if (!table)
		return false;
	*table = (struct table){ .older = newest, .mask = entries - 1 };
	__atomic_store_n(&newest, table, __ATOMIC_RELEASE);
	return true;
}

static void enter(uint64_t hash, uint32_t number)
{
	uint32_t none;

	/* Reading a new page and then writing it would take two faults. */
	memory_touch_to_write(&newest->entries[hash & newest->mask]);
	newest->count++;
	__atomic_store_n(&newest->entries[position_in(newest, hash, &none)],
			 (hash & ~NUMBER_MASK) | number, __ATOMIC_RELEASE);
}

uint32_t stack_table_recall(uint64_t hash)
{
	uint32_t number = stack_table_find(hash);

	if (number || !newest)
		return number;
	for (const struct table *table = newest->older; table && !number; table = table->older)
		position_in(table, hash, &number);
	if (number && make_room())
		enter(hash, number);
	return number;
}

uint32_t stack_table_add(uint64_t hash, uint32_t callers, struct stack_link link)
{
	uint32_t number = make_room() ? catalog_add_stack(callers, link.object, link.return_address,
							  link.flags)
				      : 0;

	if (number)
		enter(hash, number);
	return number;
}
