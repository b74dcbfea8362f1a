/*
 * Tells the open calls that look like a hang from those that an idle program always has, such as
 * epoll_wait() or its main loop.
 */
#ifndef TSCPROF_TOOLS_DIAGNOSIS_OVERDUE_H
#define TSCPROF_TOOLS_DIAGNOSIS_OVERDUE_H

#include "profile/open_call.h"
#include "profile/profile.h"

struct judged_call {
	const struct open_call *open;
	bool is_overdue; /* It has been open far longer than is usual for it. */
	bool is_blamed;	 /* It is the innermost such call of its thread that is selected. */
};

typedef ARRAY(struct judged_call) judged_call_array;

/* The selected functions' open calls: those that are overdue first, and then the oldest. */
void overdue_judge(const struct profile *profile, judged_call_array *calls);

#endif
