/* uthash, for keys longer than a word, failing as the tools' other allocation does. */
#ifndef TSCPROF_TOOLS_BASE_HASH_H
#define TSCPROF_TOOLS_BASE_HASH_H

#include "base/memory.h"

#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>

/* Empties a table whose handle is named `hh`, and passes each item to `destroy`. */
#define HASH_DESTROY(head, destroy)                                   \
	do {                                                          \
		__typeof__(head) item_ = (head);                      \
		HASH_CLEAR(hh, head);                                 \
		while (item_) {                                       \
			__typeof__(head) following_ = item_->hh.next; \
			destroy(item_);                               \
			item_ = following_;                           \
		}                                                     \
	} while (0)

#endif
