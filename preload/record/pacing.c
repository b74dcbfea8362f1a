/*
 * Under `auto`, a thread times every call until the probes take too much of its CPU time. From then
 * on it has a budget. All its functions get about the same number of timed calls a second, so a
 * function that is called less often than that is still timed every time.
 */
#include "record/pacing.h"
#include "base/critical.h"
#include "base/memory.h"
#include "elf/waiting.h"
#include "record/calibrate.h"
#include "run/clock.h"
#include "run/run.h"
#include "shared/format/countdown.h"
#include "space/space.h"

/* A thread's first calls, about 8,000, are timed however dense they are. */
#define FIRST_FOLDS 4

/* Pacing begins when probes take one part in this many of the CPU time, and then aims for this. */
#define DENSE_SHARE 10
#define BUDGET_SHARE 25

/*
 * Both are this under `overlap`. A few cache misses make a call long beside its probes, and keeping
 * it from overlapping the next then costs far more than the probes do.
 */
#define OVERLAP_SHARE 100

/*
 * To tell whose probes those are, one event in this many is looked at. It is odd, as a call has
 * two.
 */
#define SURVEY_STRIDE 63

/* Idle time earns a little budget too, so that calls which come after sleeps are all timed. */
#define IDLE_DISCOUNT 64

#define FIRST_SPACINGS_PER_MS 32
#define MOST_SPACINGS_PER_MS 2048
#define LONGEST_SPACING_MS 8

/*
 * A function's first calls in a thread are timed, and its period stays a small part of its calls.
 */
#define EARLY_CALLS 16
#define CALLS_PER_PERIOD 8

/*
 * Its period is worked out again after this many draws, or the time that they were meant to take.
 */
#define WINDOW_DRAWS 4

/*
 * A stub has no clock, so it comes to C after a stride of calls even if none is drawn. That is how
 * we notice that a function has calmed down. Only the densest functions get the longer strides.
 */
#define AUTO_STRIDES_PER_PERIOD 2
#define SHORTEST_AUTO_STRIDE 64
#define LONGEST_AUTO_STRIDE 512
#define LONGEST_STRIDE (INT16_MAX / 2)

/* After a long call, a function is fully timed for this many times as long as the call took. */
#define TIMED_AFTER_WORK 16
#define TIMED_AFTER_SLEEP 1024

#define ADDRESS_BUCKETS (2 * TRACE_COUNTDOWNS)

/* One function in one thread. */
struct pace {
	uint64_t window_start; /* in busy time */
	uint64_t calls;	       /* up to the end of the current stride */
	uint64_t window_calls; /* `calls` at the start of the window */
	uint32_t period;       /* One call in this many is drawn; 0 before the first. */
	uint64_t stride_start; /* in ticks */
	uint64_t noted_skips;  /* the countdown's count at its last NOTE_SKIPS */
	uint64_t noted_ticks;
	uint32_t stride_calls; /* 0 if the stride is no fair measure of the time between calls */
	uint32_t
		usual_cost; /* That time in the stride before, if this one is a trial; or else 0. */
	uint8_t window_draws;
	bool was_cut;
	/* The calls of the current stride are timed, and a draw only adds a look. */
	bool times_all;
};

static uint32_t countdown_count = 1;

/* The loaded functions that may be skipped, in chains of countdown numbers, which 0 ends. */
static uint16_t by_address[ADDRESS_BUCKETS] MEMORY_LARGE;
static struct skipper {
	uint32_t wrapper;
	uint16_t next;
} skippers[TRACE_COUNTDOWNS] MEMORY_LARGE;

/* ---- Which functions may be skipped ---- */

static bool is_automatic(void)
{
	return run.header->sample_period == SAMPLE_AUTO;
}

static bool wants_overlap(void)
{
	return run.header->flags & RUN_OVERLAP;
}

static bool is_named_exactly(const struct definition *definition)
{
	const char *path = definition->definer ? definition->definer->path : NULL;

	for (const struct pattern *match = NULL;
	     (match = pattern_list_next_match(&run.patterns, match, definition->name, path));)
		if (!match->is_glob)
			return true;
	return false;
}

static bool is_meant_to_be_timed(const struct definition *definition)
{
	return definition->hook ||
	       (is_automatic() &&
		(definition->flags & DEFINITION_REGION || definition->value_source ||
		 definition->has_stacks || (!wants_overlap() && is_named_exactly(definition))));
}

/* This reads the function's code, so its object must be known to be loaded. */
static bool must_be_timed(const struct definition *definition)
{
	return is_meant_to_be_timed(definition) ||
	       (is_automatic() &&
		function_can_wait(definition->definer, definition->name, definition->address,
				  definition->patch_rules, &run.patterns));
}

/* Under LOCK_CATALOG, and only while its object cannot be unloaded. */
static enum definition_timing timing_of(struct definition *definition)
{
	if (definition->timing != TIMING_UNDECIDED)
		return definition->timing;
	if (must_be_timed(definition))
		return definition->timing = TIMING_ALWAYS;
	return definition->timing =
		       definition->patch_rules && definition->patch_rules->is_split(definition)
			       ? TIMING_PACED_BY_SITE
			       : TIMING_PACED;
}

static uint16_t *chain_of(uintptr_t address)
{
	return &by_address[word_hash(address) % ADDRESS_BUCKETS];
}

const struct wrapper *pacing_wrapper_at(uintptr_t address)
{
	const uint16_t *link = chain_of(address);

	/* Pairs with the stores in add_to_chain(). */
	for (uint16_t at; (at = __atomic_load_n(link, __ATOMIC_ACQUIRE)); link = &skippers[at].next)
		if (wrappers[skippers[at].wrapper].definition->address == address)
			return &wrappers[skippers[at].wrapper];
	return NULL;
}

static void add_to_chain(const struct definition *definition, uint16_t countdown)
{
	uint16_t *chain = chain_of(definition->address);

	if (definition->timing == TIMING_ALWAYS)
		return;
	__atomic_store_n(&skippers[countdown].next, *chain, __ATOMIC_RELEASE);
	__atomic_store_n(chain, countdown, __ATOMIC_RELEASE);
}

void pacing_withdraw(const struct definition *definition)
{
	if (!definition->countdown)
		return;
	lock_take(LOCK_CATALOG);

	uint16_t *link = chain_of(definition->address);

	while (*link && *link != definition->countdown)
		link = &skippers[*link].next;
	if (*link)
		__atomic_store_n(link, skippers[*link].next, __ATOMIC_RELEASE);
	lock_release(LOCK_CATALOG);
}

void pacing_restore(const struct definition *definition)
{
	if (!definition->countdown)
		return;
	lock_take(LOCK_CATALOG);
	add_to_chain(definition, definition->countdown);
	lock_release(LOCK_CATALOG);
}

static void give_countdown(void *context)
{
	struct wrapper *wrapper = context;
	struct definition *definition = wrapper->definition;

	lock_take(LOCK_CATALOG);
	if (!definition->countdown && countdown_count < TRACE_COUNTDOWNS) {
		timing_of(definition);
		skippers[countdown_count].wrapper = wrapper - wrappers;
		add_to_chain(definition, countdown_count);
		/*
		 * Pairs with the load in pacing_draw(): the timing is known before any call is
		 * skipped.
		 */
		__atomic_store_n(&definition->countdown, countdown_count++, __ATOMIC_RELEASE);
	}
	lock_release(LOCK_CATALOG);
}

/* ---- A thread's budget ---- */

static struct trace_countdown *countdown_at(uint32_t number)
{
	return (void *)((uintptr_t)&no_countdowns[number] + current_recorder->countdown_shift);
}

void pacing_switch_on(struct recorder *recorder)
{
	struct pacer *pacer = &recorder->pacer;
	struct trace_log *log = recorder->ring.log;

	if (!pacer->paces)
		pacer->paces = memory_map(TRACE_COUNTDOWNS * sizeof(struct pace));
	if (pacer->paces && !log->countdowns) {
		/* Paging the table in is enough for one stop. */
		log->countdowns = space_allocate(TRACE_COUNTDOWNS * sizeof(struct trace_countdown));
		pacer->is_due = log->countdowns;
		return;
	}
	pacer->is_due = false;
	if (!pacer->paces)
		return;
	stack_walk_prepare();
	arch_clear(pacer->paces, pacer->pace_count * sizeof(struct pace));
	pacer->pace_count = pacer->forgotten_count = 0;
	pacer->spacing_ticks = calibrate_ticks_per_ms() / FIRST_SPACINGS_PER_MS;
	pacer->last_step.ticks = pacer->last_visit_ticks = clock_now();
	pacer->last_step.cpu_ticks = spell_cpu_ticks();
	pacer->last_step.spent_ticks = pacer->spent_ticks;
	recorder->countdown_shift = (uintptr_t)space_at(log->countdowns) - (uintptr_t)no_countdowns;
}

void pacing_begin_thread(struct recorder *recorder)
{
	recorder->pacer.folds = 0;
	/* A thread that ends before its first stop is spared the table of countdowns. */
	recorder->pacer.is_due = run.header->sample_period > 1;
}

/*
 * For a function that is not running. We may not have learnt yet that its object was closed, or
 * have no time to read its code.
 */
static bool seems_skippable(struct definition *definition, uint64_t deadline_ticks)
{
	if (definition->timing == TIMING_UNDECIDED &&
	    ((definition->definer && !definition->definer->is_permanent) ||
	     clock_now() > deadline_ticks))
		return !is_meant_to_be_timed(definition);
	return timing_of(definition) != TIMING_ALWAYS;
}

/* Roughly how many of the segment's calls could have been skipped. */
static uint64_t count_skippable(const struct trace_segment *segment)
{
	const uint64_t deadline_ticks = slice_deadline(clock_now());
	uint64_t events = 0;

	lock_take(LOCK_CATALOG);
	for (unsigned slot = 0; slot < segment_slots(segment); slot += SURVEY_STRIDE) {
		uint64_t tag = segment->events[slot].tag;

		if (tag && event_kind(tag) != EVENT_NOTE &&
		    seems_skippable(site_wrapper(&sites[event_site(tag)])->definition,
				    deadline_ticks))
			events += SURVEY_STRIDE;
	}
	lock_release(LOCK_CATALOG);
	return events / 2;
}

void pacing_consider(struct recorder *recorder)
{
	const struct spell *spell = &recorder->spell;
	uint64_t busy_ticks =
		spell->cpu_ticks + spell->off_cpu_ticks / IDLE_DISCOUNT * spell->has_slept;
	uint64_t dense_calls = busy_ticks / (wants_overlap() ? OVERLAP_SHARE : DENSE_SHARE) /
			       (calibrate_probe_ticks() ?: 1);

	if (run.may_skip && !recorder->countdown_shift && ++recorder->pacer.folds >= FIRST_FOLDS &&
	    dense_calls < TRACE_SEGMENT_EVENTS / 2 &&
	    count_skippable(recorder->ring.segment) > dense_calls)
		recorder->pacer.is_due = true;
}

/*
 * The thread has been quiet, so what it calls next may be slow. Each function's next call is timed.
 */
static void cut_strides(struct recorder *recorder)
{
	for (uint32_t number = 1; number < recorder->pacer.pace_count; number++) {
		struct trace_countdown *countdown = countdown_at(number);
		int64_t left = countdown_left(countdown->word);

		if (left <= 0)
			continue;
		arch_add(&countdown->word, -left * COUNTDOWN_ALLOW_ONE);
		recorder->pacer.paces[number].calls -= left;
		recorder->pacer.paces[number].was_cut = true;
	}
}

/* About once a millisecond, brings the spacing nearer to what the budget allows. */
static void steer(struct pacer *pacer, uint64_t now)
{
	uint64_t ticks_per_ms = calibrate_ticks_per_ms();
	uint64_t wall_ticks = now - pacer->last_step.ticks;
	bool was_quiet = now - pacer->last_visit_ticks >= ticks_per_ms / 2;

	pacer->last_visit_ticks = now;
	if (!is_automatic() || (wall_ticks < ticks_per_ms && !was_quiet))
		return;

	uint64_t cpu_ticks = spell_cpu_ticks();
	uint64_t used_ticks = cpu_ticks - pacer->last_step.cpu_ticks;
	uint64_t idle_ticks = cpu_ticks && used_ticks < wall_ticks ? wall_ticks - used_ticks : 0;

	idle_ticks -= idle_ticks / IDLE_DISCOUNT;

	uint64_t budget_ticks =
		(wall_ticks - idle_ticks) / (wants_overlap() ? OVERLAP_SHARE : BUDGET_SHARE);
	uint64_t spent_ticks = pacer->spent_ticks - pacer->last_step.spent_ticks;
	uint64_t spacing = pacer->spacing_ticks;

	if (was_quiet && spent_ticks < budget_ticks)
		cut_strides(current_recorder);
	if (spent_ticks > budget_ticks && spacing < LONGEST_SPACING_MS * ticks_per_ms)
		spacing += spacing / 2 + 1;
	else if (spent_ticks < budget_ticks / 2)
		spacing /= 2 + wall_ticks / ticks_per_ms / 2;
	pacer->spacing_ticks = spacing + ticks_per_ms / MOST_SPACINGS_PER_MS *
						 (spacing < ticks_per_ms / MOST_SPACINGS_PER_MS);
	pacer->idle_ticks += idle_ticks;
	pacer->last_step.ticks = now;
	pacer->last_step.cpu_ticks = cpu_ticks;
	pacer->last_step.spent_ticks = pacer->spent_ticks;
}

void pacing_saw_long_call(struct fold *fold, uint32_t site, uint64_t ticks)
{
	const struct recorder *recorder = fold->context;
	const struct spell *spell = &recorder->spell;
	struct definition *definition = site_wrapper(&sites[site])->definition;
	bool was_work = spell->off_cpu_ticks < ticks / 2;

	/*
	 * What is neither work nor a sleep is a preemption, which says nothing about the function.
	 */
	if (!is_automatic() || (!was_work && !spell->has_slept))
		return;

	uint64_t until =
		clock_now() +
		ticks * (was_work || spell->was_preempted ? TIMED_AFTER_WORK : TIMED_AFTER_SLEEP);

	if (until > definition->timed_until_ticks)
		definition->timed_until_ticks = until;
}

/* ---- A function's draws ---- */

static uint32_t random_below(struct pacer *pacer, uint32_t limit)
{
	pacer->random = (pacer->random + 1) * WORD_HASH_MULTIPLIER;
	return (pacer->random >> 32) * limit >> 32;
}

static unsigned log2_of(uint64_t number)
{
	return 63 - __builtin_clzll(number | 1);
}

static uint32_t stride_of(uint32_t period)
{
	uint32_t stride = is_automatic() ? period / AUTO_STRIDES_PER_PERIOD : period;
	uint32_t longest = is_automatic() ? LONGEST_AUTO_STRIDE : LONGEST_STRIDE;

	if (stride < SHORTEST_AUTO_STRIDE)
		return period < SHORTEST_AUTO_STRIDE ? period : SHORTEST_AUTO_STRIDE;
	return stride < longest ? stride : longest;
}

static uint32_t next_period(const struct pacer *pacer, struct pace *pace, uint64_t now)
{
	uint64_t busy_now = now - pacer->idle_ticks;
	uint64_t busy_ticks = busy_now - pace->window_start;

	if (!is_automatic())
		return pace->calls < EARLY_CALLS ? 1 : run.header->sample_period;
	if (pace->window_draws < WINDOW_DRAWS && busy_ticks < WINDOW_DRAWS * pacer->spacing_ticks)
		return pace->period;

	uint64_t period =
		(pace->calls - pace->window_calls) * pacer->spacing_ticks / (busy_ticks + 1);
	unsigned rarity = log2_of(
		period < pace->calls / CALLS_PER_PERIOD ? period : pace->calls / CALLS_PER_PERIOD);

	pace->window_start = busy_now;
	pace->window_calls = pace->calls;
	pace->window_draws = 0;
	return 1U << (rarity < RARITY_MOST ? rarity : RARITY_MOST);
}

/*
 * A stub costs about a nanosecond by itself. But among cache misses that overlap it can cost ten
 * times that, as its instructions leave room for fewer misses in flight. To measure it in place, a
 * few strides are trials, whose calls are skipped by a longer way. The time that this adds is in
 * proportion to the instructions.
 */
#define STRIDES_PER_TRIAL 32
#define LEAST_TRIAL_CALLS 32

/* Calls that lie more probe costs apart than this would drown the difference. */
#define MOST_TRIAL_PROBE_COSTS 2

/*
 * Notes the result of a trial that has just ended. Returns whether the next stride is to be one.
 * Both strides must be quick: if that were asked of the first alone, chance would pass for cost.
 */
static bool turn_trial(struct pacer *pacer, struct pace *pace, uint32_t site, uint64_t now)
{
	uint64_t most_cost = MOST_TRIAL_PROBE_COSTS * STUB_COST_PER_TICK * calibrate_probe_ticks();
	uint64_t usual_cost = pace->usual_cost;
	uint64_t cost =
		pace->stride_calls && !pace->was_cut
			? (now - pace->stride_start) * STUB_COST_PER_TICK / pace->stride_calls
			: 0;

	cost = cost < most_cost ? cost : 0;
	pace->usual_cost = usual_cost || random_below(pacer, STRIDES_PER_TRIAL) ? 0 : cost;
	if (usual_cost && cost) {
		uint64_t added = cost > usual_cost ? cost - usual_cost : 0;

		recorder_append(event_note(
			NOTE_STUB_COST,
			added * SKIP_INSTRUCTIONS / TRIAL_INSTRUCTIONS << STUB_COST_SHIFT | site));
		recorder_settle();
	}
	return pace->usual_cost;
}

/* A countdown cannot say when its calls were made, so draws do, unless little has happened since.
 */
#define SKIPS_WORTH_A_NOTE 1024

static void note_skips(const struct trace_countdown *countdown, struct pace *pace, uint64_t now)
{
	uint64_t calls = countdown_skipped_calls(countdown->word) - pace->noted_skips;

	if (!calls ||
	    (calls < SKIPS_WORTH_A_NOTE && now - pace->noted_ticks < calibrate_ticks_per_ms()))
		return;
	pace->noted_skips += calls;
	pace->noted_ticks = now;
	recorder_append(event_note(NOTE_SKIPS, calls << EVENT_SITE_BITS | countdown->site));
	recorder_settle();
}

/* Strides have random lengths, so that no period of the program's can lock on to them. */
static struct draw end_stride(const struct definition *definition,
			      struct trace_countdown *countdown, struct pace *pace)
{
	struct pacer *pacer = &current_recorder->pacer;
	uint64_t now = clock_now();
	uint32_t period = pace->was_cut ? 1 : pace->period ?: 1;
	bool is_drawn = random_below(pacer, period) < stride_of(period);
	unsigned rarity = period == 1 ? 0 : log2_of(period - 1) + 1;
	bool timed_all = pace->times_all;

	/* The end of a stride is a mispredicted branch and a clock read, much like a probe. */
	pacer->spent_ticks += calibrate_probe_ticks();

	bool is_trial = turn_trial(pacer, pace, countdown->site, now);

	if (is_drawn)
		note_skips(countdown, pace, now);
	steer(pacer, now);
	pace->was_cut = false;
	pace->window_draws += is_drawn;
	pace->period = next_period(pacer, pace, now) ?: 1;
	pace->times_all =
		definition->timing == TIMING_ALWAYS || now < definition->timed_until_ticks;

	int64_t passes = random_below(pacer, 2 * stride_of(pace->period) - 1);

	pace->calls += passes + 1;
	pace->stride_start = now;
	pace->stride_calls =
		is_drawn || pace->times_all || passes < LEAST_TRIAL_CALLS ? 0 : passes + 1;
	if (is_trial && pace->stride_calls)
		countdown->watched_stack = 0;
	arch_add(&countdown->word,
		 ((pace->times_all ? -passes : passes) - countdown_left(countdown->word)) *
			 COUNTDOWN_ALLOW_ONE);
	if (is_drawn)
		return (struct draw){ PACING_LOOK, timed_all		  ? DRAW_STANDS_FOR_PLACE
						   : rarity < RARITY_MOST ? rarity
									  : RARITY_MOST };
	if (timed_all)
		return (struct draw){ .verdict = PACING_TIME };
	arch_add(&countdown->word, COUNTDOWN_COUNT_ONE);
	return (struct draw){ .verdict = PACING_SKIP };
}

struct trace_countdown *pacing_countdown(const struct definition *definition)
{
	return countdown_at(definition->countdown);
}

/* The count is raised first, so that whatever a kill leaves in the table is found. */
static void begin_countdown(struct wrapper *wrapper, struct trace_countdown *countdown)
{
	struct recorder *recorder = current_recorder;
	uint32_t count = wrapper->definition->countdown + 1;

	for (uint64_t old; (old = recorder->ring.log->countdown_count) < count;)
		__atomic_compare_exchange_n(&recorder->ring.log->countdown_count, &old, count,
					    false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
	if (recorder->pacer.pace_count < count)
		recorder->pacer.pace_count = count;
	countdown->site = wrapper->definition->first_site;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

struct draw pacing_draw(struct wrapper *wrapper, uintptr_t stack_pointer)
{
	struct definition *definition = wrapper->definition;
	uint32_t number = __atomic_load_n(&definition->countdown, __ATOMIC_ACQUIRE);

	if (!number) {
		if (definition->early_calls < EARLY_CALLS)
			definition->early_calls++;
		else if (definition->first_site && countdown_count < TRACE_COUNTDOWNS)
			detour_run(give_countdown, wrapper);
		steer(&current_recorder->pacer, clock_now());
		return (struct draw){ .verdict = PACING_LOOK };
	}

	struct trace_countdown *countdown = pacing_countdown(definition);
	int left = countdown_left(countdown->word);

	if (!countdown->site)
		begin_countdown(wrapper, countdown);
	if (wrapper->countdown == no_countdowns && !pacing_goes_by_site(wrapper))
		wrapper->countdown = &no_countdowns[number];
	if (pacing_watch_of(stack_pointer) >= countdown->watched_stack)
		countdown->watched_stack = pacing_watch_of(stack_pointer) + 1;
	if (!left)
		return end_stride(definition, countdown, &current_recorder->pacer.paces[number]);
	arch_add(&countdown->word, left > 0 ? -1 : COUNTDOWN_ALLOW_ONE);
	return (struct draw){ .verdict = left > 0 ? PACING_SKIP : PACING_TIME };
}
