#include "bind/answers.h"
#include "elf/code_facts.h"
#include "run/identity.h"
#include "run/run.h"
#include "shared/fold/word_table.h"
#include "shared/text/text.h"
#include "space/space.h"

/* Less code than this is read sooner than a page of the trace is mapped in. */
#define LEAST_CODE_BYTES (64 << 10)
#define PROBES 8

/* A slot holds a hash of its question, with these in the lowest bits. */
#define ANSWER_IN_USE 1ULL
#define ANSWER_IS_YES 2ULL

enum question {
	TAKES_ADDRESS,
	ONLY_CALLS_SLOT,
};

static bool work_out(enum question question, struct object *object, uintptr_t address,
		     bool is_named)
{
	return question == TAKES_ADDRESS ? code_takes_address(object, address, is_named)
					 : code_only_calls_slot(object, address, is_named);
}

static bool ask(enum question question, struct object *object, uintptr_t address, bool is_named)
{
	uint64_t *slots = object->seen && object->code_end - object->code_start >= LEAST_CODE_BYTES
				  ? space_shared_table(&run.header->answers, TRACE_ANSWER_SLOTS)
				  : NULL;

	if (!slots)
		return work_out(question, object, address, is_named);

	const uint64_t words[] = { address - object->load_bias, question, is_named };
	uint64_t key = text_hash(identity_hash(object), words, sizeof(words));

	key = (key | ANSWER_IN_USE) & ~ANSWER_IS_YES;
	for (uint64_t i = word_hash(key), probes = 0; probes < PROBES; i++, probes++) {
		uint64_t *slot = &slots[i % TRACE_ANSWER_SLOTS];
		uint64_t found = __atomic_load_n(slot, __ATOMIC_RELAXED);

		if ((found & ~ANSWER_IS_YES) == key)
			return found & ANSWER_IS_YES;
		if (!found) {
			bool answer = work_out(question, object, address, is_named);

			__atomic_store_n(slot, key | (answer ? ANSWER_IS_YES : 0),
					 __ATOMIC_RELAXED);
			return answer;
		}
	}
	return work_out(question, object, address, is_named);
}

bool answers_takes_address(struct object *object, uintptr_t address, bool is_named)
{
	return ask(TAKES_ADDRESS, object, address, is_named);
}

bool answers_only_calls_slot(struct object *object, uintptr_t slot, bool is_named)
{
	return ask(ONLY_CALLS_SLOT, object, slot, is_named);
}
