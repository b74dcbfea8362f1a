/* A library whose functions call one another through the dynamic linker. */
#ifndef SERVICE_H
#define SERVICE_H

#include <pthread.h>

long tiny(long n);
void fetch(long microseconds);
/* Waits in fetch(), if at all, and then calls tiny() so many times. */
void handle(long microseconds, long tiny_calls);

void transfer(pthread_mutex_t *from, pthread_mutex_t *to, pthread_barrier_t *both_hold_one);
/* Waits until the descriptor has input, and takes a byte of it. */
void next_job(int input);

#endif
