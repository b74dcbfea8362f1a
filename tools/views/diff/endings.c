#include "views/diff/endings.h"
#include "profile/ending.h"
#include <signal.h>

static bool is_death(const struct ending *ending)
{
	return ending->outcome == OUTCOME_ABORT || ending->outcome == OUTCOME_SIGNAL ||
	       ending->outcome == OUTCOME_KILLED;
}

/* The exit status or the signal; -1 if no launcher was there to see it. */
static int number_of(const struct ending *ending)
{
	if (ending->outcome == OUTCOME_ABORT)
		return SIGABRT;
	return ending->has_status ? ending->status : -1;
}

/* Whether it was exit() or _exit(), and after an exec or not, makes no difference. */
static bool has_like(const struct compared_endings *endings, enum side side,
		     const struct ending *ending)
{
	ARRAY_EACH(kind, &endings->kinds[side])
		if (is_death(kind) == is_death(ending) &&
		    (number_of(kind) == number_of(ending) || number_of(kind) < 0 ||
		     number_of(ending) < 0))
			return true;
	return false;
}

void endings_add(struct compared_endings *endings, enum side side, const struct profile *profile)
{
	bool has_killed = false;

	ARRAY_EACH(run, &profile->runs) {
		const struct ending *ending = &run->ending;

		has_killed |= ending->killed > 0;
		if ((is_death(ending) || ending->has_status) && !has_like(endings, side, ending))
			ARRAY_ADD(&endings->kinds[side], *ending);
	}
	endings->runs[side]++;
	endings->runs_with_killed[side] += has_killed;
}

static char *list_kinds(const struct compared_endings *endings, enum side side)
{
	struct word_list list = { 0 };

	ARRAY_EACH(kind, &endings->kinds[side])
		word_list_add(&list, "%s", ending_words(kind).text);
	return word_list_take(&list);
}

/* A side that is still running, or was detached from, can differ only from one that died. */
static bool differ(const struct compared_endings *endings)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		ARRAY_EACH(kind, &endings->kinds[side])
			if (!has_like(endings, !side, kind) &&
			    (endings->kinds[!side].count || (side == SIDE_NEW && is_death(kind))))
				return true;
	return false;
}

char *endings_difference(const struct compared_endings *endings, bool is_broken)
{
	AUTO_FREE char *base = list_kinds(endings, SIDE_BASE);
	AUTO_FREE char *new = list_kinds(endings, SIDE_NEW);

	if (differ(endings))
		return memory_format("the sides ended differently (base: %s; new: %s)",
				     *base ? base : "not ended", new);
	/* A script can hide a crash from the exit status. Now and then, a kill is no fault. */
	if (!endings->runs_with_killed[SIDE_BASE] &&
	    endings->runs_with_killed[SIDE_NEW] == endings->runs[SIDE_NEW])
		return memory_copy_string(
			"the sides ended differently: a child process crashed or was killed in every new run, and in no base run");
	if (!is_broken)
		return NULL;
	ARRAY_EACH(kind, &endings->kinds[SIDE_NEW])
		if (is_death(kind))
			return memory_format("both sides were %s", ending_words(kind).text);
	return memory_copy_string(
		"a command was killed or ended differently, in a native run or after its ranks had ended");
}

void endings_deinit(struct compared_endings *endings)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		ARRAY_FREE(&endings->kinds[side]);
}
