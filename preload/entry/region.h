/* The other end of the regions in tscprof.h. */
#ifndef TSCPROF_ENTRY_REGION_H
#define TSCPROF_ENTRY_REGION_H

#include <tscprof.h>

extern const struct tscprof_hooks_ region_hooks;

#endif
