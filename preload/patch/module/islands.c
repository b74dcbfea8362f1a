#include "patch/module/islands.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/code_draft.h"

/* A null pointer with an offset below this must still fault. */
#define LOWEST_ADDRESS (1 << 20)
#define MAX_ATTEMPTS 2048

/* The kernel takes the address as a hint, and chooses another if it is in use. */
static bool try_at(struct islands *islands, const struct object *object, uintptr_t hint,
		   size_t reach_bytes)
{
	long start = sys(SYS_mmap, hint, islands->bytes, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start < 0)
		return false;
	if (is_within_reach(object, start, reach_bytes - islands->bytes)) {
		islands->start = start;
		return true;
	}
	sys(SYS_munmap, start, islands->bytes);
	return false;
}

bool islands_init(struct islands *islands, const struct object *object, size_t count,
		  size_t reach_bytes)
{
	uintptr_t base = object->load_bias + object_segment(object, PT_LOAD, NULL)->p_vaddr;
	size_t step_bytes = page_ceiling(reach_bytes / MAX_ATTEMPTS);

	*islands = (struct islands){ .bytes = page_ceiling(count * ISLAND_BYTES) };
	/* Only downwards: above an executable, its heap must be free to grow. */
	for (size_t below = islands->bytes; below < reach_bytes && below + LOWEST_ADDRESS <= base;
	     below += step_bytes)
		if (try_at(islands, object, page_floor(base) - below, reach_bytes))
			return true;
	return false;
}

bool islands_seal(const struct islands *islands)
{
	return code_seal(islands->start, islands->bytes);
}
