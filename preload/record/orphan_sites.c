#include "record/orphan_sites.h"
#include "run/space.h"

struct record_walk record_walk_from(uint64_t first_block, uint64_t record)
{
	for (uint64_t offset = first_block; offset;) {
		const struct trace_block *block = space_at(offset);
		uint64_t position = record - offset - sizeof(*block);

		if (position < block->used_bytes)
			return (struct record_walk){ .block = offset, .done_bytes = position };
		offset = block->next;
	}
	return (struct record_walk){ 0 };
}

bool record_walk_next(struct record_walk *walk)
{
	while (walk->block) {
		const struct trace_block *block = space_at(walk->block);

		/* Pairs with stream_publish() and add_block(), since an ancestor may be alive. */
		if (walk->done_bytes < __atomic_load_n(&block->used_bytes, __ATOMIC_ACQUIRE)) {
			walk->record = space_at(walk->block + sizeof(*block) + walk->done_bytes);
			walk->done_bytes += walk->record->words * sizeof(uint64_t);
			return true;
		}
		walk->block = __atomic_load_n(&block->next, __ATOMIC_ACQUIRE);
		walk->done_bytes = 0;
		if (!space_catch_up())
			return false;
	}
	return false;
}

/* A function comes before its sites, so the walk can end at the last site that counts. */
static bool read_catalog(struct orphan_sites *sites, uint64_t catalog, uint32_t last_site)
{
	struct record_walk walk = { .block = catalog };

	if (!space_catch_up())
		return false;
	while (record_walk_next(&walk)) {
		const struct trace_record *record = walk.record;

		if (record->kind == RECORD_DEFINITION)
			sites->definition_flags[record->id] = record->flags;
		if (record->kind != RECORD_SITE)
			continue;
		sites->sites[record->id] = (const struct trace_site *)record;
		sites->has_migrants |= (record->flags & SITE_MIGRATES) != 0;
		if (record->id == last_site)
			return true;
	}
	return !walk.block;
}

bool orphan_sites_read(struct orphan_sites *sites, uint64_t process)
{
	for (uint32_t last_site = TRACE_MAX_SITES; process && last_site;) {
		const struct trace_process *record = space_at(process);

		if (last_site > record->inherited_sites &&
		    !read_catalog(sites, __atomic_load_n(&record->catalog, __ATOMIC_ACQUIRE),
				  last_site))
			return false;
		last_site = record->inherited_sites;
		process = record->forked_from;
	}
	return true;
}

struct fold_site orphan_sites_describe(const struct orphan_sites *sites, uint32_t number)
{
	const struct trace_site *site = sites->sites[number];

	if (!site)
		return (struct fold_site){ 0 };
	return (struct fold_site){
		.definition = site->definition,
		.base_site = site->base_site,
		.flags = site->record.flags,
		.definition_flags = sites->definition_flags[site->definition],
	};
}
