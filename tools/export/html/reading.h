/* The profiles from which one page of figures is made, all in one unit. */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_READING_H
#define TSCPROF_TOOLS_EXPORT_HTML_READING_H

#include "export/export.h"

/* How a profile's rows divide a function. The first has the tree and the individual calls. */
enum aspect {
	ASPECT_FUNCTIONS,
	ASPECT_SITES,
	ASPECT_VALUES,
	ASPECT_STACKS,
	ASPECT_COUNT
};

/* The keys of their sections. */
extern const char *const aspect_names[ASPECT_COUNT];

struct reading {
	struct profile *profiles[ASPECT_COUNT]; /* NULL for what was not recorded */
	name_array paths;
};

static inline struct profile *reading_main(const struct reading *reading)
{
	return reading->profiles[ASPECT_FUNCTIONS];
}

/* Start with all zeros. */
struct error *reading_load(struct reading *reading, const struct export_job *job, enum unit unit);

/*
 * The same traces, or the most telling of very many, with rows that are divided further by the keys
 * process and thread, which come last. The tree has a root for each thread, or failing that
 * process.
 */
struct error *reading_load_divided(struct reading *reading, const struct reading *whole);

void reading_deinit(struct reading *reading);

#define AUTO_READING CLEANUP(reading_deinit)

#endif
