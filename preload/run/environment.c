#include "run/environment.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/system.h"
#include "shared/format/trace_format.h"
#include "shared/settings/settings.h"
#include "shared/text/text.h"
#include <elf.h>
#include <string.h>
#include <unistd.h>

#define RUN_ENTRY_BYTES (sizeof(SETTINGS_RUN_VARIABLE "=-") + 2 * sizeof("ffffffffffffffff"))
#define PRELOAD_SEPARATORS ": "

/* Otherwise the library came from /etc/ld.so.preload or was linked in. */
static bool needs_preload_variable;
static const char *library_path;

static const char *value_of(const char *entry)
{
	return strchr(entry, '=') + 1;
}

bool environment_find_run(char **envp, struct inherited_run *inherited)
{
	char **run = settings_find_variable(envp, SETTINGS_RUN_VARIABLE);
	char **trace = settings_find_variable(envp, SETTINGS_RUN_TRACE_VARIABLE);
	const char *rest =
		run && trace ? text_read_number(value_of(*run), 16, &inherited->id) : NULL;
	uint64_t hash;

	if (!rest || *rest != '-' || !text_read_number(rest + 1, 16, &hash))
		return false;
	inherited->path = value_of(*trace);
	inherited->has_same_settings = hash == settings_environment_hash(envp);
	return true;
}

/*
 * setenv would not do: bash copies the array that main is given, and Go reads the one on the stack.
 * So that array itself grows, by two entries, into the auxiliary vector that follows it. The vector
 * gives up AT_FLAGS, which is 0, and the loader is told where it now starts.
 */
static char **make_room(char **envp)
{
	char **end = envp;

	while (*end)
		end++;

	Elf64_auxv_t *vector = (Elf64_auxv_t *)(end + 1);
	size_t before_flags = 0;

	for (; vector[before_flags].a_type != AT_FLAGS; before_flags++)
		if (vector[before_flags].a_type == AT_NULL)
			return NULL;
	if (vector[before_flags].a_un.a_val || !system_move_auxiliary_vector(vector, vector + 1))
		return NULL;
	memmove(vector + 1, vector, before_flags * sizeof(*vector));
	end[0] = end[1] = end[2] = NULL;
	return end;
}

static char *make_entry(const char *name, const char *value)
{
	size_t capacity = strlen(name) + strlen(value) + sizeof("=");
	char *entry = memory_keep(capacity);

	if (entry) {
		struct text text = text_over(entry, capacity);

		text_add(&text, name);
		text_add(&text, "=");
		text_add(&text, value);
	}
	return entry;
}

static size_t word_bytes(const char *list)
{
	size_t bytes = 0;

	while (list[bytes] && !strchr(PRELOAD_SEPARATORS, list[bytes]))
		bytes++;
	return bytes;
}

static bool names_library(const char *word, size_t bytes, const char *path)
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	size_t name_bytes = strlen(name);

	return bytes >= name_bytes && memcmp(word + bytes - name_bytes, name, name_bytes) == 0 &&
	       (bytes == name_bytes || word[bytes - name_bytes - 1] == '/');
}

/* Returns the list's end if the library is not in it. */
static const char *find_library(const char *word)
{
	while (*word && !names_library(word, word_bytes(word), library_path))
		word += word_bytes(word) ? word_bytes(word) : 1;
	return word;
}

static bool preloads_library(char **envp)
{
	return *find_library(settings_variable_value(envp, "LD_PRELOAD") ?: "");
}

void environment_init(char **envp)
{
	library_path = system_own_path();
	needs_preload_variable = preloads_library(envp);
}

uint8_t environment_obstacle(char **envp, uint64_t id)
{
	struct inherited_run inherited;

	if (needs_preload_variable && !preloads_library(envp))
		return LAUNCH_NO_VARIABLES;
	if (!environment_find_run(envp, &inherited))
		return LAUNCH_NO_VARIABLES;
	return inherited.id == id && inherited.has_same_settings ? 0 : LAUNCH_OTHER_SETTINGS;
}

bool environment_hides_library(void)
{
	long error = sys(SYS_faccessat, AT_FDCWD, library_path, R_OK);

	return error == -EACCES || error == -ENOENT;
}

/* A child in another directory would not find us by a relative path, and would say so. */
static void anchor_preload(char **envp)
{
	char **entry = settings_find_variable(envp, "LD_PRELOAD");
	const char *path =
		entry && library_path[0] != '/' ? file_absolute_path(library_path) : NULL;

	if (!path || path[word_bytes(path)])
		return;

	const char *word = find_library(value_of(*entry));
	size_t capacity = strlen(*entry) + strlen(path) + 1;
	char *anchored = *word ? memory_keep(capacity) : NULL;

	if (!anchored)
		return;

	struct text text = text_over(anchored, capacity);

	text_add_bytes(&text, *entry, word - *entry);
	text_add(&text, path);
	text_add(&text, word + word_bytes(word));
	*entry = anchored;
	library_path = path;
}

void environment_name_run(char **envp, uint64_t id, const char *path)
{
	char value[RUN_ENTRY_BYTES];
	struct text text = text_over(value, sizeof(value));

	anchor_preload(envp);
	text_add_hex(&text, id);
	text_add(&text, "-");
	text_add_hex(&text, settings_environment_hash(envp));

	char *run_entry = make_entry(SETTINGS_RUN_VARIABLE, value);
	char *trace_entry = make_entry(SETTINGS_RUN_TRACE_VARIABLE, path);
	char **run = settings_find_variable(envp, SETTINGS_RUN_VARIABLE);
	char **trace = settings_find_variable(envp, SETTINGS_RUN_TRACE_VARIABLE);

	if (!run_entry || !trace_entry)
		return;

	/* Where just one of the two was inherited, both new entries are added and it is renewed. */
	char **added = run && trace ? NULL : make_room(envp);

	if (added) {
		added[0] = run_entry;
		added[1] = trace_entry;
	}
	if (run)
		*run = run_entry;
	if (trace)
		*trace = trace_entry;
}
