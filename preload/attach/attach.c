/*
 * Serves the requests of `tscprof -p`. Each runs in a thread of its own, or in the process's only
 * one, which then holds none of libc's locks. Signals are blocked throughout.
 */
#include "attach/edit_list.h"
#include "attach/pristine.h"
#include "base/critical.h"
#include "base/ledger.h"
#include "base/memory.h"
#include "base/sys.h"
#include "bind/loader.h"
#include "elf/objects.h"
#include "elf/system.h"
#include "entry/region.h"
#include "entry/start.h"
#include "patch/module_loading.h"
#include "record/calibrate.h"
#include "record/hook.h"
#include "record/probe.h"
#include "run/cpu_time.h"
#include "run/process.h"
#include "shared/text/text.h"
#include "space/space.h"
#include <string.h>
#include <sys/prctl.h>

#define NO_MEMORY "it has no memory to spare"

static struct attachment attachment;

static char **split_command(char *command)
{
	char **argv = memory_keep((TRACE_CUT_COMMAND_BYTES / 2 + 1) * sizeof(*argv));

	for (char **word = argv; word && *command; command += strlen(command) + 1)
		*word++ = command;
	return argv;
}

static int take_file(struct attach_request *request, enum attach_file file)
{
	return __atomic_exchange_n(&request->files[file], -1, __ATOMIC_RELAXED);
}

static void forget_all(void)
{
	ledger_end();
	pristine_restore();
	attachment.ledger = NULL;
	attachment.edit_count = 0;
	attachment.state = ATTACH_IDLE;
}

static bool list_edits(void)
{
	return edit_list_publish(&attachment);
}

/* What dlsym has returned may be kept anywhere, and leads past our slots. */
static bool finish_binding(void)
{
	objects_for_each(object)
		if (!object_is_glibc(object) && hook_may_look_up(&object->dynamic) &&
		    wrappers_time_through_slots())
			__atomic_or_fetch(&run.header->flags, RUN_EARLIER_POINTERS,
					  __ATOMIC_RELAXED);
	return list_edits();
}

static const char *join_and_bind(struct attach_request *request)
{
	if (!system_init() || !ledger_begin() || !locks_init())
		return NO_MEMORY;
	attachment.ledger = ledger;
	critical_expect_children();
	sites_recall();

	char **argv = split_command(request->command);

	if (!argv || !run_attach(take_file(request, ATTACH_TRACE), argv))
		return "it could not map the trace";
	if (run.patterns.selects)
		patch_module_adopt(take_file(request, ATTACH_MODULE),
				   take_file(request, ATTACH_DECODER));
	attachment.awaits_edits = true;
	run.awaits_edits = &attachment.awaits_edits;
	if (!start_recording(request->main_thread_pointer))
		return NO_MEMORY;
	attachment.state = ATTACH_RECORDING;
	/* The binding is over before the recording begins, and so is no part of its slow-down. */
	cpu_time_note_start(cpu_time_of_process());
	return loader_run_locked(finish_binding) ? NULL : NO_MEMORY;
}

static const char *start(struct attach_request *request)
{
	int counter_mode = PR_TSC_ENABLE;

	sys(SYS_prctl, PR_GET_TSC, &counter_mode);
	if (counter_mode != PR_TSC_ENABLE)
		return "it has given up the time-stamp counter, with PR_SET_TSC";
	if (!pristine_remember(&attachment))
		return NO_MEMORY;
	critical_enter();

	const char *complaint = join_and_bind(request);

	critical_leave();
	if (attachment.state == ATTACH_IDLE)
		forget_all();
	return complaint;
}

static const char *stop(void)
{
	critical_enter();
	if (!run_is_closed)
		cpu_time_note_ending(0);
	run_pause_for_good();
	__atomic_store_n(&run_is_closed, true, __ATOMIC_SEQ_CST);
	sites_retire();

	bool is_undone = loader_unbind() && loader_run_locked(list_edits);

	critical_leave();
	if (!is_undone)
		return "its slots could not be restored";
	attachment.state = ATTACH_STOPPED;
	return NULL;
}

static void release(void)
{
	struct process *process = process_if_registered();

	if (process && process->record->ending == ENDING_NONE)
		process_set_ending(process, ENDING_DETACHED, 0);
	forget_all();
}

static const char *run_errand(struct attach_request *request)
{
	if (request->errand == ATTACH_START && attachment.state == ATTACH_IDLE)
		return start(request);
	if (request->errand == ATTACH_STOP && attachment.state != ATTACH_IDLE)
		return stop();
	if (request->errand != ATTACH_RELEASE || attachment.state != ATTACH_STOPPED)
		return "it was not ready for that";
	release();
	return NULL;
}

/* A fork meanwhile would copy half of a change, so forks wait. */
static void serve(struct attach_request *request)
{
	uint64_t turn = request->turn;

	start_watch_process();
	loader_hold_forks();
	if (__atomic_compare_exchange_n(&attachment.turn, &turn, turn + 1, false, __ATOMIC_SEQ_CST,
					__ATOMIC_SEQ_CST)) {
		struct text complaint =
			text_over(attachment.complaint, sizeof(attachment.complaint));

		attachment.owner = request->owner;
		attachment.server_id = sys(SYS_gettid);
		text_add(&complaint, run_errand(request) ?: "");
		__atomic_store_n(&attachment.turn, turn + 2, __ATOMIC_SEQ_CST);
	}
	for (int file = 0; file < ATTACH_FILE_COUNT; file++)
		if (request->files[file] >= 0)
			sys_close(take_file(request, file));
	loader_allow_forks();
}

/* ---- In tscprof itself, which makes the trace and the first calibration, and records nothing ----
 */

static bool begin_run(char **envp, uint64_t file_bytes, struct attach_run *begun)
{
	critical_enter();

	bool is_begun = locks_init() && run_begin_for_others(envp, begun) && recorders_init(0);

	if (is_begun) {
		/* The processes that join may have no way to grow the file. */
		space_widen_by(file_bytes);
		probe_init();
		run_is_closed = false;
		calibrate_init(&region_hooks);
	}
	critical_leave();
	return is_begun;
}

static void end_run(void)
{
	critical_enter();
	/* Not a whole round, which would follow offsets that the processes may have written. */
	calibrate_note_rate();
	space_trim();
	critical_leave();
}

static struct attachment attachment MEMORY_LASTING = {
	.serve = serve,
	.version = ATTACHMENT_VERSION,
	.site_stubs = arch_site_stubs,
	.site_stub_bytes = (uint64_t)TRACE_MAX_SITES * ARCH_SITE_STUB_BYTES,
	.begin_run = begin_run,
	.end_run = end_run,
};

/* An alias, so that another copy of the library cannot take over our own references to it. */
extern struct attachment exported_attachment __asm__(ATTACHMENT_SYMBOL)
	__attribute__((alias("attachment"), visibility("default")));

__attribute__((constructor)) static void await_requests(void)
{
	if (system_came_by_attach())
		attachment.state = ATTACH_IDLE;
}
