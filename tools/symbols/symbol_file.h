/* An ELF file that holds nothing but the function symbols of another. */
#ifndef TSCPROF_TOOLS_SYMBOLS_SYMBOL_FILE_H
#define TSCPROF_TOOLS_SYMBOLS_SYMBOL_FILE_H

#include "symbols/binary.h"
#include <stdio.h>

/* The stream's error indicator tells of a failure. */
void symbol_file_write(const struct binary *binary, FILE *file);

#endif
