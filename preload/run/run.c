#include "run/run.h"
#include "arch/layout.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sandbox.h"
#include "base/sys.h"
#include "elf/debug_file.h"
#include "run/annex.h"
#include "run/clock.h"
#include "run/environment.h"
#include "run/filter_list.h"
#include "run/header.h"
#include "run/placement.h"
#include "run/process.h"
#include "run/trace_file.h"
#include "run/working_file.h"
#include "shared/format/liveness.h"
#include "shared/format/pause.h"
#include "shared/settings/rank.h"
#include "shared/settings/setting_table.h"
#include "shared/settings/settings.h"
#include "space/space.h"
#include <limits.h>
#include <string.h>
#include <sys/utsname.h>

struct run run;
const uint32_t *paused_flag;
bool run_is_closed MEMORY_LASTING = true;

/* The run that this program is to join. Its path is NULL if there is none. */
static struct inherited_run inherited;

static void *allocate_for_settings(void *context, size_t bytes)
{
	(void)context;
	return memory_keep(bytes);
}

static int read_for_settings(void *context, const char *path, char **text, size_t *bytes)
{
	(void)context;
	return file_read_whole(path, text, bytes);
}

static void complain_of_setting(void *context, const char *line)
{
	(void)context;
	complain(line, NULL);
}

static const char *trace_path(const char *output, const struct rank *rank, const char *host)
{
	char *name = memory_keep(PATH_MAX);

	if (name && !rank_trace_name(output, rank, sys_pid(), host, name, PATH_MAX)) {
		complain_of_error("cannot create", output, ENAMETOOLONG, "not recording");
		return NULL;
	}

	const char *path = name ? file_absolute_path(name) : NULL;

	if (!path)
		complain_of_error("cannot create", name ? name : output, name ? ENOENT : ENOMEM,
				  "not recording");
	return path;
}

/* glibc turns the protection off if any library lacks the note for it, as ours does. */
static bool has_lost_shadow_stack(char **envp)
{
	static const char *const requests[] = { "=SHSTK", ",SHSTK", NULL };
	const char *tunables = settings_variable_value(envp, "GLIBC_TUNABLES");

	for (const char *rest = tunables ?: ""; *rest; rest++)
		if (text_starts_with_any(rest, requests))
			return arch_can_return_elsewhere();
	return false;
}

/* Without `argv`, the caller is no process of the run. */
static bool create(char **argv, char **envp, struct placement *placement)
{
	static const struct settings_host host = {
		.allocate = allocate_for_settings,
		.read_file = read_for_settings,
		.complain = complain_of_setting,
	};
	struct settings settings;
	struct rank rank = rank_detect(envp);
	struct utsname system = { 0 };

	settings_load(&host, envp, &settings);
	sys(SYS_uname, &system);

	const char *path = trace_path(settings.output, &rank, system.nodename);

	if (!path || !placement_begin(path, envp, placement))
		return false;

	int error = header_fill(run.header, &settings, &rank, system.nodename);

	if (!argv) {
		run.header->flags |= RUN_ATTACHED;
		run.header->keeper_pid = sys_pid();
		run.header->keeper_boottime_seconds = sys_clock_ns(CLOCK_BOOTTIME) / NS_PER_SECOND;
	} else if (has_lost_shadow_stack(envp)) {
		run.header->flags |= RUN_LOST_SHADOW_STACK;
	}
	if (!error && !process_start(argv))
		error = run.header->space_error ? -run.header->space_error : -ENOMEM;
	if (!error)
		header_publish(run.header);
	if (!placement_end(placement, error ?: working_file_begin(placement)))
		return false;
	run.began_here = true;
	return true;
}

static bool begin(char **argv, char **envp)
{
	struct placement placement;

	if (!create(argv, envp, &placement))
		return false;
	annex_init(placement.working_path);
	environment_name_run(envp, run.header->run_id, placement.working_path);
	return true;
}

static int open_inherited(int access, const char **path)
{
	int fd = trace_file_open(path, inherited.id, access);

	return fd >= 0 ? fd : annex_open(inherited.id, access, path);
}

static bool join_file(int fd, const char *path, char **argv)
{
	if (fd < 0)
		return false;

	int error = space_join(fd, path, &run.header);

	trace_file_share(fd);
	if (error)
		return false;
	clock_adopt(run.header);
	return process_start(argv);
}

/* A child says nothing of its troubles: its stderr may be some other program's input. */
static bool join(char **argv)
{
	const char *path = inherited.path;
	int fd = open_inherited(O_RDWR, &path);

	return join_file(fd, path, argv);
}

/* Two hosts may see one file, but never one mapping of it. */
static bool is_from_this_boot(const char *run_boot_id)
{
	char boot_id[sizeof(run.header->boot_id)];

	return !run_boot_id[0] ||
	       !file_read_short(LIVENESS_BOOT_ID_PATH, boot_id, sizeof(boot_id)) ||
	       strncmp(boot_id, run_boot_id, sizeof(boot_id)) == 0;
}

static void find_names(char **envp)
{
	const char *names = settings_variable_value(envp, SETTINGS_RUN_NAMES_VARIABLE);

	debug_file_names_directory = names ? memory_keep_string(names) : NULL;
}

bool run_prepare(char **envp)
{
	char boot_id[sizeof(run.header->boot_id)] = { 0 };

	find_names(envp);
	environment_init(envp);
	if (!environment_find_run(envp, &inherited))
		return true;

	/* A program that sets its title overwrites the original. */
	const char *path = inherited.path = memory_keep_string(inherited.path);

	annex_init(path);

	int fd = inherited.id && path ? open_inherited(O_RDONLY, &path) : -1;

	if (fd < 0) {
		inherited.path = NULL;
		return !inherited.has_same_settings;
	}
	sys_read_at(fd, boot_id, sizeof(boot_id), offsetof(struct trace_header, boot_id));
	filter_list_inherit(fd);
	sys_close(fd);
	if (!inherited.has_same_settings || !is_from_this_boot(boot_id))
		inherited.path = NULL;
	return true;
}

static void complain_of_unresolved_sources(void)
{
	for (size_t i = 0; i < run.patterns.count; i++) {
		const struct pattern *pattern = &run.patterns.patterns[i];
		char buffer[SETTING_MAX_COMPLAINT_BYTES];
		struct text text = text_over(buffer, sizeof(buffer));

		if (!pattern->is_source || pattern->has_members)
			continue;
		text_add_printable(&text, pattern->text, pattern->text_bytes);
		complain(
			"ignoring '", buffer,
			"': selecting by source file needs debug information, which only the tscprof command reads",
			NULL);
	}
}

static bool read_patterns(struct trace_text text, struct pattern_list *list)
{
	const char *patterns = space_at(text.offset);
	void *storage = memory_keep(pattern_list_bytes(patterns) + 1);

	if (storage)
		pattern_list_init(list, patterns, storage);
	return storage;
}

static bool read_selection(void)
{
	if (!read_patterns(run.header->symbols, &run.patterns) ||
	    (run.header->stacks.bytes && !read_patterns(run.header->stacks, &run.stack_patterns)))
		return false;
	/* Most runs have none, and a forked child need not page in the trace to find that out. */
	run.args = run.header->args.bytes ? space_at(run.header->args.offset) : "";
	run.may_skip = run.header->sample_period == SAMPLE_AUTO
			       ? !run.patterns.selects || run.patterns.selections.globs ||
					 run.header->flags & RUN_OVERLAP
			       : run.header->sample_period > 1;
	if (run.began_here)
		complain_of_unresolved_sources();
	if (!run.patterns.selects && run.began_here)
		run.header->flags |= RUN_DEFAULT_SELECTION;
	return true;
}

static bool take_part(void)
{
	paused_flag = &run.header->paused;
	sandbox_report_to(&run.header->losses[LOSS_FILTERED]);
	return read_selection();
}

bool run_open(char **argv, char **envp)
{
	if (inherited.path ? join(argv) : begin(argv, envp))
		return take_part();
	/* Otherwise each child would try again, and repeat the complaint. */
	if (!inherited.path)
		environment_name_run(envp, 0, "");
	return false;
}

bool run_begin_for_others(char **envp, struct attach_run *begun)
{
	struct placement placement;

	find_names(envp);
	if (!create(NULL, envp, &placement))
		return false;
	pause_set(run.header, true, run.header->start_monotonic_ns);
	*begun = (struct attach_run){ run.header, placement.path, placement.working_path };
	return take_part();
}

bool run_attach(int fd, char **argv)
{
	run.is_attached = true;
	return join_file(fd, "", argv) && take_part();
}

void run_pause_for_good(void)
{
	static const uint32_t paused = true;

	paused_flag = &paused;
}

void run_set_wary(bool is_wary)
{
	static const uint32_t wary = PAUSED_FLAG_WARY;
	const uint32_t *expected = is_wary ? &run.header->paused : &wary;

	__atomic_compare_exchange_n(&paused_flag, &expected, is_wary ? &wary : &run.header->paused,
				    false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}
