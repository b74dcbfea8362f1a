/* Decodes the code near each target. Far branches are long, so a scan for their bytes finds them.
 */
#include "patch/module/x86_64/survey.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/object_scan.h"
#include "patch/module/x86_64/convention.h"
#include <string.h>

#define STRETCH_BYTES 256
#define COLD_SUFFIX ".cold"

static size_t code_bytes(const struct survey *survey)
{
	return survey->job->object.code_end - survey->job->object.code_start;
}

/* The byte after the code has facts too. */
static size_t facts_bytes(const struct survey *survey)
{
	return (code_bytes(survey) + 1) * sizeof(*survey->facts);
}

static size_t watched_bytes(const struct survey *survey)
{
	return code_bytes(survey) / STRETCH_BYTES + 1;
}

static uint8_t *watch_of(const struct survey *survey, uintptr_t address)
{
	return &survey->watched[(address - survey->job->object.code_start) / STRETCH_BYTES];
}

static void survey_around(const struct survey *survey, uintptr_t entry)
{
	const struct object *object = &survey->job->object;
	const struct ranges *ranges = &survey->job->ranges;
	uintptr_t low = entry - object->code_start > NEIGHBOURHOOD_BYTES
				? entry - NEIGHBOURHOOD_BYTES
				: object->code_start;
	uintptr_t high = object->code_end - entry > NEIGHBOURHOOD_BYTES
				 ? entry + NEIGHBOURHOOD_BYTES
				 : object->code_end - 1;

	memset(watch_of(survey, low), true, watch_of(survey, high) - watch_of(survey, low) + 1);
	for (const struct range *at = ranges_find(ranges, low), *last = ranges_find(ranges, high);
	     at <= last; at++)
		survey_range(survey, at);
}

static bool is_cold_part_of(const struct range *part, const struct range *whole)
{
	size_t bytes = part->symbol && whole->symbol ? strlen(whole->symbol->name) : 0;

	return bytes && strncmp(part->symbol->name, whole->symbol->name, bytes) == 0 &&
	       strncmp(part->symbol->name + bytes, COLD_SUFFIX, strlen(COLD_SUFFIX)) == 0;
}

static void mark_call(const struct survey *survey, const struct range *caller,
		      const struct branch *call)
{
	uintptr_t end = range_end(&survey->job->ranges, caller);

	*survey_at(survey, call->target) |=
		RANGE_CALLED | (code_needs_flags(call->end, end) ? RANGE_RETURNS_FLAGS : 0);
}

static void mark_branch(void *context, const struct branch *branch)
{
	const struct survey *survey = context;

	if (!*watch_of(survey, branch->target))
		return;

	const struct range *to = ranges_find(&survey->job->ranges, branch->target);

	/* Branches within a range have been decoded, which is exact. */
	if (!branch->is_call && branch->end > to->start &&
	    branch->end <= range_limit(&survey->job->ranges, to))
		return;

	const struct range *from = ranges_find(&survey->job->ranges, branch->end - 1);

	if (branch->target != to->start)
		*survey_at(survey, branch->target) |= BYTE_ENTERED;
	else if (branch->is_call)
		mark_call(survey, from, branch);
	else if (is_cold_part_of(from, to))
		*survey_at(survey, branch->target) |= BYTE_LOOPED_TO;
}

static void mark_address(void *context, uintptr_t address)
{
	const struct survey *survey = context;

	if (object_holds_code(&survey->job->object, address) && *watch_of(survey, address))
		*survey_at(survey, address) |= BYTE_ENTERED;
}

bool survey_init(struct survey *survey, const struct job *job)
{
	const struct object *object = &job->object;

	survey->job = job;
	survey->facts = memory_map(facts_bytes(survey));
	survey->watched = memory_map(watched_bytes(survey));
	if (!survey->facts || !survey->watched)
		return false;
	sys(SYS_madvise, survey->facts, facts_bytes(survey), MADV_NOHUGEPAGE);
	for (struct patch_target *target = NULL; (target = job_next_open(job, target));)
		survey_around(survey, target->symbol.address);
	object_scan_branches(object, mark_branch, survey);
	object_scan_addresses(object, mark_address, survey);
	return true;
}

void survey_deinit(struct survey *survey)
{
	memory_unmap(survey->facts, facts_bytes(survey));
	memory_unmap(survey->watched, watched_bytes(survey));
}
