/* A call in flight: one that is open now, or was when its process ended. */
#ifndef TSCPROF_TOOLS_PROFILE_OPEN_CALL_H
#define TSCPROF_TOOLS_PROFILE_OPEN_CALL_H

#include "profile/call.h"

/* The calls of one function that returned, over the whole run. The times are NAN without any. */
struct usual_times {
	uint64_t calls;
	double p50_ns;
	double p99_ns;
	double max_ns;
};

struct open_call {
	struct call call;
	double age_ns;	      /* NAN if its entry has no stamp */
	bool age_is_estimate; /* Nobody saw its process end, so it runs to the last thing known. */
	struct usual_times usual;
	bool site_has_returned; /* Some call from the same place did. */
};

#endif
