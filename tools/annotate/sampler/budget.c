#include "annotate/sampler/budget.h"
#include <math.h>

#define ALLOWED_SHARE 0.015
/* Measured in a virtual machine, where each switch of an event traps to set the timer. */
#define RECORD_COST_NS 4000
/* A program may start a few others, or a pool of threads, without losing any samples. */
#define FORGIVEN_NS 1e6
/* Time in the kernel is not sampled, so a program is taken to be busy for at least this share. */
#define LEAST_BUSY_SHARE 0.25

uint64_t budget_charge(struct budget *budget, struct budget_period period)
{
	double wall_ns = fmax((double)period.wall_ns, 1);
	double allowed_ns =
		ALLOWED_SHARE * fmax((double)period.sampled_ns, LEAST_BUSY_SHARE * wall_ns);
	double cost_ns = (double)period.records * RECORD_COST_NS + (double)period.attached_ns;

	budget->debt_ns = fmax(budget->debt_ns + cost_ns - allowed_ns, 0);
	/* Resting would never pay for attaching, since it means attaching again. */
	if (budget->debt_ns <= FORGIVEN_NS || (double)period.records * RECORD_COST_NS <= allowed_ns)
		return 0;

	double rest_ns = budget->debt_ns / allowed_ns * wall_ns;

	budget->debt_ns = 0;
	return (uint64_t)fmin(rest_ns, BUDGET_LONGEST_REST_NS);
}
