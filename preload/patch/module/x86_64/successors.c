/* Code that a function jumps to inherits its return address, which the probe has replaced. */
#include "patch/module/x86_64/survey.h"

/* Chains of tail calls are short. The nearest are followed first. */
#define MAX_SUCCESSORS 64

struct successors {
	const struct survey *survey;
	size_t count;
	const struct range *list[MAX_SUCCESSORS];
};

static void add_once(struct successors *successors, const struct range *range)
{
	for (size_t i = 0; i < successors->count; i++)
		if (successors->list[i] == range)
			return;
	if (successors->count < MAX_SUCCESSORS)
		successors->list[successors->count++] = range;
}

static void add_targets(struct successors *successors, const struct range *range)
{
	const struct job *job = successors->survey->job;
	uintptr_t end = range_end(&job->ranges, range);
	struct instruction next;

	for (uintptr_t at = range->start; instruction_decode(&next, at, end); at += next.bytes)
		if (next.kind != KIND_CALL && (next.target < range->start || next.target >= end) &&
		    object_holds_code(&job->object, next.target))
			add_once(successors, ranges_find(&job->ranges, next.target));
}

bool successors_read_caller(const struct survey *survey, const struct range *range)
{
	struct successors successors = { survey, 1, { range } };

	for (size_t i = 0; i < successors.count; i++) {
		survey_range(survey, successors.list[i]);

		uint16_t facts = *survey_at(survey, successors.list[i]->start);

		if (facts & RANGE_READS_CALLER)
			return true;
		if (facts & RANGE_JUMPS_OUT)
			add_targets(&successors, successors.list[i]);
	}
	return false;
}
