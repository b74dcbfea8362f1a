/* The library whose calls the released traces hold. */
#ifndef FORMATS_WORK_H
#define FORMATS_WORK_H

void leaf(long rounds);
void branch(long leaves);
void recurse(long depth);
void jump_to_leaf(long rounds);
void call_back(void (*callback)(void));
long negate(long value);
void touch(long pages);
void *who_calls(void);
void mangled(void) __asm__("_ZN5shape4areaEv");

#endif
