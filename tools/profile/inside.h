/* What is known of the calls inside one slow call. Times are in the profile's unit. */
#ifndef TSCPROF_TOOLS_PROFILE_INSIDE_H
#define TSCPROF_TOOLS_PROFILE_INSIDE_H

#include "profile/call.h"

struct inner_call {
	struct call call; /* It owns its `counts`. */

	/* inside_arrange() sets these, and the call's `depth`. */
	double self;
	double left_out_calls; /* timed calls inside it that are inside no other listed call */
	double left_out_time;
};

/* Some of the calls that are left out, at any depth. */
struct inner_sum {
	const struct function *function;
	double calls;
	double self;
	uint64_t samples; /* that stand for them; 0 if they were counted */
	bool is_estimate;
};

struct inside {
	ARRAY(struct inner_call) calls; /* The slow call itself comes first. */
	ARRAY(struct inner_sum) sums;
	bool is_whole; /* Every timed call was found, even if it is only in a sum. */
};

/* The thread's run owns it. */
struct inside *inside_create(struct run *run, const struct call *slow);
void inside_destroy(struct inside *inside);

/* These copy the call and its counts. The first replaces what is known of the slow call. */
void inside_describe(struct inside *inside, const struct call *slow);
void inside_add(struct inside *inside, const struct call *call);

/*
 * Puts the calls in the order of their entries, and works out what they leave unexplained. Of many
 * calls, only the longest stay. Leaves one sum for each function, the costliest first.
 */
void inside_arrange(struct inside *inside);

#endif
