/* Code that a function jumps to inherits its return address, which the probe has replaced. */
#include "patch/module/x86_64/survey.h"

/* Chains of tail calls are short. The nearest are followed first. */
#define MAX_SUCCESSORS 64

struct successors {
	const struct survey *survey;
	size_t count;
	const struct region *list[MAX_SUCCESSORS];
};

static void add_once(struct successors *successors, const struct region *region)
{
	for (size_t i = 0; i < successors->count; i++)
		if (successors->list[i] == region)
			return;
	if (successors->count < MAX_SUCCESSORS)
		successors->list[successors->count++] = region;
}

static void add_targets(struct successors *successors, const struct region *region)
{
	const struct job *job = successors->survey->job;
	uintptr_t end = region_end(&job->regions, region);
	struct instruction next;

	for (uintptr_t at = region->start; instruction_decode(&next, at, end); at += next.bytes)
		if (next.kind != KIND_CALL && (next.target < region->start || next.target >= end) &&
		    object_holds_code(&job->object, next.target))
			add_once(successors, regions_find(&job->regions, next.target));
}

bool successors_read_caller(const struct survey *survey, const struct region *region)
{
	struct successors successors = { survey, 1, { region } };

	for (size_t i = 0; i < successors.count; i++) {
		survey_region(survey, successors.list[i]);

		uint16_t facts = *survey_at(survey, successors.list[i]->start);

		if (facts & REGION_READS_CALLER)
			return true;
		if (facts & REGION_JUMPS_OUT)
			add_targets(&successors, successors.list[i]);
	}
	return false;
}
