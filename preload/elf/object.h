/*
 * A loaded executable or library. Its record stays when it is unloaded, and serves again if it
 * comes back, wherever that is.
 */
#ifndef TSCPROF_ELF_OBJECT_H
#define TSCPROF_ELF_OBJECT_H

#include "arch/arch.h"
#include "elf/dynamic.h"
#include "shared/format/trace_format.h"

#define OWN_EXECUTABLE "/proc/self/exe"

struct object {
	struct object *next;
	uintptr_t load_bias;
	const Elf64_Phdr *segments;
	size_t segment_count;
	uintptr_t code_start;
	uintptr_t code_end;
	size_t code_bytes;
	uintptr_t image_start; /* of all its segments */
	size_t image_bytes;
	struct dynamic dynamic;

	const char *loaded_as; /* the loader's name for it */
	const char *path;      /* absolute */
	struct trace_file_identity identity;
	uint64_t *seen;	    /* its entry in the trace's seen_objects, or NULL */
	uint32_t number;    /* in the catalog; 0 until it is written there */
	uint64_t tuple_key; /* 0 until some value has pointed into it */

	bool is_executable;
	bool is_permanent; /* It came with the program, and cannot be unloaded. */
	bool is_loaded;
	bool is_listed; /* seen in the current walk of the loader's list */
	bool is_fresh;	/* Its slots have yet to be bound. */
	bool is_late;	/* It gave no notice of being loaded, so its code may have run unbound. */
	bool is_new_to_run; /* No process of the run has described it before. */
	bool is_unprotected;
	bool has_listed_pointers;

	uintptr_t thread_data; /* the binding thread's copy of its TLS image, or 0 */
	Elf64_Rela *lazy_relocations;
	uintptr_t lazy_result;	   /* where the loader stores what we ask it to resolve */
	uintptr_t lazy_trampoline; /* the loader's, while ours is in its place */
	uintptr_t link_map;
	struct code_facts *code_facts;
	struct patches *patches;
	struct bound_definition *definitions; /* a list of those that it defines */
	uint32_t last_site;		      /* of a list of those that lie in it; or 0 */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared. */
#define object_for_each_segment(object, type, segment)                                \
	for (const Elf64_Phdr *segment = object_segment(object, type, NULL); segment; \
	     segment = object_segment(object, type, segment))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Fills in what the program headers tell, and zeroes the rest. */
void object_parse(struct object *object, uintptr_t load_bias, const Elf64_Phdr *segments,
		  size_t segment_count);

/* Takes over the addresses of `now`, which is the same file. Only while it is not loaded. */
void object_move(struct object *object, const struct object *now);

/* Returns the first segment of this type after `previous`, which is NULL to begin. */
const Elf64_Phdr *object_segment(const struct object *object, uint32_t type,
				 const Elf64_Phdr *previous);

/* The loaded segment that holds all of these bytes, or NULL. */
const Elf64_Phdr *object_segment_around(const struct object *object, uintptr_t address,
					size_t bytes);

struct code_bounds {
	uintptr_t start;
	uintptr_t end;
};

/* The readable code that holds this address, or zeros. */
struct code_bounds object_code_around(const struct object *object, uintptr_t address);

/* The object's slot through which a branch goes, itself or by way of a PLT entry; or 0. */
uintptr_t object_slot_behind(const struct object *object, struct arch_branch branch);

/* These return the contents of a note, or NULL. */
const void *notes_find(uintptr_t at, size_t all_bytes, const char *owner, uint32_t type,
		       size_t *bytes);
const void *object_note(const struct object *object, const char *owner, uint32_t type,
			size_t *bytes);

/* It reads only one word that object_move() changes, so it never sees half of a move. */
static inline bool object_holds_code(const struct object *object, uintptr_t address)
{
	return address - object->code_start < object->code_bytes;
}

static inline bool segment_is_readable_code(const Elf64_Phdr *segment)
{
	return (segment->p_flags & (PF_X | PF_R)) == (PF_X | PF_R);
}

/*
 * Stores `new` unless the word has stopped being `old`. Returns false if it cannot be written. What
 * the loader has made read-only stays writable until object_protect().
 */
bool object_replace_word(struct object *object, uintptr_t address, uintptr_t old, uintptr_t new);
void object_protect(struct object *object);

#endif
