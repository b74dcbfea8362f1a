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
	BYTE_FOLLOWED = 1 << 4,	   /* The frame is known for the instruction that begins here. */
};

enum range_fact {
	RANGE_SURVEYED = 1 << 0,
	RANGE_UNDECODABLE = 1 << 1,
	RANGE_FALLEN_INTO = 1 << 2,
	RANGE_CALLED = 1 << 3,
	RANGE_RETURNS = 1 << 4,
	RANGE_RETURNS_FLAGS = 1 << 5, /* A caller seems to test them. */
	RANGE_ODD = 1 << 6,	      /* It calls into itself, or returns in an unusual way. */
	RANGE_READS_CALLER = 1 << 7,
	RANGE_HANDS_ON_FRAME = 1 << 8,
	RANGE_LOSES_FRAME = 1 << 9, /* It uses the stack where we cannot tell what lies there. */
	RANGE_SAVES_STACK_POINTER = 1 << 10, /* while that points at the return address */
	RANGE_FOLLOWED = 1 << 11,
};

#define RANGE_MAY_READ_CALLER (RANGE_READS_CALLER | RANGE_HANDS_ON_FRAME | RANGE_LOSES_FRAME)

struct range_survey {
	uint32_t facts;
	uint32_t first_jump; /* Its own are from here up to the next. */
	uint32_t end_jump;
};

struct survey {
	const struct job *job;
	uint8_t *facts;	  /* for each byte of code; only the pages in use take memory */
	uint8_t *watched; /* for each stretch of code, whether a target is near */

	/* What decoding a range has found, so that none is decoded twice. */
	struct range_survey *ranges; /* for each range */
	struct addresses *jumps;     /* where direct jumps that leave their range lead */
	struct addresses *constants; /* what the latest range may point at in its object */
	uintptr_t lowest_address;    /* of an object that lies where it was linked */
};

bool survey_init(struct survey *survey, const struct job *job);
void survey_deinit(struct survey *survey);

static inline uint8_t *survey_at(const struct survey *survey, uintptr_t address)
{
	return &survey->facts[address - survey->job->object.code_start];
}

static inline struct range_survey *survey_of(const struct survey *survey, const struct range *range)
{
	return &survey->ranges[range - survey->job->ranges.list];
}

/* Which of RANGE_MAY_READ_CALLER hold for a function. */
uint32_t survey_frame_facts(const struct survey *survey, const struct range *range);

/* Whether the range, or any that its direct jumps lead to, may read the return address. */
bool successors_read_caller(const struct survey *survey, const struct range *range);

#endif
