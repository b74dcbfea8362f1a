/* Functions that are short enough to be called millions of times a second. */
#ifndef DENSE_H
#define DENSE_H

long tiny(long number);
long calls_tiny_twice(long number);
long jumps_to_tiny(long number);
long recurse(long depth);
long sleep_for(long microseconds);
long sleep_in_helper(long microseconds);
long fibonacci(long number);
long spin(long rounds);

#endif
