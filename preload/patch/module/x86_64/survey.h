/* What leads to each byte around the targets, and which bytes nothing leads to. */
#ifndef TSCPROF_PATCH_MODULE_X86_64_SURVEY_H
#define TSCPROF_PATCH_MODULE_X86_64_SURVEY_H

#include "patch/module/job.h"
#include "patch/module/x86_64/instruction.h"

/* A function's head is as much of it as could be moved. */
#define HEAD_BYTES 48
/* How far a two-byte jump leads, with room for the instructions at both ends. */
#define NEIGHBOURHOOD_BYTES (128 + HEAD_BYTES)

enum byte_fact {
	BYTE_INSTRUCTION = 1 << 0, /* One begins here. */
	BYTE_LOOPED_TO = 1 << 1,   /* from its own function, other than by a branch in the head */
	BYTE_ENTERED = 1 << 2,	   /* from other code, or its address is taken */
	BYTE_FREE = 1 << 3,	   /* padding between functions that no patch uses yet */

	/* These stand at a range's first byte. */
	RANGE_SURVEYED = 1 << 4,
	RANGE_UNDECODABLE = 1 << 5,
	RANGE_FALLEN_INTO = 1 << 6,
	RANGE_CALLED = 1 << 7,
	RANGE_RETURNS = 1 << 8,
	RANGE_RETURNS_FLAGS = 1 << 9, /* A caller seems to test them. */
	RANGE_ODD = 1 << 10,	      /* It calls into itself, or returns in an unusual way. */
	RANGE_READS_CALLER = 1 << 11,
	RANGE_JUMPS_OUT = 1 << 12, /* directly, as to its cold part or in a tail call */
};

struct survey {
	const struct job *job;
	uint16_t *facts;  /* for each byte of code; only the pages in use take memory */
	uint8_t *watched; /* for each stretch of code, whether a target is near */
};

bool survey_init(struct survey *survey, const struct job *job);
void survey_deinit(struct survey *survey);

static inline uint16_t *survey_at(const struct survey *survey, uintptr_t address)
{
	return &survey->facts[address - survey->job->object.code_start];
}

/* Whether the range, or any that its direct jumps lead to, reads the return address. */
bool successors_read_caller(const struct survey *survey, const struct range *range);

#endif
