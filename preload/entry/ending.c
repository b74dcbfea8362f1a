#include "entry/ending.h"
#include "base/critical.h"
#include "entry/launch.h"
#include "merge/merge.h"
#include "record/calibrate.h"
#include "record/recorder.h"
#include "record/title.h"
#include "run/clock.h"
#include "run/cpu_time.h"
#include "run/family.h"
#include "run/run.h"
#include "run/working_file.h"
#include "space/space.h"

static void finish_run(const struct process *process)
{
	/* An attached run is ended by tscprof. */
	if (run.is_attached || !family_has_ended(process))
		return;
	if (clock_way != CLOCK_WAY_NONE)
		calibrate_at_end();
	space_trim();
	working_file_deliver();
}

static void finish(struct process *process, enum trace_ending ending, int status)
{
	bool is_exit = ending == ENDING_EXIT || ending == ENDING_EXIT_NOW;
	uint64_t start_ticks = clock_now();

	/* The program may catch SIGABRT and go on, and a reader can fold its rings either way. */
	if (ending != ENDING_ABORT)
		recorders_release(process, ending == ENDING_EXEC);
	if (is_exit) {
		merge_at_exit();
		space_wind_down();
	}
	cpu_time_note_ending(calibrate_ns_since(start_ticks));
	/* Only now, since from here on another process may take itself for the last. */
	process_set_ending(process, ending, status);
	if (is_exit)
		finish_run(process);
}

struct end {
	enum trace_ending ending;
	int status;
	bool may_lock;
};

static void record_end(void *context)
{
	const struct end *end = context;
	struct process *process = end->may_lock ? process_current() : process_if_registered();

	if (end->ending != ENDING_EXEC)
		launch_mark_failed_exec();
	if (!process || !process_is_own(process))
		return;
	title_refresh();
	if (end->may_lock)
		finish(process, end->ending, end->status);
	else
		process_set_ending(process, end->ending, end->status);
}

void ending_record(enum trace_ending ending, int status)
{
	struct end end = { ending, status, .may_lock = !critical_is_active() };

	if (end.may_lock)
		critical_run(record_end, &end);
	else
		record_end(&end);
}
