/*
 * One call's stack mostly has the outer frames of the last one's. So a thread remembers its last
 * stack, with the words of memory that the walk depended on. A new walk stops at the first
 * remembered frame beyond which all those words are unchanged. Unlike the steps of a walk, those
 * loads do not wait for one another.
 */
#include "stacks/capture.h"
#include "base/critical.h"
#include "base/memory.h"
#include "elf/objects.h"
#include "run/catalog.h"
#include "stacks/table.h"

/* Most stacks fit in the first. Beyond the second, the outer frames are cut. */
#define FIRST_FRAMES 48
#define MOST_FRAMES TRACE_MAX_STACK_FRAMES
#define CHECKS_PER_FRAME 3

/* When room for stacks is short, only so many inner frames are kept. */
#define FEW_FRAMES 4

/* Signal handlers may disturb this many walks, before the next one holds them back. */
#define OPEN_ATTEMPTS 2

struct frame {
	uintptr_t return_address;
	uintptr_t stack_pointer;
	uintptr_t frame_pointer;
	struct object *object;
	uint64_t hash;	      /* of the stack from the root to here */
	uint32_t number;      /* of that stack; 0 if it is not known */
	uint16_t check_count; /* All that lies further out depends on this many checks. */
	uint8_t flags;	      /* enum trace_stack_flags */
	bool needs_frame_pointer : 1;
	bool is_hidden : 1;
	bool hides_callee : 1;
};

/* A frame as the walk finds it, before its callers are known. */
struct new_frame {
	struct frame frame;
	struct stack_reads reads;
};

struct check {
	const uintptr_t *at;
	uintptr_t word;
};

struct stack_memory {
	uint32_t capacity;
	uint32_t count; /* of the remembered frames, with the root */
	uint64_t epoch;
	struct frame *frames;	      /* the root, and then outermost first */
	struct new_frame *new_frames; /* innermost first */
	struct check *checks;
};

static size_t memory_bytes(uint32_t capacity)
{
	return sizeof(struct stack_memory) +
	       (capacity + 1) * (sizeof(struct frame) + sizeof(struct new_frame) +
				 CHECKS_PER_FRAME * sizeof(struct check));
}

/* The old one stays mapped, since a walk that a signal handler holds up may come back to it. */
static bool enlarge_memory(struct stack_taker *taker)
{
	uint32_t capacity = taker->memory ? MOST_FRAMES : FIRST_FRAMES;
	struct stack_memory *memory = memory_map(memory_bytes(capacity));

	if (!memory)
		return false;
	memory->capacity = capacity;
	memory->frames = (struct frame *)(memory + 1);
	memory->new_frames = (struct new_frame *)(memory->frames + capacity + 1);
	memory->checks = (struct check *)(memory->new_frames + capacity + 1);
	__atomic_store_n(&taker->memory, memory, __ATOMIC_RELEASE);
	return true;
}

/* ---- Walking ---- */

struct walk {
	const struct stack_host *host;
	struct stack_memory *memory;
	struct stack_bounds *bounds;
	struct stack_cursor cursor;
	uint32_t kept; /* remembered frames that may still be right, and in the end that are */
	uint32_t new_count;
	uint8_t root_flags; /* if none are */
	bool is_too_deep;
};

/* Returns how many checks, from the outermost, are not known to pass. */
static inline uint32_t failing_checks(const struct check *checks, uint32_t count)
{
	while (count && *checks[count - 1].at == checks[count - 1].word)
		count--;
	return count;
}

static inline bool has_reached_remembered(struct walk *walk)
{
	const struct stack_cursor *cursor = &walk->cursor;
	const struct frame *frames = walk->memory->frames;

	while (walk->kept > 1 && frames[walk->kept - 1].stack_pointer < cursor->stack_pointer)
		walk->kept--;
	if (walk->kept <= 1)
		return false;

	const struct frame *old = &frames[walk->kept - 1];

	if (old->stack_pointer != cursor->stack_pointer ||
	    old->return_address != cursor->return_address || cursor->signal_context ||
	    (old->needs_frame_pointer && old->frame_pointer != cursor->frame_pointer))
		return false;

	uint32_t failing = failing_checks(walk->memory->checks, old->check_count);

	while (failing && walk->kept > 1 && frames[walk->kept - 1].check_count >= failing)
		walk->kept--;
	return !failing;
}

static void describe_frame(struct frame *frame, const struct stack_cursor *cursor,
			   const struct call_place *place)
{
	static const struct object *own;

	if (!own)
		own = objects_own();
	*frame = (struct frame){
		.return_address = cursor->return_address,
		.stack_pointer = cursor->stack_pointer,
		.frame_pointer = cursor->frame_pointer,
		.object = place->object,
		.flags = place->kind == PLACE_SIGNAL ? STACK_SIGNAL : 0,
		.needs_frame_pointer =
			place->kind != PLACE_FROM_STACK_POINTER && place->kind != PLACE_OUTERMOST,
		.is_hidden = place->object && place->object == own,
		/* It borrows a frame of another object, which the program never made. */
		.hides_callee = place->function == (uintptr_t)arch_call_from,
	};
}

static void walk_up(struct walk *walk)
{
	struct stack_cursor *cursor = &walk->cursor;

	walk->root_flags = STACK_ROOT | STACK_CUT;
	stack_walk_begin(walk->bounds, cursor);
	for (;;) {
		if (!cursor->signal_context)
			cursor->return_address = walk->host->true_caller(cursor->return_address);
		if (has_reached_remembered(walk))
			return;
		if ((walk->is_too_deep = walk->new_count == walk->memory->capacity))
			break;

		struct call_place place = stack_walk_place(cursor->return_address);
		struct new_frame *found = &walk->memory->new_frames[walk->new_count];
		bool is_interrupted = cursor->signal_context;

		if (place.kind == PLACE_NO_CODE ||
		    stack_bounds_hold(walk->bounds, cursor->return_address))
			break;
		walk->new_count++;
		describe_frame(&found->frame, cursor, &place);
		if (!stack_walk_step(cursor, &place, walk->bounds, &found->reads)) {
			found->reads =
				(struct stack_reads){ .has_others = place.kind != PLACE_OUTERMOST };
			if (place.kind == PLACE_OUTERMOST)
				walk->root_flags = STACK_ROOT;
			break;
		}
		found->reads.has_others |= is_interrupted;
	}
	walk->kept = 0;
}

/* ---- Remembering ---- */

/* A step that cannot be checked has to be taken again each time. */
static inline void add_check(const struct walk *walk, struct frame *frame, uintptr_t address)
{
	static const uintptr_t zero;

	walk->memory->checks[frame->check_count++] =
		stack_bounds_hold(walk->bounds, address)
			? (struct check){ (const uintptr_t *)address, *(const uintptr_t *)address }
			: (struct check){ &zero, 1 };
}

/* The checks run from the last, so that a word is read only once all that led to it is right. */
static inline void add_checks(const struct walk *walk, struct frame *frame,
			      const struct stack_reads *reads, const struct frame *caller)
{
	if (reads->has_others) {
		add_check(walk, frame, 0);
		return;
	}
	/* Most code keeps other things in that register, which change all the time. */
	if (caller->needs_frame_pointer && reads->frame_pointer)
		add_check(walk, frame, reads->frame_pointer);
	else if (caller->needs_frame_pointer)
		frame->needs_frame_pointer = true;
	if (reads->return_address)
		add_check(walk, frame, reads->return_address);
	if (reads->frame_address)
		add_check(walk, frame, reads->frame_address);
}

static inline struct stack_link link_of(const struct frame *frame)
{
	return (struct stack_link){ frame->object, frame->return_address, frame->flags };
}

static struct frame root_frame(uint8_t flags)
{
	struct frame root = { .flags = flags };

	root.hash = stack_hash(0, link_of(&root));
	return root;
}

/* Returns the number of frames, with the root. */
static uint32_t remember(const struct walk *walk)
{
	struct stack_memory *memory = walk->memory;
	uint32_t count = walk->kept ?: 1;

	if (!walk->kept)
		memory->frames[0] = root_frame(walk->root_flags);

	struct frame caller = memory->frames[count - 1];

	for (uint32_t i = walk->new_count; i--;) {
		const struct new_frame *found = &memory->new_frames[i];
		struct frame frame = found->frame;

		frame.is_hidden |= caller.hides_callee;
		frame.hash =
			frame.is_hidden ? caller.hash : stack_hash(caller.hash, link_of(&frame));
		frame.check_count = caller.check_count;
		add_checks(walk, &frame, &found->reads, &caller);
		memory->frames[count++] = caller = frame;
	}
	return count;
}

/* ---- Numbering ---- */

/* Numbers the stack that ends with `last`, and those of its callers. */
static uint32_t add_frames(struct frame *root, struct frame *last)
{
	struct frame *known = last;

	while (!known->number && !(known->number = stack_table_recall(known->hash)) && known > root)
		known--;
	if (!known->number)
		root->number = stack_table_add(root->hash, 0, link_of(root));
	for (; known < last && known->number; known++)
		known[1].number = known[1].is_hidden ? known->number
						     : stack_table_add(known[1].hash, known->number,
								       link_of(known + 1));
	return known->number;
}

/* Cuts off all but so many frames before `last`, and returns the new root. */
static struct frame *shorten(struct frame *root, struct frame *last, uint32_t frames)
{
	if (last - root <= frames)
		return root;
	root = last - frames;
	*root = root_frame(STACK_ROOT | STACK_CUT);
	for (struct frame *frame = root + 1; frame <= last; frame++) {
		frame->number = 0;
		frame->hash = frame->is_hidden ? frame[-1].hash
					       : stack_hash(frame[-1].hash, link_of(frame));
	}
	return root;
}

struct numbering {
	const struct stack_taker *taker;
	uint64_t turn;
	struct frame *root;
	struct frame *last;
	enum stack_claim claim;
	uint32_t number;
	bool has_shortened;
};

static void number_in_detour(void *context)
{
	struct numbering *job = context;

	if (job->taker->turn != job->turn)
		return;
	lock_take(LOCK_CATALOG);
	if (!(job->number = stack_table_recall(job->last->hash))) {
		if ((job->has_shortened = !catalog_has_room_for_stacks(job->claim)))
			job->root = shorten(
				job->root, job->last,
				catalog_has_room_for_stacks(CLAIM_SHORT_STACK) ? FEW_FRAMES : 0);
		job->number = add_frames(job->root, job->last);
	}
	lock_release(LOCK_CATALOG);
}

/* ---- One attempt, and signal handlers ---- */

struct attempt {
	struct stack_taker *taker;
	const struct probe_frame *frame;
	enum stack_claim claim;
	uint32_t number;
	bool is_final;
};

/*
 * A handler's walk uses the same memory, and takes the next turn, which spoils the walk that it has
 * interrupted. It remembers nothing, since that one will go on writing. A walk that was left by a
 * longjmp is recognised when a later one begins no deeper.
 */
static void attempt_walk(void *context)
{
	struct attempt *attempt = context;
	struct stack_taker *taker = attempt->taker;
	struct walk walk = { .host = taker->host,
			     .bounds = &taker->bounds,
			     .cursor = stack_cursor_of_probe(attempt->frame) };
	const uintptr_t stack_pointer = walk.cursor.stack_pointer;
	const bool is_nested = taker->walker && (stack_pointer < taker->walker ||
						 !stack_bounds_hold(walk.bounds, stack_pointer));
	const uint64_t epoch = __atomic_load_n(&stack_walk_epoch, __ATOMIC_RELAXED);

	if (!is_nested)
		taker->walker = stack_pointer;

	const uint64_t turn = __atomic_load_n(&taker->turn, __ATOMIC_RELAXED) + 1;

	__atomic_store_n(&taker->turn, turn, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);

	struct stack_memory *memory = walk.memory = taker->memory;

	walk.kept = memory->epoch == epoch && !is_nested ? memory->count : 0;
	memory->count = 0;
	walk_up(&walk);
	if (walk.kept + walk.new_count > memory->capacity + 1) {
		walk.is_too_deep = true;
	} else if (!walk.is_too_deep || memory->capacity == MOST_FRAMES || !enlarge_memory(taker)) {
		uint32_t count = remember(&walk);
		struct frame *last = &memory->frames[count - 1 - (count > 1)];
		struct numbering job = {
			taker, turn, memory->frames, last, attempt->claim, 0, false
		};

		if (!(job.number = last->number ?: stack_table_find(last->hash)))
			taker->host->run_detour(number_in_detour, &job);
		last->number = attempt->number = job.number;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		attempt->is_final = taker->turn == turn;
		memory->epoch = epoch;
		if (attempt->is_final && !is_nested && !job.has_shortened &&
		    !(memory->frames[0].flags & STACK_CUT))
			memory->count = count;
	}
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	/* A handler that came since the last test has written over the frames. */
	if (!is_nested) {
		taker->walker = 0;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		if (taker->turn != turn)
			memory->count = 0;
	}
}

static void attempt_until_final(void *context)
{
	struct attempt *attempt = context;

	for (int attempts = 0; attempts <= OPEN_ATTEMPTS && !attempt->is_final; attempts++)
		attempt_walk(attempt);
}

uint32_t stack_capture(struct stack_taker *taker, const struct probe_frame *frame,
		       enum stack_claim claim)
{
	struct attempt attempt = { .taker = taker, .frame = frame, .claim = claim };

	if (critical_is_active() || (!taker->memory && !enlarge_memory(taker)))
		return 0;
	attempt_until_final(&attempt);
	if (!attempt.is_final)
		critical_run(attempt_until_final, &attempt);
	return attempt.is_final ? attempt.number : 0;
}

void stack_capture_begin_thread(struct stack_taker *taker, const struct stack_host *host,
				uintptr_t own_stack_top)
{
	taker->host = host;
	taker->bounds = stack_bounds_from_top(own_stack_top);
	taker->walker = 0;
	if (taker->memory)
		taker->memory->count = 0;
}
