#ifndef CALLEES_H
#define CALLEES_H

#include <setjmp.h>

long leaf(long n);
long same_code_as_leaf(long n);
long calls_leaf_twice(long n);
long apply(long (*function)(long), long n);
long ping(long depth);
long pong(long depth);
void nap(long microseconds);
void nap_or_jump(jmp_buf *target);

#endif
