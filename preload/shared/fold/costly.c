#include "shared/fold/costly.h"
#include "shared/fold/index.h"
#include "shared/fold/paths.h"
#include "shared/fold/tuples.h"
#include "shared/format/event.h"
#include "shared/format/tuple.h"

#define FIRST_KEPT 128

/*
 * A later tuple is kept once it surely has one part in this many of the others' time. Its own time
 * counts among theirs, so about this many can be added for each e-fold growth of that sum. No cell
 * ever has to be taken back.
 */
#define PARTS_OF_REST 128

/*
 * Each tuple votes in one ballot, with its time: Boyer and Moore's majority vote, weighted. The
 * lead never exceeds the leader's own time, and falls short of it by at most the others' in that
 * ballot.
 */
#define BALLOTS 512

struct ballot {
	uint64_t leader;
	uint64_t lead_ticks;
};

/* Returns a time that the tuple's calls have surely taken. */
static uint64_t vote(struct fold *fold, struct fold_definition *entry, uint64_t key, uint64_t ticks)
{
	struct scratch_array *all = &fold->tuples.ballots;
	const size_t bytes = BALLOTS * sizeof(struct ballot);

	if (!entry->ballots) {
		void *added = scratch_array_add(all, &fold->host->scratch, bytes);

		if (!added)
			return ticks;
		memset(added, 0, bytes);
		entry->ballots = all->count;
	}

	struct ballot *ballot = (struct ballot *)all->items +
				(size_t)(entry->ballots - 1) * BALLOTS + key % BALLOTS;

	if (ballot->leader == key)
		return ballot->lead_ticks += ticks;
	if (ballot->lead_ticks >= ticks)
		ballot->lead_ticks -= ticks;
	else
		*ballot = (struct ballot){ key, ticks - ballot->lead_ticks };
	return ticks;
}

static uint64_t kept_key(uint32_t definition, uint64_t key)
{
	return index_key(INDEX_VALUE, definition, key);
}

bool costly_is_kept(const struct fold *fold, uint32_t definition, uint64_t key)
{
	return word_table_find(&fold->index, kept_key(definition, key));
}

static void keep(struct fold *fold, struct fold_definition *entry, uint32_t definition,
		 uint64_t key)
{
	entry->tuple_count +=
		word_table_add(&fold->index, &fold->host->scratch, kept_key(definition, key), true);
}

/* Returns NULL unless all that the tuple tells is one size. A call that succeeded has no errno. */
static const struct trace_field *only_size(const struct trace_tuple *tuple)
{
	const struct trace_field *first = tuple ? tuple_next(tuple, NULL) : NULL;

	if (!first || first->kind != FIELD_SIZE)
		return NULL;

	const struct trace_field *second = tuple_next(tuple, first);

	return !second || (second->kind == FIELD_ERRNO && !field_word(second)) ? first : NULL;
}

void costly_offer(struct fold *fold, uint32_t definition, uint64_t key, uint64_t ticks)
{
	if (costly_is_kept(fold, definition, key))
		return;

	const struct trace_tuple *tuple = tuples_find(fold, key);
	struct fold_definition *entry = index_definition(fold, definition);

	if (!tuple || !entry || only_size(tuple))
		return;
	if (entry->tuple_count < FIRST_KEPT) {
		keep(fold, entry, definition, key);
		return;
	}
	entry->rest_ticks += ticks;
	if (ticks && vote(fold, entry, key, ticks) > entry->rest_ticks / PARTS_OF_REST)
		keep(fold, entry, definition, key);
}

uint32_t costly_path(struct fold *fold, uint32_t parent, uint32_t definition, uint64_t key)
{
	const struct trace_tuple *tuple = tuples_find(fold, key);

	if (only_size(tuple))
		return paths_for_value(fold, parent, definition, field_word(only_size(tuple)));
	if (tuple && costly_is_kept(fold, definition, key))
		return paths_get_grouping(fold, parent, PATH_TUPLE, key);
	/* A fold that carries on another's has its paths, and not its choices. */
	return paths_find(fold, parent, PATH_TUPLE, key)
		       ?: paths_get_grouping(fold, parent, PATH_OTHER_TUPLES, 0);
}

void costly_recall(struct fold *fold, const struct trace_cell *cell)
{
	const struct path_node node = *paths_node(fold, cell_key_path(cell->key));

	if (node.kind != PATH_TUPLE && node.kind != PATH_OTHER_TUPLES)
		return;

	uint32_t definition = fold_definition_at(fold, cell_key_site(cell->key));
	struct fold_definition *entry = index_definition(fold, definition);

	if (entry && node.kind == PATH_OTHER_TUPLES)
		entry->rest_ticks += cell_net_ticks(cell);
	else if (entry && !costly_is_kept(fold, definition, node.subject))
		keep(fold, entry, definition, node.subject);
}
