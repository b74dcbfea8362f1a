/* Names as people write them. */
#ifndef TSCPROF_TOOLS_SYMBOLS_DEMANGLE_H
#define TSCPROF_TOOLS_SYMBOLS_DEMANGLE_H

/*
 * The source name of a C, C++, Rust or Fortran symbol, without any return type or clone suffix. Any
 * bytes are safe, from any thread: what cannot be demangled stays as it is. The caller frees the
 * result.
 */
char *demangle(const char *symbol);

#endif
