/* Lists the patches for tscprof, which makes and undoes them from outside. */
#ifndef TSCPROF_ATTACH_EDIT_LIST_H
#define TSCPROF_ATTACH_EDIT_LIST_H

#include "shared/format/attachment.h"

/* Under LOCK_BINDING, inside a dl_iterate_phdr() callback. Returns false without memory. */
bool edit_list_publish(struct attachment *attachment);

#endif
