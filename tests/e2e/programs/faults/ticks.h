/* The library whose calls the fault tests count. */
#ifndef TICKS_H
#define TICKS_H

/* Adds one to `entered`, which may be NULL. */
void tick(long *entered);

/* Calls itself `depth` times, and tick() once at each level. */
void nest(int depth, long *began, long *entered);

void during(void (*callback)(void));

#endif
