/* A test program is a table of steps, and its arguments say which to take, in order. */
#ifndef STEPS_H
#define STEPS_H

#include "ticks.h"
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The argument NAME=VALUE, or a bare NAME with the value "". A NULL name ends the table. */
struct step {
	const char *name;
	void (*take)(const char *value);
};

static inline long number(const char *value)
{
	return strtol(value, NULL, 10);
}

static inline void step_ticks(const char *count)
{
	for (long left = number(count); left > 0; left--)
		tick(NULL);
}

static inline void *tick_in_thread(void *count)
{
	step_ticks(count);
	return NULL;
}

static inline void step_thread(const char *count)
{
	pthread_t thread;

	assert(pthread_create(&thread, NULL, tick_in_thread, (void *)count) == 0);
	assert(pthread_join(thread, NULL) == 0);
}

static inline void take_steps(const struct step *steps, char **arguments)
{
	for (; *arguments; arguments++) {
		size_t length = strcspn(*arguments, "=");
		const struct step *step = steps;

		while (strncmp(step->name, *arguments, length) != 0 || step->name[length])
			assert((++step)->name);
		step->take(*arguments + length + ((*arguments)[length] == '='));
	}
}

#endif
