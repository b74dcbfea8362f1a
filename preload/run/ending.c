#include "run/ending.h"
#include "base/critical.h"
#include "record/calibrate.h"
#include "record/recorder.h"
#include "run/process.h"
#include "run/space.h"

static void finish(struct process *process, enum trace_ending ending, int status)
{
	process_note_ending(process, ending, status);
	/* The program may catch SIGABRT and go on, and a reader can fold its rings either way. */
	if (ending == ENDING_ABORT)
		return;

	bool is_last = ending != ENDING_EXEC && process_is_last_of_run(process);

	if (is_last)
		calibrate_at_end();
	recorders_release(process);
	if (is_last)
		space_trim();
}

void ending_record(enum trace_ending ending, int status)
{
	if (critical_is_active())
		return;
	critical_enter();

	struct process *process = process_current();

	if (process && process_is_own(process))
		finish(process, ending, status);
	critical_leave();
}
