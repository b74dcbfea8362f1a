#include "tscprof/event_names.h"
#include "base/words.h"
#include "shared/cpu/counter_list.h"
#include <dlfcn.h>
#include <string.h>

#define LIBRARY "libpfm.so.4"

/* From libpfm4's headers, which redefine all of <linux/perf_event.h>. */
#define PFM_PLM0 0x1
#define PFM_PLM3 0x8
#define PFM_OS_PERF_EVENT 1

/* pfm_perf_encode_arg_t */
struct encoding {
	struct perf_event_attr *attributes;
	char **full_name;
	size_t bytes;
	int index;
	int cpu;
	int flags;
	int padding;
};

static struct {
	int (*encode)(const char *name, int levels, int interface, struct encoding *encoding);
	const char *(*explain)(int failure);
} pfm;

/* Only on demand, since relocating its tables takes longer than all the rest of a launch. */
static struct error *load_library(const char *name)
{
	if (pfm.encode)
		return NULL;

	void *library = dlopen(LIBRARY, RTLD_NOW);

	if (!library)
		return error_create("--counters: looking up '%s' takes libpfm4: %s", name,
				    dlerror());

	int (*initialize)(void) = dlsym(library, "pfm_initialize");

	pfm.encode = dlsym(library, "pfm_get_os_event_encoding");
	pfm.explain = dlsym(library, "pfm_strerror");
	/* If it fails, so does each look-up, and with the reason. */
	initialize();
	return NULL;
}

static struct error *spell_out(const char *name, char **resolved)
{
	struct perf_event_attr attributes = { .size = sizeof(attributes) };
	struct encoding encoding = { .attributes = &attributes, .bytes = sizeof(encoding) };
	struct error *error = load_library(name);

	if (error)
		return error;

	int failure = pfm.encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);

	if (failure) {
		const char *meant = counter_nearest_name(span_of(name));

		return meant ? error_create(
				       "--counters: no event is called '%s'; did you mean '%s'?",
				       name, meant)
			     : error_create("--counters: libpfm4 cannot count '%s' on this CPU: %s",
					    name, pfm.explain(failure));
	}

	const char *mode = attributes.exclude_kernel ? ":u" : attributes.exclude_user ? ":k" : "";
	struct span label = span_of(name);

	span_take_suffix(&label, mode);
	words_append(resolved, "%.*s@%u/0x%llx/0x%llx%s", (int)span_bytes(label), label.at,
		     attributes.type, attributes.config, attributes.config1, mode);
	return NULL;
}

struct error *event_names_resolve(const char *list, char **resolved)
{
	struct span rest = span_of(list);
	struct error *error = NULL;

	*resolved = memory_copy_string("");
	for (struct span word; !error && !span_is_empty(word = counter_list_next(&rest));) {
		AUTO_FREE char *name = memory_copy_prefix(word.at, span_bytes(word));

		if (**resolved)
			words_append(resolved, ",");
		if (counter_from_word(word).error && strcasecmp(name, COUNTER_TOPDOWN) != 0)
			error = spell_out(name, resolved);
		else
			words_append(resolved, "%s", name);
	}
	return error;
}
