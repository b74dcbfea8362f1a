#include "bind/lazy.h"
#include "base/critical.h"
#include "base/memory.h"
#include "base/sys.h"
#include "bind/calls.h"
#include "bind/loader.h"
#include "choose/selection.h"
#include "elf/objects.h"
#include "record/foreign.h"
#include "run/clock.h"
#include "run/cpu_time.h"
#include "run/run.h"
#include <link.h>
#include <string.h>

/* The words of .got.plt that the PLT passes on and jumps through. */
#define GOT_LINK_MAP 1
#define GOT_RESOLVER 2

#define ASIDE_WAITS 100

static arch_fixup *fixup;
/* Threads that may be relying on a lengthened table. */
static uint32_t asides;

bool lazy_is_in_use(const struct object *object)
{
	return object->dynamic.plt_got && object->dynamic.plt_got[GOT_RESOLVER];
}

/*
 * The loader stores its answer where the relocation says, and in the slot itself another thread
 * could call it unwrapped. So it gets a table of twice the length: the object's own entries, for
 * whoever reads them, then room for copies that point elsewhere.
 */
static bool lengthen_relocations(struct object *object)
{
	const struct dynamic *dynamic = &object->dynamic;
	size_t bytes = dynamic->call_count * sizeof(Elf64_Rela);

	if (!object->lazy_relocations) {
		if (!(object->lazy_relocations = memory_keep(2 * bytes)))
			return false;
		memcpy(object->lazy_relocations, dynamic->call_relocations, bytes);
	}

	Elf64_Addr *tag = &dynamic->call_relocations_tag->d_un.d_ptr;
	uintptr_t shift =
		(uintptr_t)object->lazy_relocations - (uintptr_t)dynamic->call_relocations;

	/* Adding the difference works whether or not the loader has relocated the tag. */
	return object_replace_word(object, (uintptr_t)tag, *tag, *tag + shift);
}

bool lazy_intercept(struct object *object)
{
	uintptr_t *got = object->dynamic.plt_got;

	if (got[GOT_RESOLVER] == (uintptr_t)arch_lazy_trampoline)
		return true;
	/* An auditor or LD_PROFILE gives objects another trampoline, so check each one's. */
	static uintptr_t known_trampoline;

	if (got[GOT_RESOLVER] != known_trampoline) {
		arch_fixup *found = arch_find_fixup(got[GOT_RESOLVER]);

		if (!found)
			return false;
		fixup = found;
		known_trampoline = got[GOT_RESOLVER];
	}
	object->link_map = got[GOT_LINK_MAP];
	object->lazy_trampoline = got[GOT_RESOLVER];
	return lengthen_relocations(object) &&
	       object_replace_word(object, (uintptr_t)&got[GOT_RESOLVER], got[GOT_RESOLVER],
				   (uintptr_t)arch_lazy_trampoline);
}

bool lazy_drain(void)
{
	for (int waits = 0; __atomic_load_n(&asides, __ATOMIC_SEQ_CST); waits++) {
		if (waits == ASIDE_WAITS)
			return false;
		sys_sleep_ns(NS_PER_MS);
	}
	return true;
}

void lazy_after_fork_in_child(void)
{
	asides = 0;
}

bool lazy_restore(struct object *object)
{
	if (!object->lazy_relocations)
		return true;

	const struct dynamic *dynamic = &object->dynamic;
	Elf64_Addr *tag = &dynamic->call_relocations_tag->d_un.d_ptr;
	uintptr_t table = (uintptr_t)object->lazy_relocations;
	bool is_lengthened = *tag == table || *tag == table - object->load_bias;

	return object_replace_word(object, (uintptr_t)&dynamic->plt_got[GOT_RESOLVER],
				   (uintptr_t)arch_lazy_trampoline, object->lazy_trampoline) &&
	       (!is_lengthened ||
		object_replace_word(object, (uintptr_t)tag, *tag,
				    *tag - table + (uintptr_t)dynamic->call_relocations));
}

static struct object *object_of(void *link_map)
{
	uintptr_t load_bias = ((const struct link_map *)link_map)->l_addr;

	objects_for_each(object)
		if (object->link_map == (uintptr_t)link_map && object->load_bias == load_bias)
			return object;
	return NULL;
}

/* Racing threads write the same copy. */
static uintptr_t resolve_aside(struct object *object, void *link_map, size_t index)
{
	const struct dynamic *dynamic = &object->dynamic;
	Elf64_Rela *copy = &object->lazy_relocations[dynamic->call_count + index];

	copy->r_offset = (uintptr_t)&object->lazy_result - object->load_bias;
	copy->r_info = dynamic->call_relocations[index].r_info;
	copy->r_addend = dynamic->call_relocations[index].r_addend;
	/* Pairs with lazy_drain(), which follows the closing of the run. */
	__atomic_add_fetch(&asides, 1, __ATOMIC_SEQ_CST);
	if (!__atomic_load_n(&run_is_closed, __ATOMIC_SEQ_CST))
		index += dynamic->call_count;

	uintptr_t target = fixup(link_map, ARCH_FIXUP_RELOCATION(index));

	__atomic_sub_fetch(&asides, 1, __ATOMIC_SEQ_CST);
	return target;
}

struct lazy_slot {
	struct object *object;
	const Elf64_Rela *relocation;
	const char *name;
	uintptr_t target;
};

static void wrap_slot(void *context)
{
	struct lazy_slot *slot = context;

	if (!objects_find_code(slot->target))
		loader_notice_object(slot->target);

	bool is_locked = loader_lock();

	if (is_locked)
		slot->target = calls_wrap(slot->object, slot->name, slot->target);
	else
		run_count_loss(LOSS_SLOTS, !run_is_closed);
	/* Under the lock, so that a detach finds the stub. */
	__atomic_store_n((uintptr_t *)(slot->object->load_bias + slot->relocation->r_offset),
			 slot->target, __ATOMIC_RELEASE);
	if (is_locked)
		loader_unlock();
}

uintptr_t lazy_bind(void *link_map, size_t index)
{
	bool is_foreign = foreign_is_caller();
	bool may_wrap = !is_foreign && !critical_is_active();
	struct discount discount;

	if (may_wrap)
		discount_begin(&discount);

	struct object *object = object_of(link_map);

	if (!object)
		return fixup(link_map, ARCH_FIXUP_RELOCATION(index));

	const Elf64_Rela *relocation = &object->dynamic.call_relocations[index];
	const Elf64_Sym *symbol = dynamic_symbol_of(&object->dynamic, relocation);
	const char *name = dynamic_name(&object->dynamic, symbol);
	bool is_wanted =
		!(symbol->st_other & ARCH_FOREIGN_CONVENTION) && selection_concerns(object, name);
	/* With signals as they were: an indirect function's resolver is the program's own code. */
	uintptr_t target = is_wanted ? resolve_aside(object, link_map, index)
				     : fixup(link_map, ARCH_FIXUP_RELOCATION(index));

	if (!may_wrap) {
		/* The slot stays lazy, so only this call goes unseen. */
		run_count_loss(is_foreign ? LOSS_FOREIGN_CALLS : LOSS_CALLS,
			       is_wanted && selection_times(object, name, NULL));
		return target;
	}
	cpu_time_excuse(discount_end(&discount));

	struct lazy_slot slot = { object, relocation, name, target };

	if (is_wanted)
		detour_run(wrap_slot, &slot);
	return slot.target;
}
