#include "base/progress.h"
#include "base/now.h"

#define FIRST_DELAY_NS (NS_PER_SECOND / 2)
#define REDRAW_NS (NS_PER_SECOND / 10)
#define ERASE_LINE "\r\033[K"

struct progress progress_begin(const char *activity, uint64_t total)
{
	return (struct progress){
		.activity = activity,
		.total = total,
		.due_ns = isatty(STDERR_FILENO) ? now_ns() + FIRST_DELAY_NS : 0,
	};
}

void progress_advance(struct progress *progress, uint64_t amount)
{
	uint64_t done = __atomic_add_fetch(&progress->done, amount, __ATOMIC_RELAXED);
	uint64_t due_ns = __atomic_load_n(&progress->due_ns, __ATOMIC_RELAXED);

	if (!due_ns || now_ns() < due_ns ||
	    !__atomic_compare_exchange_n(&progress->due_ns, &due_ns, now_ns() + REDRAW_NS, false,
					 __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		return;
	__atomic_store_n(&progress->is_drawn, true, __ATOMIC_RELAXED);
	fprintf(stderr, ERASE_LINE "%s: %.0f%%", progress->activity,
		done < progress->total ? 100.0 * done / progress->total : 100.0);
}

void progress_announce(struct progress *progress, const char *text)
{
	progress->is_drawn = isatty(STDERR_FILENO);
	fprintf(stderr, progress->is_drawn ? ERASE_LINE "%s" : "%s\n", text);
}

void progress_end(struct progress *progress)
{
	if (progress->is_drawn)
		fputs(ERASE_LINE, stderr);
	progress->is_drawn = false;
}
