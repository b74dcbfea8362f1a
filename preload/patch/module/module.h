/*
 * What libtscprof.so asks of libtscprof-patch.so, the module that rewrites functions' entries.
 * The module calls nothing of the program's or of libc's. Callers hold LOCK_BINDING.
 */
#ifndef TSCPROF_PATCH_MODULE_MODULE_H
#define TSCPROF_PATCH_MODULE_MODULE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The number changes with anything in this file. */
#define PATCH_MODULE tscprof_patch_module_3
#define PATCH_MODULE_NAME "tscprof_patch_module_3"

struct code_symbol {
	uintptr_t address;
	size_t bytes; /* 0 if unknown */
	const char *name;
};

struct patch_target {
	struct code_symbol symbol;
	bool is_wanted;
	const char *refusal;  /* The module sets it for each wanted target that it leaves alone. */
	bool is_refused_here; /* The cause lies in this process, and not in the function. */
};

struct patch_request {
	uintptr_t load_bias;
	const Elf64_Phdr *segments;
	size_t segment_count;
	size_t page_bytes;
	long (*system_call)(long number, long a, long b, long c, long d, long e, long f);
	int file;	     /* the object's own, or negative */
	bool may_be_running; /* Another thread may be anywhere in its code. */
	bool only_plans;     /* The edits are left for tscprof to make, with all threads stopped. */
	bool has_shadow_stack;
	uintptr_t stubs; /* any address among them */
	uintptr_t moved_code;

	const struct code_symbol *symbols; /* all that the object has in its code, in any order */
	size_t symbol_count;
	struct patch_target *targets; /* at distinct addresses */
	size_t target_count;

	/* Returns a stub that records a call and goes on to `body`, or 0. */
	uintptr_t (*make_stub)(void *context, const struct patch_target *target, uintptr_t body);
	void *context;
};

struct patch_memory {
	uintptr_t start;
	size_t bytes;
};

struct patch_result {
	struct edits *edits; /* NULL if nothing was changed */
	struct patch_memory islands;
	struct patch_memory cells;
	/* Its compiler wrote unwind records, so code that has none came from elsewhere. */
	bool describes_functions;
};

struct patch_module {
	struct patch_result (*patch)(const struct patch_request *request);
	/* For an object that may have been loaded afresh in the same place. Needs no symbols. */
	bool (*patch_again)(const struct patch_request *request, const struct edits *edits);
	/* For an object whose code is gone. */
	void (*release)(const struct patch_result *result);
};

#endif
