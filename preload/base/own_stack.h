/*
 * Stacks of our own for critical sections. The program's may be nearly full, and an overflow inside
 * a section would leave locks taken, signals blocked and a ring half folded.
 */
#ifndef TSCPROF_BASE_OWN_STACK_H
#define TSCPROF_BASE_OWN_STACK_H

/*
 * Only inside a critical section, so that no handler or collector of the program's finds the thread
 * on a strange stack. Without memory for one, the work runs where it is.
 */
void own_stack_run(void (*work)(void *context), void *context);

#endif
