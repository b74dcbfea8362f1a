#include "bind/loader.h"
#include "base/critical.h"
#include "base/memory.h"
#include "base/sys.h"
#include "bind/inventory.h"
#include "bind/lazy.h"
#include "bind/plt.h"
#include "bind/pointers.h"
#include "bind/slots.h"
#include "bind/unbind.h"
#include "choose/census.h"
#include "elf/objects.h"
#include "elf/system.h"
#include "patch/patches.h"
#include "record/recorder.h"
#include "run/run.h"
#include <string.h>

/* Neither side waits for ever, since either may hold a lock of libc's that the other needs. */
#define GATE_WAIT_NS (50 * 1000)
#define GATE_WAITS 10000

/* A fork must not copy the loader's lock, or our tables, while another thread is using them. */
static struct {
	uint32_t inside;
	uint32_t forking;
} gate MEMORY_LASTING;
static __thread unsigned gate_depth;
static bool tables_are_changing;
static const struct tscprof_hooks_ *region_hooks;

struct visit {
	struct relocated relocated;
	/* A look-up to wrap, if `name` is set. */
	const char *name;
	uintptr_t caller;
	uintptr_t address;
};

static void gate_enter(void)
{
	if (gate_depth++)
		return;
	for (int waits = 0;; waits++) {
		/* Pairs with loader_before_fork(): at least one of the two sees the other. */
		__atomic_add_fetch(&gate.inside, 1, __ATOMIC_SEQ_CST);
		if (!__atomic_load_n(&gate.forking, __ATOMIC_SEQ_CST) || waits == GATE_WAITS)
			return;
		__atomic_sub_fetch(&gate.inside, 1, __ATOMIC_SEQ_CST);
		sys_sleep_ns(GATE_WAIT_NS);
	}
}

static void gate_leave(void)
{
	if (!--gate_depth)
		__atomic_sub_fetch(&gate.inside, 1, __ATOMIC_SEQ_CST);
}

void loader_hold_forks(void)
{
	gate_enter();
}

void loader_allow_forks(void)
{
	gate_leave();
}

void loader_before_fork(void)
{
	__atomic_add_fetch(&gate.forking, 1, __ATOMIC_SEQ_CST);
	/* An attach may patch for seconds, but by then it has all the locks that it needs. */
	for (int waits = 0; waits < GATE_WAITS && __atomic_load_n(&gate.inside, __ATOMIC_SEQ_CST);
	     waits += !(run.is_attaching && lock_is_taken(LOCK_BINDING)))
		sys_sleep_ns(GATE_WAIT_NS);
}

void loader_after_fork(void)
{
	__atomic_sub_fetch(&gate.forking, 1, __ATOMIC_SEQ_CST);
}

void loader_after_fork_in_child(void)
{
	gate.inside = gate.forking = 0;
	lazy_after_fork_in_child();
}

bool loader_lock(void)
{
	gate_enter();
	lock_take(LOCK_BINDING);
	if (tables_are_changing || run_is_closed) {
		lock_release(LOCK_BINDING);
		gate_leave();
		return false;
	}
	tables_are_changing = true;
	return true;
}

void loader_unlock(void)
{
	tables_are_changing = false;
	lock_release(LOCK_BINDING);
	gate_leave();
}

static bool is_bindable(const struct object *object)
{
	return object->is_fresh && object->load_bias != system_loader_bias() &&
	       !object_holds_code(object, (uintptr_t)is_bindable);
}

/* The note holds the distance from itself to the object's pointer to the hooks. */
static bool replace_region_hooks(struct object *object, const void *old, const void *new)
{
	size_t bytes;
	const char *note = object_note(object, TSCPROF_NOTE_OWNER_, TSCPROF_NOTE_HOOKS_, &bytes);
	int32_t distance;

	if (!note || bytes != sizeof(distance))
		return true;
	memcpy(&distance, note, sizeof(distance));
	return object_replace_word(object, (uintptr_t)(note + distance), (uintptr_t)old,
				   (uintptr_t) new);
}

/* Only an object whose _init calls us is sure to be noticed before its code runs. */
static bool is_late(const struct object *object)
{
	const struct dynamic *dynamic = &object->dynamic;

	for (size_t i = dynamic->relative_count; !run.is_starting && i < dynamic->relocation_count;
	     i++) {
		const Elf64_Rela *relocation = &dynamic->relocations[i];

		if (ELF64_R_TYPE(relocation->r_info) == ARCH_RELOCATION_GLOB_DAT &&
		    strcmp(dynamic_name(dynamic, dynamic_symbol_of(dynamic, relocation)),
			   "__gmon_start__") == 0)
			return objects_find_code(
				       *(uintptr_t *)(object->load_bias + relocation->r_offset)) !=
			       objects_own();
	}
	return !run.is_starting;
}

static void bind_fresh_objects(void)
{
	/* A slot that leads to a patched function is left alone, so patches come first. */
	objects_for_each(object) {
		if (!is_bindable(object))
			continue;
		object->is_late = !run.is_attaching && is_late(object);
		plt_repair(object);
		patches_add(object);
	}
	objects_for_each(object) {
		if (!is_bindable(object))
			continue;
		census_add_definitions(object);
		if (!replace_region_hooks(object, NULL, region_hooks))
			run_count_loss(LOSS_SLOTS, 1);
		slots_bind_by_name(object);
	}
	objects_for_each(object) {
		if (!is_bindable(object))
			continue;
		if (pointers_any_moved())
			slots_bind_by_value(object);
		object_protect(object);
		census_add_nearest(object);
	}
	objects_for_each(object)
		object->is_fresh = object->is_new_to_run = false;
}

static uintptr_t wrap_found(const struct visit *visit)
{
	uintptr_t wrapped =
		pointers_wrap(objects_find_code(visit->caller), visit->name, visit->address, 0);

	return wrapped == visit->address ? pointers_replacement(wrapped, visit->name) : wrapped;
}

/* No object can be unloaded while this runs. */
static int visit_locked(struct dl_phdr_info *first, size_t bytes, void *context)
{
	struct visit *visit = context;

	(void)bytes;
	if (!loader_lock()) {
		run_count_loss(LOSS_OBJECTS, !visit->name && !run_is_closed);
		return 1;
	}
	if (inventory_update(first, visit->relocated))
		bind_fresh_objects();
	if (visit->name)
		visit->address = wrap_found(visit);
	loader_unlock();
	return 1;
}

static void visit_loader(void *visit)
{
	gate_enter();
	system_functions.iterate_objects(visit_locked, visit);
	gate_leave();
}

static void visit_in_detour(struct visit *visit)
{
	if (!critical_is_active())
		detour_run(visit_loader, visit);
}

static int note_address(struct dl_phdr_info *object, size_t bytes, void *address)
{
	(void)bytes;
	*(uintptr_t *)address = (uintptr_t)object->dlpi_phdr;
	return 0;
}

/*
 * Before glibc 2.35, nothing says whether an object has been relocated. But a look-up waits for any
 * dlopen that is under way, so those that were listed before it are ready.
 */
static uintptr_t await_loading(void)
{
	uintptr_t newest = 0;

	if (system_functions.find_object || !system_functions.describe_address)
		return 0;
	system_functions.iterate_objects(note_address, &newest);
	system_functions.describe_address((const void *)newest, &(Dl_info){ 0 }, NULL, NULL);
	return newest;
}

void loader_bind_at_start(const struct tscprof_hooks_ *hooks)
{
	region_hooks = hooks;
	run.is_starting = !run.is_attached;
	run.is_attaching = run.is_attached;
	/* In a running process, another thread's dlopen may get to the binding first. */
	__atomic_store_n(&run_is_closed, false, __ATOMIC_SEQ_CST);
	visit_loader(&(struct visit){
		.relocated = { .all = run.is_starting,
			       .through_address = run.is_starting ? 0 : await_loading() } });
	lock_take(LOCK_BINDING);
	run.is_starting = run.is_attaching = false;
	lock_release(LOCK_BINDING);
}

static int run_locked(struct dl_phdr_info *first, size_t bytes, void *work)
{
	(void)bytes;
	lock_take(LOCK_BINDING);
	if (inventory_update(first, (struct relocated){ 0 }) && !run_is_closed)
		bind_fresh_objects();

	bool is_done = ((bool (*)(void))work)();

	lock_release(LOCK_BINDING);
	return is_done ? 1 : -1;
}

bool loader_run_locked(bool (*work)(void))
{
	return system_functions.iterate_objects(run_locked, (void *)work) > 0;
}

static bool unbind_all(void)
{
	bool is_whole = true;

	objects_for_each(object) {
		is_whole &= lazy_restore(object) && unbind_slots(object) &&
			    replace_region_hooks(object, region_hooks, NULL);
		object_protect(object);
	}
	return is_whole;
}

bool loader_unbind(void)
{
	return lazy_drain() && loader_run_locked(unbind_all);
}

void loader_notice_object(uintptr_t address)
{
	visit_loader(&(struct visit){ .relocated.through_address = address });
}

void loader_object_initialises(uintptr_t address_within)
{
	const struct object *object = objects_find_code(address_within);

	/*
	 * Any other is inside dlopen, which has relocated all that it loads and keeps others out.
	 */
	if (!object || !object->is_permanent)
		visit_in_detour(&(struct visit){ .relocated.all = true });
}

void loader_object_is_open(uintptr_t address_within)
{
	visit_in_detour(&(struct visit){ .relocated.through_address = address_within });
}

uintptr_t loader_wrap_lookup(uintptr_t caller, const char *name, uintptr_t address)
{
	struct visit visit = {
		.relocated.through_address = address,
		.name = name,
		.caller = caller,
		.address = address,
	};

	visit_in_detour(&visit);
	return visit.address;
}
