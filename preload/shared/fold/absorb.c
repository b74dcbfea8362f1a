#include "shared/fold/absorb.h"
#include "shared/fold/budget.h"
#include "shared/fold/cells.h"
#include "shared/fold/index.h"
#include "shared/fold/paths.h"

struct absorbed_path {
	uint64_t subject;
	uint32_t parent; /* in the other thread */
	uint32_t whole;	 /* in this fold; 0 if it was cut there, or finds no room here */
	uint8_t kind;
};

static const struct absorbed_path *path_at(const struct absorbed_paths *paths, uint32_t number)
{
	static const struct absorbed_path root;

	return number && number <= paths->items.count
		       ? (const struct absorbed_path *)paths->items.items + number - 1
		       : &root;
}

void absorbed_paths_deinit(struct fold *fold, struct absorbed_paths *paths)
{
	scratch_array_deinit(&paths->items, &fold->host->scratch);
}

bool absorb_path(struct fold *fold, struct absorbed_paths *paths, const struct trace_path *path,
		 uint64_t subject)
{
	uint32_t parent = path->record.id <= paths->items.count ? path->record.id : 0;
	uint32_t whole_parent = path_at(paths, parent)->whole;
	uint8_t kind = path->record.flags;
	struct absorbed_path *added =
		scratch_array_add(&paths->items, &fold->host->scratch, sizeof(*added));

	if (!added)
		return false;
	*added = (struct absorbed_path){ .subject = subject, .parent = parent, .kind = kind };
	if (kind < PATH_CUT && (whole_parent || !parent))
		added->whole = paths_get_whole(fold, whole_parent, kind, subject);
	return true;
}

static bool lies_inside(const struct absorbed_paths *paths, uint32_t number, uint32_t definition)
{
	for (; number; number = path_at(paths, number)->parent)
		if (path_at(paths, number)->kind == PATH_CUT_AGAIN ||
		    path_at(paths, number)->subject == definition)
			return true;
	return false;
}

/* The calls that have no caller to name stay on the empty path. */
static bool find_cut_path(struct fold *fold, const struct absorbed_paths *paths, uint32_t number,
			  uint32_t definition, uint32_t *path)
{
	const struct absorbed_path *last = path_at(paths, number);
	uint32_t caller = path_is_value(last->kind) ? last->parent : number;

	*path = caller ? paths_cut(fold, path_at(paths, caller)->subject,
				   lies_inside(paths, caller, definition))
		       : 0;
	if (caller != number && (*path || !caller))
		*path = paths_get(fold, *path, last->kind, last->subject);
	return *path || !number;
}

static uint64_t group_key(uint64_t key)
{
	return index_key(INDEX_GROUP, 0, key >> CELL_SITE_SHIFT);
}

static bool add_group(struct fold *fold, uint64_t key)
{
	return word_table_set(&fold->index, &fold->host->scratch, group_key(key), true);
}

static uint64_t key_at(uint64_t key, uint32_t path, uint32_t site)
{
	return cell_key_with_rarity(cell_key(path, site, cell_key_kind(key), cell_key_bucket(key)),
				    cell_key_rarity(key));
}

uint64_t absorb_key(struct fold *fold, const struct absorbed_paths *paths, uint64_t key,
		    uint32_t site, uint32_t definition)
{
	uint32_t path = path_at(paths, cell_key_path(key))->whole;
	uint64_t whole_key = key_at(key, path, site);

	if (path && (word_table_find(&fold->index, group_key(whole_key)) ||
		     (budget_room(fold) != ROOM_NONE && add_group(fold, whole_key))))
		return whole_key;
	return find_cut_path(fold, paths, cell_key_path(key), definition, &path)
		       ? key_at(key, path, site)
		       : 0;
}

bool absorb_recall_cell(struct fold *fold, uint64_t offset)
{
	return cells_recall(fold, offset) &&
	       add_group(fold, ((const struct trace_cell *)fold_at(fold, offset))->key);
}
