#ifndef TSCPROF_TESTS_SUMMIT_H
#define TSCPROF_TESTS_SUMMIT_H

/* The function whose stacks are recorded. */
void summit(long size);

/* The same, after a sleep of so many microseconds, if any. */
void nap(long microseconds);

/* These lie in the middle of stacks. The second jumps to summit(), and the third to the second. */
void relay(void (*callback)(void));
void leap(long size);
void vault(long size);

/* A function with a frame of its own, from which no call is a jump. */
#define FRAME __attribute__((noinline))
#define STAY() __asm__ volatile("" ::: "memory")

#endif
