/* A profile in another program's format. A new one is one file, and a row in export.c. */
#ifndef TSCPROF_TOOLS_EXPORT_EXPORT_H
#define TSCPROF_TOOLS_EXPORT_EXPORT_H

#include "profile/profile.h"

struct export_job {
	const char *const *traces;
	size_t trace_count;
	struct profile_options options; /* Its split is --by. */
	const char *weight;		/* or NULL */
	FILE *stream;			/* Write errors are for its owner to find. */

	/* The exporter sets these, and the caller shows the warnings and frees all. */
	struct profile *profile;
	string_array warnings; /* in place of the profile's, if it has kept none */
	char *remark;
};

struct exporter {
	const char *name;
	const char *file_names; /* an extended glob for the names that imply this format */
	bool is_gzipped;
	bool takes_by;
	bool takes_weight;
	struct error *(*write)(struct export_job *job);
};

extern const struct exporter exporter_chrome;
extern const struct exporter exporter_folded;
extern const struct exporter exporter_pprof;
extern const struct exporter exporter_callgrind;
extern const struct exporter exporter_html;

/* These two return NULL if there is none. */
const struct exporter *exporter_named(const char *name);
const struct exporter *exporter_for_file(const char *path);

/* Names that tell the parts of a merge apart, unescaped. The caller frees them. */
char *export_run_name(const struct run *run);
char *export_process_name(const struct profile *profile, const struct process *process,
			  bool has_id);
char *export_thread_name(const struct thread *thread, bool has_id);
/* With its id, and its run if there are several. */
char *export_thread_name_among(const struct profile *profile, const struct thread *thread);

#endif
