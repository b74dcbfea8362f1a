/*
 * Keeps in the process's record what the program calls itself. Nothing tells us when it writes over
 * its first argument, so we look whenever we do slow work anyway. None of this takes a lock,
 * allocates or makes a system call.
 */
#ifndef TSCPROF_RECORD_TITLE_H
#define TSCPROF_RECORD_TITLE_H

/* Before the program's code has run. The argument may be NULL. */
void title_init(const char *first_argument);

/* The main thread's name is the title of a process that has no other. */
void title_set_name(const char *name);

void title_refresh(void);

#endif
