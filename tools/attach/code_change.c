#include "attach/code_change.h"
#include "attach/standstill.h"
#include "base/map.h"
#include "shared/text/text.h"
#include <errno.h>
#include <string.h>
#include <sys/ucontext.h>

#define MAX_EDITS (1 << 20)
/* So many are made in one stop, of about a millisecond, and then the threads run for a while. */
#define BATCH_EDITS 256
#define REST_US 500

/* How far above a stack pointer a signal's frame is looked for, and on how many stacks. */
#define SEARCHED_BYTES (256 << 10)
#define SEARCHED_STACKS 2
#define USER_CODE_SEGMENT 0x33

struct surgery {
	const struct image *image;
	enum code_change change;
	struct standstill standstill;
	struct attach_edit edits[BATCH_EDITS]; /* one that is not to be made has no bytes */
	size_t edit_count;
	struct map detours; /* where a thread at some address is to go on instead */
	uint64_t *stack;
};

static void surgery_deinit(struct surgery *surgery)
{
	standstill_end(&surgery->standstill);
	map_deinit(&surgery->detours);
	free(surgery->stack);
}

/* ---- Choosing the edits ---- */

static const uint8_t *bytes_before(const struct surgery *surgery, const struct attach_edit *edit)
{
	return surgery->change == CODE_PATCH ? edit->original : edit->code;
}

static const uint8_t *bytes_after(const struct surgery *surgery, const struct attach_edit *edit)
{
	return surgery->change == CODE_PATCH ? edit->code : edit->original;
}

static bool is_still_loaded(const struct target *target, const struct attach_edit *edit)
{
	char start[ATTACH_WITNESS_BYTES];

	return target_read(target, edit->witness, start, sizeof(start)) &&
	       text_hash(TEXT_HASH_SEED, start, sizeof(start)) == edit->witness_hash;
}

static void add_detours(struct surgery *surgery, const struct attach_edit *edit)
{
	if (surgery->change == CODE_RESTORE && !edit->moved_bytes)
		map_set(&surgery->detours, edit->address, edit->body);
	for (size_t i = 1; surgery->change == CODE_PATCH && i < edit->moved_bytes; i++)
		map_set(&surgery->detours, edit->address + i, edit->body + edit->places[i]);
}

/* A library may have been unloaded since the list was made, and another put in its place. */
static void choose_edits(struct surgery *surgery)
{
	const struct target *target = surgery->image->target;
	bool is_loaded = false;

	for (size_t i = 0; i < surgery->edit_count; i++) {
		struct attach_edit *edit = &surgery->edits[i];
		uint8_t found[ATTACH_EDIT_BYTES];

		if (!i || edit->witness != edit[-1].witness)
			is_loaded = is_still_loaded(target, edit);
		if (!is_loaded || edit->bytes > sizeof(found) ||
		    edit->moved_bytes > sizeof(edit->places) ||
		    edit->address - edit->witness > UINT32_MAX ||
		    !target_read(target, edit->address, found, edit->bytes) ||
		    memcmp(found, bytes_before(surgery, edit), edit->bytes) != 0)
			edit->bytes = 0;
		if (edit->bytes)
			add_detours(surgery, edit);
	}
}

/* ---- Moving threads out of the way ---- */

static uint64_t detour_of(const struct surgery *surgery, uint64_t address)
{
	return address ? map_get(&surgery->detours, address) : 0;
}

/*
 * A signal handler returns to the address in its frame. The frames are told by their contents,
 * since no walk gets through every stack. Changing one that is dead does no harm.
 */
static void move_interrupted(struct surgery *surgery, uint64_t stack_pointer, uint64_t top)
{
	const struct target *target = surgery->image->target;
	const uint64_t *words = surgery->stack;

	for (int stacks = 0; stack_pointer && stacks < SEARCHED_STACKS; stacks++) {
		uint64_t start = stack_pointer & -sizeof(*words);
		size_t wanted = top - start < SEARCHED_BYTES ? top - start : SEARCHED_BYTES;
		ssize_t bytes = pread(target->memory, surgery->stack, wanted, (off_t)start);

		stack_pointer = 0;
		for (ssize_t i = REG_CSGSFS; i < bytes / (ssize_t)sizeof(*words); i++) {
			const uint64_t *saved = words + i - REG_CSGSFS;

			if ((uint16_t)saved[REG_CSGSFS] != USER_CODE_SEGMENT ||
			    (uint32_t)(saved[REG_CSGSFS] >> 16))
				continue;

			uint64_t detour = detour_of(surgery, saved[REG_RIP]);

			if (detour)
				target_write(target,
					     start + (saved + REG_RIP - words) * sizeof(*words),
					     &detour, sizeof(detour));
			/* The handler runs on an alternate stack, and more may be on the usual one.
			 */
			if (!stack_pointer && saved[REG_RSP] - start > (uint64_t)bytes)
				stack_pointer = saved[REG_RSP];
		}
	}
}

static void move_thread(struct surgery *surgery, struct held_thread *thread)
{
	uint64_t detour = detour_of(surgery, thread->registers.rip);

	if (detour) {
		thread->registers.rip = detour;
		thread_store_registers(thread);
	}
	/* glibc puts a new thread's own data at the top of its stack. */
	move_interrupted(surgery, thread->registers.rsp, thread->registers.fs_base);
}

/* A jump in the padding comes before the one that leads to it, and goes after it. */
static struct error *write_edits(const struct surgery *surgery)
{
	for (size_t i = 0; i < surgery->edit_count; i++) {
		const struct attach_edit *edit =
			&surgery->edits[surgery->change == CODE_PATCH
						? i
						: surgery->edit_count - 1 - i];

		if (edit->bytes && !target_write(surgery->image->target, edit->address,
						 bytes_after(surgery, edit), edit->bytes))
			return error_from_errno(errno, "its code cannot be changed");
	}
	return NULL;
}

static struct error *change_batch(const struct image *image, enum code_change change,
				  uint64_t edits, size_t count)
{
	CLEANUP(surgery_deinit)
	struct surgery surgery = { .image = image,
				   .change = change,
				   .edit_count = count,
				   .stack = memory_resize(NULL, SEARCHED_BYTES, 1) };
	struct error *error = standstill_begin(&surgery.standstill, image);

	if (error)
		return error;
	if (!target_read(image->target, edits, surgery.edits, count * sizeof(*surgery.edits)))
		return error_create("its list of patches cannot be read");
	choose_edits(&surgery);
	ARRAY_EACH(thread, &surgery.standstill.threads)
		if (thread->state == THREAD_HELD && surgery.detours.table.count)
			move_thread(&surgery, thread);
	return write_edits(&surgery);
}

struct error *code_change(const struct image *image, enum code_change change)
{
	struct attachment attachment;

	if (!image_attachment(image, &attachment) || attachment.edit_count > MAX_EDITS)
		return error_create("its list of patches cannot be read");

	struct error *error = NULL;

	/* Batches overlap by one edit, so that a function's two edits are together in one of them.
	 */
	for (size_t done = 0; done < attachment.edit_count && !error; done += BATCH_EDITS - 1) {
		size_t left = attachment.edit_count - done;
		size_t count = left < BATCH_EDITS ? left : BATCH_EDITS;
		size_t first = change == CODE_PATCH ? done : left - count;

		if (done)
			usleep(REST_US);
		error = change_batch(image, change, (uintptr_t)(attachment.edits + first), count);
	}
	return error;
}
