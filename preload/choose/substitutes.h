/* glibc's headers turn a call to `open` into one to `open64` or `__open_2`, and so on. */
#ifndef TSCPROF_CHOOSE_SUBSTITUTES_H
#define TSCPROF_CHOOSE_SUBSTITUTES_H

/* Adds a finding for an import that is not selected, but stands in for a function that is. */
void substitutes_add(const char *import);

#endif
