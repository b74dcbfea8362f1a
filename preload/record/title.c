#include "record/title.h"
#include "run/process.h"
#include "shared/format/title.h"

/* A forked child inherits all this, as it does the title that `ps` shows. */
static const char *argument = "";
static char original[TRACE_TITLE_BYTES];
static char main_thread_name[TRACE_TITLE_BYTES];

void title_init(const char *first_argument)
{
	argument = first_argument ?: "";
	for (size_t i = 0; i < sizeof(original) - 1 && argument[i]; i++)
		original[i] = argument[i];
}

void title_set_name(const char *name)
{
	title_store(name, main_thread_name);
	title_refresh();
}

void title_refresh(void)
{
	const struct process *process = process_if_registered();

	if (process)
		title_store(title_is_given(argument, original) ? argument : main_thread_name,
			    process->record->title);
}
