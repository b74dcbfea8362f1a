#include "patch/module/cells.h"
#include "arch/moved_code.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/code_draft.h"
#include <string.h>

#define AREA_BYTES ((size_t)MOVED_CELLS * MOVED_CELL_BYTES)
#define SMALLEST_PAGE_BYTES 4096

static uintptr_t area_start;
static bool page_is_taken[AREA_BYTES / SMALLEST_PAGE_BYTES];

static void set_taken(struct patch_memory cells, bool is_taken)
{
	memset(&page_is_taken[(cells.start - area_start) / page_bytes], is_taken,
	       cells.bytes / page_bytes);
}

/* The first free stretch that is large enough, or else the largest. */
static struct patch_memory find_free(size_t bytes)
{
	struct patch_memory best = { area_start, 0 };
	size_t free_bytes = 0;

	for (size_t at = 0; at < AREA_BYTES && best.bytes < bytes; at += page_bytes) {
		free_bytes = page_is_taken[at / page_bytes] ? 0 : free_bytes + page_bytes;
		if (free_bytes > best.bytes)
			best = (struct patch_memory){ area_start + at + page_bytes - free_bytes,
						      free_bytes };
	}
	return best;
}

struct patch_memory cells_take(uintptr_t area, size_t count)
{
	area_start = area;

	struct patch_memory cells = find_free(count * MOVED_CELL_BYTES);

	if (sys(SYS_mprotect, cells.start, cells.bytes, PROT_READ | PROT_WRITE))
		cells.bytes = 0;
	set_taken(cells, true);
	return cells;
}

bool cells_seal(struct patch_memory *cells, size_t count)
{
	size_t bytes = page_ceiling(count * MOVED_CELL_BYTES);

	cells_release((struct patch_memory){ cells->start + bytes, cells->bytes - bytes });
	cells->bytes = bytes;
	return code_seal(cells->start, bytes);
}

void cells_release(struct patch_memory cells)
{
	if (!cells.bytes)
		return;
	sys(SYS_madvise, cells.start, cells.bytes, MADV_DONTNEED);
	sys(SYS_mprotect, cells.start, cells.bytes, PROT_READ);
	set_taken(cells, false);
}
