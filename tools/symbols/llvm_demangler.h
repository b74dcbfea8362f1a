/*
 * LLVM's demangler knows the manglings of C++20 and C++23, and older libiberty does not. It is
 * optional: the newest libLLVM on this machine is loaded when a name first needs it.
 */
#ifndef TSCPROF_TOOLS_SYMBOLS_LLVM_DEMANGLER_H
#define TSCPROF_TOOLS_SYMBOLS_LLVM_DEMANGLER_H

/*
 * A function's name and parameters, spelt as libiberty would, or NULL. Any bytes are safe, from any
 * thread. The caller frees the result.
 */
char *llvm_demangle(const char *symbol);

#endif
