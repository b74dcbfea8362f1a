/* Call sites: one record and one stub for each pair of return address and wrapper. */
#ifndef TSCPROF_RECORD_SITE_H
#define TSCPROF_RECORD_SITE_H

#include "record/wrapper.h"
#include "shared/fold/fold.h"

struct site {
	uintptr_t target;
	uintptr_t return_address;
	uint32_t wrapper;
	uint32_t tag; /* the low bits of its entries' tags */
	uint8_t route;
	bool leaves_in_c;
	bool may_skip;	      /* for a definition that is paced by site */
	bool is_retired;      /* It is from before a detach, and only lets open calls return. */
	uint32_t usual_ticks; /* A call that is no longer needs no stack: see stacks.c. */
};
LAYOUT_ASSERT(site, usual_ticks, SITE_USUAL_TICKS);
LAYOUT_ASSERT(site, target, SITE_TARGET);
LAYOUT_ASSERT(site, return_address, SITE_RETURN_ADDRESS);
LAYOUT_ASSERT(site, wrapper, SITE_WRAPPER);
LAYOUT_ASSERT(site, tag, SITE_TAG);
LAYOUT_ASSERT(site, route, SITE_ROUTE);
LAYOUT_ASSERT(site, leaves_in_c, SITE_LEAVES_IN_C);
_Static_assert(sizeof(struct site) == SITE_BYTES, "SITE_BYTES");

extern struct site sites[TRACE_MAX_SITES] __attribute__((visibility("hidden")));

/*
 * A region keeps its site's number in the program's memory, with these bits above it. Each attach
 * has others, so that a number from an earlier one is not believed.
 */
extern uint32_t site_generation __attribute__((visibility("hidden")));

/* What only the patcher can tell about calls to a patched function. None takes a lock. */
struct patch_rules {
	/*
	 * gcc splits `f` into a head, which it may inline, and `f.part.0`. Returns whether the
	 * definition is such a part, and `from` lies in a head that has counted the call already.
	 */
	bool (*continues_call)(const struct definition *definition, uintptr_t from);
	/*
	 * A virtual machine finds its frames by the return addresses of the calls that its
	 * generated code makes. Returns whether this may be such a call, which can be counted but
	 * not timed.
	 */
	bool (*keeps_return_address)(uintptr_t return_address);
	/* Whether it is one half of such a split function. Under LOCK_CATALOG. */
	bool (*is_split)(const struct definition *definition);
};

static inline uint32_t site_number(const struct site *site)
{
	return site - sites;
}

static inline const struct wrapper *site_wrapper(const struct site *site)
{
	return &wrappers[site->wrapper];
}

static inline uintptr_t site_stub(const struct site *site)
{
	return (uintptr_t)arch_site_stubs + (uintptr_t)site_number(site) * ARCH_SITE_STUB_BYTES;
}

/* Returns NULL unless the address lies in a site's stub. */
static inline struct site *site_of_stub(uintptr_t address)
{
	uintptr_t number = (address - (uintptr_t)arch_site_stubs) / ARCH_SITE_STUB_BYTES;

	return number < TRACE_MAX_SITES ? &sites[number] : NULL;
}

/* The program's own return address, even if a stub's stands in its place. */
static inline uintptr_t site_true_caller(uintptr_t return_address)
{
	const struct site *site = site_of_stub(return_address);

	return site ? site->return_address : return_address;
}

/* Inside a critical section. Returns the site, new or not; NULL if there is no room for it. */
struct site *site_add(const struct wrapper *wrapper, uintptr_t return_address);
/* Finds or adds a site. Returns NULL if there is no room, or if now is no time to add one. */
struct site *site_for(const struct wrapper *wrapper, uintptr_t return_address);
/* Whether such a call is one to count. Takes no lock, and uses no thread-local storage. */
bool site_would_record(const struct wrapper *wrapper, uintptr_t return_address);
/* Call it after site_for() has failed. */
enum trace_cause site_why_none(const struct wrapper *wrapper, uintptr_t return_address);
bool sites_are_full(void);

/* From a site, leads through those of the tail calls that share its exit, and then gives NULL. */
const struct site *site_next_tail(const struct site *site);

/* Pages in the code that runs after an entry's stamp. A new process has none of it mapped. */
void sites_touch_code(void);

/*
 * Another object may take an unloaded one's addresses, so its sites must not be found meanwhile. If
 * it comes back, `distance` from where it was, they serve again. All three take LOCK_CATALOG.
 */
void sites_withdraw(const struct object *caller);
void sites_restore(const struct object *caller, uintptr_t distance);
/* For a wrapper whose function has come back in another place. */
void sites_set_target(struct wrapper *wrapper, uintptr_t target);

/*
 * A call that is open at a detach may return at any later time, so its site keeps its return
 * address for good. The next attach gives that site to whichever call has the same address.
 * The first takes LOCK_CATALOG, and the second comes before the process registers.
 */
void sites_retire(void);
void sites_recall(void);

/* For the fold. */
struct fold_site site_describe(uint32_t number);
void site_mark_migrating(uint32_t number);
/* Changes whenever site_describe() has a new answer. */
uint32_t sites_migration_count(void);

#endif
