#include "space/free_list.h"
#include "space/space.h"

/* Below this lies the top, in units. The count above it tells a top that has left and come back. */
#define ONE_CHANGE (1ULL << 32)

static uint64_t top_of(uint64_t word)
{
	return word % ONE_CHANGE * TRACE_SPACE_UNIT_BYTES;
}

/* On failure, `word` becomes what the list holds now. */
static bool replace_top(uint64_t *list, uint64_t *word, uint64_t top)
{
	uint64_t changed =
		(*word / ONE_CHANGE + 1) * ONE_CHANGE + top / TRACE_SPACE_UNIT_BYTES % ONE_CHANGE;

	/* A push pairs with the pop that takes the part: its last user has finished with it. */
	return __atomic_compare_exchange_n(list, word, changed, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_ACQUIRE);
}

void free_list_push(uint64_t *list, uint64_t offset, size_t link_at)
{
	uint64_t word = __atomic_load_n(list, __ATOMIC_RELAXED);
	uint64_t *link = space_at(offset + link_at);

	do
		__atomic_store_n(link, top_of(word), __ATOMIC_RELAXED);
	while (!replace_top(list, &word, offset));
}

uint64_t free_list_pop(uint64_t *list, size_t link_at)
{
	uint64_t word = __atomic_load_n(list, __ATOMIC_ACQUIRE);

	for (uint64_t top; (top = top_of(word)) && space_catch_up();)
		/* If another has taken the part, the link is garbage, and the exchange fails. */
		if (replace_top(list, &word,
				__atomic_fetch_add((uint64_t *)space_at(top + link_at), 0,
						   __ATOMIC_RELAXED)))
			return top;
	return 0;
}
