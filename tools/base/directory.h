/* Scratch directories of our own making. */
#ifndef TSCPROF_TOOLS_BASE_DIRECTORY_H
#define TSCPROF_TOOLS_BASE_DIRECTORY_H

/* Removes it with the files in it. It must hold no directory. */
void directory_remove(const char *path);

#endif
