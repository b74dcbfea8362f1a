/* Scratch directories of our own making. */
#ifndef TSCPROF_TOOLS_BASE_DIRECTORY_H
#define TSCPROF_TOOLS_BASE_DIRECTORY_H

/* Where to make them: $TMPDIR, unless that is unset or empty. */
const char *directory_temporary(void);

/* Removes it with the files in it. It must hold no directory. */
void directory_remove(const char *path);

#endif
