#include "record/foreign.h"
#include "base/critical.h"
#include "base/sys.h"
#include "base/untrusted.h"
#include "elf/system.h"
#include "run/run.h"

#define REMEMBERED_POINTERS 128

/* Any value will do that other data is unlikely to hold. */
#define NATIVE_MARK 0x7473637072b10c6bULL

uint32_t foreign_expected;

/* glibc copies this into the storage of each thread that it starts. */
static __thread uint64_t mark = NATIVE_MARK;

/* From a thread pointer. */
static uintptr_t mark_offset;
static uintptr_t recorder_offset;

static unsigned long capabilities;

/* Judging a thread pointer takes system calls, so the verdicts are kept, by its hash. */
static struct {
	uintptr_t native;
	uintptr_t foreign;
} verdicts[REMEMBERED_POINTERS];

void foreign_init(void)
{
	mark_offset = (uintptr_t)&mark - arch_thread_pointer();
	recorder_offset = (uintptr_t)&current_recorder - arch_thread_pointer();
	capabilities = system_functions.auxiliary_value(AT_HWCAP2);
}

static bool holds(uintptr_t address, uint64_t word)
{
	return untrusted_is_readable(address, sizeof(word)) && *(const uint64_t *)address == word;
}

static bool is_native(uintptr_t pointer)
{
	if (pointer % WORD_BYTES || !holds(pointer + mark_offset, NATIVE_MARK) ||
	    (ARCH_THREAD_BLOCK_POINTS_TO_ITSELF && !holds(pointer, pointer)))
		return false;

	const struct recorder *recorder = *(struct recorder **)(pointer + recorder_offset);

	/* A copy of another thread's storage has the mark too, and that thread's ring. */
	return !recorder->is_in_use || recorder->thread_pointer == pointer;
}

bool foreign_look_at_caller(void)
{
	uintptr_t pointer = arch_thread_register(capabilities, sys_call);
	typeof(*verdicts) *known = &verdicts[word_hash(pointer) % REMEMBERED_POINTERS];

	if (!pointer || __atomic_load_n(&known->foreign, __ATOMIC_RELAXED) == pointer)
		return true;
	if (__atomic_load_n(&known->native, __ATOMIC_RELAXED) == pointer)
		return false;

	bool is_foreign = !is_native(pointer);

	__atomic_store_n(is_foreign ? &known->foreign : &known->native, pointer, __ATOMIC_RELAXED);
	return is_foreign;
}

static void set_wary(bool is_wary)
{
	run_set_wary(is_wary);
	arch_set_wary(is_wary);
}

/* The lock keeps one thread's change from undoing another's. */
static void change_expected(void *change)
{
	lock_take(LOCK_PROCESS);
	set_wary(__atomic_add_fetch(&foreign_expected, *(const int *)change, __ATOMIC_SEQ_CST));
	lock_release(LOCK_PROCESS);
}

void foreign_expect(void)
{
	if (foreign_is_caller() || critical_is_active()) {
		__atomic_add_fetch(&foreign_expected, 1, __ATOMIC_SEQ_CST);
		set_wary(true);
	} else {
		critical_run(change_expected, &(int){ 1 });
	}
	/* The new block may lie where a native one once did. */
	for (int i = 0; i < REMEMBERED_POINTERS; i++)
		__atomic_store_n(&verdicts[i].native, 0, __ATOMIC_RELAXED);
}

void foreign_stop_expecting(void)
{
	if (!critical_is_active())
		critical_run(change_expected, &(int){ -1 });
}

void foreign_count_call(const struct definition *definition)
{
	if (!definition_try_count(definition, CAUSE_RING_IN_USE))
		run_count_loss(LOSS_FOREIGN_CALLS, 1);
}
