/*
 * The trace file, defined here and nowhere else. docs/trace-format.md explains it.
 *
 * All processes of a run map one file and write it in place, so it is valid at every instant.
 * Integers are little-endian. An "offset" counts bytes from the start of the file, is a multiple
 * of 8, and is 0 for "none". Whatever an offset or a count names is complete before it is named.
 *
 *	header -> processes -> catalog: objects, definitions, sites, findings
 *	       -> threads   -> results: paths, cells, slow calls, loose events
 *	       -> logs      -> ring: segments of raw events
 *	                    -> frames, parked frames, undo journal: the fold in progress
 */
#ifndef TSCPROF_SHARED_FORMAT_TRACE_FORMAT_H
#define TSCPROF_SHARED_FORMAT_TRACE_FORMAT_H

/* Records are made of words, and on both CPUs an address is one. */
#define WORD_BYTES 8

/* ---- Events. This part is also read by the assembler. ---- */

/* A tag holds, from the top: stack pointer / 8 (44 bits), site (18 bits), kind (2 bits). */
#define EVENT_KIND_BITS 2
#define EVENT_SITE_BITS 18
#define EVENT_STACK_SHIFT (EVENT_KIND_BITS + EVENT_SITE_BITS)
#define EVENT_STACK_DROPPED_BITS 3
#define EVENT_BYTES 16

#define EVENT_ENTER 0
#define EVENT_EXIT 1
#define EVENT_TAIL 2 /* Entered by a jump from a wrapped call, whose exit ends both. */
#define EVENT_NOTE 3

/* In place of ticks: the probe was interrupted before its stamp, or read no clock. */
#define EVENT_UNSTAMPED 0
#define EVENT_SKIPPED 1

/* Site 0 is never used, so no event has the tag 0, which marks a free slot. */
#define TRACE_MAX_SITES (1 << EVENT_SITE_BITS)

#ifndef __ASSEMBLER__

#include <stdint.h>

#define TRACE_ASSERT_SIZE(name, bytes) _Static_assert(sizeof(struct name) == (bytes), #name)

struct trace_event {
	uint64_t tag;
	uint64_t ticks;
};
TRACE_ASSERT_SIZE(trace_event, EVENT_BYTES);

/* A note keeps its type in the site field and a 64-bit value in the rest: see event.h. */
enum trace_note {
	NOTE_VOID,     /* Fills a slot that must not be used. */
	NOTE_THREAD,   /* Later events belong to the thread with this reference. */
	NOTE_OVERHEAD, /* The profiler itself just spent this many ticks. */
	NOTE_UNWOUND,  /* Calls entered at or below this stack pointer will not return. */
	NOTE_VALUE,    /* The argument of the next entry, or the result of the next exit. */
	/* These three say what the probe knows of the next entry's callers: see fold.c. */
	NOTE_LOOK, /* The probe looked up the stack at these ticks. */
	/* A tag: the outermost place that it looked at, and enum trace_draw as a site. */
	NOTE_DRAW,
	NOTE_GLIMPSE, /* The tag of a skipped call that it saw, with GLIMPSE_IS_NEW as its kind. */
	NOTE_STUB_COST, /* A site, and above STUB_COST_SHIFT what a trial found its stub to cost. */
	NOTE_SKIPS, /* A site, and above it the calls that were skipped since its last such note. */
	/* The number of the next event's stack, and above that the ticks that it took to find. */
	NOTE_STACK,
	NOTE_TUPLE_WORD = 14,
	NOTE_TUPLE, /* Like NOTE_VALUE, for the tuple made of this segment's last so many words. */
	NOTE_COUNTER = 16, /* Plus i: reading i of the next entry or exit. */
};

#define STACK_NOTE_TICKS_SHIFT 22

#define STUB_COST_SHIFT EVENT_SITE_BITS
#define STUB_COST_PER_TICK 4

/*
 * A call is skipped if it is counted but not timed. A timed call's rarity says that about one call
 * in 2^rarity was drawn for timing then, and the others skipped.
 */
#define RARITY_BITS 4
#define RARITY_MOST 14
#define RARITY_GLIMPSED 15 /* A skipped call, timed from its first glimpse to its last. */

enum trace_draw {
	DRAW_RARITY_MASK = (1 << RARITY_BITS) - 1,
	DRAW_STANDS_FOR_PLACE = 1 << RARITY_BITS, /* Later entries here have the same callers. */
};

#define GLIMPSE_IS_NEW 1

/* ---- The header ---- */

#define TRACE_MAGIC "TSCPROF\n"
#define TRACE_MAGIC_BYTES 8
#define TRACE_VERSION 3
#define TRACE_KNOWN_FEATURES 0

/* Fields named _q16 are fixed-point numbers with this many fraction bits. */
#define TRACE_FRACTION_BITS 16
#define Q16(number) ((uint64_t)(number) << TRACE_FRACTION_BITS)

enum trace_clock {
	TRACE_CLOCK_COUNTER,	  /* TSC or cntvct_el0 */
	TRACE_CLOCK_MONOTONIC,	  /* a tick is a nanosecond */
	TRACE_CLOCK_GETTIMEOFDAY, /* a tick is a microsecond */
	TRACE_CLOCK_COUNT
};

enum trace_fence {
	TRACE_FENCE_FULL,
	TRACE_FENCE_NONE,
	TRACE_FENCE_CPUID,
	TRACE_FENCE_COUNT
};

enum trace_run_flags {
	RUN_KEEP_ALL = 1 << 0,
	RUN_DEFAULT_SELECTION = 1 << 1, /* No pattern selects: the executable's calls are timed. */
	RUN_INVARIANT_COUNTER = 1 << 2, /* The CPU says that its counter keeps one rate. */
	RUN_CLOCK_FALLBACK = 1 << 3,	/* `auto` did not trust the counter. */
	/*
	 * Nothing could be preloaded into such a program. The launcher wrote the trace, of samples.
	 */
	RUN_STATIC = 1 << 4,
	RUN_MUSL = 1 << 5,
	RUN_NATIVE = 1 << 13, /* Or nothing was meant to be. */
	RUN_ONLY_SAMPLED = RUN_STATIC | RUN_MUSL | RUN_NATIVE,
	RUN_ATTACHED = 1 << 6, /* Its processes were running already. */
	RUN_EARLIER_POINTERS =
		1 << 7, /* They may have had pointers from dlsym, which bypass slots. */
	RUN_LOST_SHADOW_STACK = 1 << 8, /* It asked glibc for one, and has none. */
	RUN_OVERLAP = 1 << 12,		/* The setting `overlap` was on. */
};

/* The routes that a call can take through the profiler. Each has its own cost. */
enum trace_probe {
	PROBE_PLAIN,
	PROBE_DETAILED, /* also records a value or runs a hook */
	PROBE_REGION,
	PROBE_SKIPPED, /* counted, and no more */
	PROBE_COUNT
};

/*
 * The outer costs are those of the probes, and one more for each call with timed calls inside: its
 * own call and return, which hide behind the work of a leaf but not behind other probes' fences.
 */
#define OUTER_ENCLOSING PROBE_COUNT
#define OUTER_COUNT (PROBE_COUNT + 1)

/* What the run could not record. Each is a count in the header. */
enum trace_loss {
	LOSS_CALLS,	      /* calls that could not even be counted under their function */
	LOSS_DEFINITIONS,     /* selected functions left unwrapped: table full or no memory */
	LOSS_SLOTS,	      /* GOT slots that could not be written */
	LOSS_OBJECTS,	      /* loaded objects whose calls were not wrapped */
	LOSS_PROCESSES,	      /* processes that found no room in the trace */
	LOSS_NAMESPACES,      /* dlmopen calls: other namespaces are not seen */
	LOSS_KEPT_EVENTS,     /* events in the statistics that TSCPROF_KEEP=all could not keep */
	LOSS_FINDINGS,	      /* findings left out of a catalog */
	LOSS_COUNTER_THREADS, /* threads whose counters could not be opened */
	LOSS_REGIONS,	      /* region ends and begins that had no usable name or site */
	LOSS_FILTERED,	      /* processes whose seccomp filter denied us a system call */
	LOSS_STOPPED,	      /* processes that gave up the counter, and recorded no more calls */
	LOSS_FOREIGN_CALLS,   /* calls in no row, from threads that glibc did not set up */
	LOSS_ORPHANS,	      /* processes that came to record after their parent had been merged */
	LOSS_SLOTS_IN_HEADER = 16
};

struct trace_text {
	uint64_t offset;
	uint64_t bytes; /* A NUL follows, and is not counted. */
};

/*
 * One round of calibration. The first is made before the program starts; the others are a sample
 * of those made during the run, and the last slot holds the newest. `ticks` is 0 while a slot is
 * unused or being rewritten. A cost of 0 was not measured.
 */
struct trace_calibration {
	uint64_t ticks;
	uint64_t monotonic_ns; /* CLOCK_MONOTONIC_RAW at `ticks` */
	uint32_t cycles_per_tick_q16;
	uint32_t inner_ticks_q16[PROBE_COUNT]; /* what the probe adds to the call that it times */
	uint32_t outer_ticks_q16[OUTER_COUNT]; /* what it adds to the caller, in all */
};
TRACE_ASSERT_SIZE(trace_calibration, 56);

#define TRACE_MAX_COUNTERS 12

/* An event that is read around each call. */
struct trace_counter {
	char name[48];
	uint64_t config; /* as in struct perf_event_attr, like the next three */
	uint64_t config1;
	uint32_t type;
	uint32_t flags;	  /* COUNTER_ */
	int32_t error;	  /* errno if it could not be opened; it then has no readings */
	uint32_t reading; /* its index among the readings, if it has any */
	/* The probes' own share, as in struct trace_calibration. A skipped call has no readings. */
	uint64_t inner_count_q16[PROBE_SKIPPED];
	uint64_t outer_count_q16; /* of a plain probe */
	uint32_t rounds;	  /* 0 if that share was never measured */
	uint32_t reserved;
};
TRACE_ASSERT_SIZE(trace_counter, 120);

enum trace_counter_flags {
	COUNTER_USER_ONLY = 1 << 0,	/* opened with exclude_kernel */
	COUNTER_KERNEL_ONLY = 1 << 1,	/* opened with exclude_user */
	COUNTER_KERNEL_DENIED = 1 << 2, /* It is user-only because no more was allowed. */
	COUNTER_ON_REQUEST = 1 << 3,	/* Only the kernel may read it. */
};

/* A type of our own: the config is an enum trace_account, which the kernel keeps for any thread. */
#define COUNTER_TYPE_ACCOUNT UINT32_MAX

enum trace_account {
	ACCOUNT_FAULTS,
	ACCOUNT_MINOR_FAULTS,
	ACCOUNT_MAJOR_FAULTS,
	ACCOUNT_SWITCHES,
	ACCOUNT_VOLUNTARY_SWITCHES,
	ACCOUNT_INVOLUNTARY_SWITCHES,
	ACCOUNT_CPU_NS,
	ACCOUNT_COUNT
};

#define PARANOID_UNKNOWN INT32_MIN

/* In place of an errno. */
enum trace_counter_error {
	COUNTER_UNKNOWN_NAME = 4096,
	COUNTER_UNKNOWN_CPU, /* `topdown` has no events for it. */
	COUNTER_TOO_MANY,    /* This name and those after it found no room. */
	COUNTER_NO_PMU,
	COUNTER_GROUP_FULL,	/* It opens alone, but not together with those before it. */
	COUNTER_UNKNOWN_FILTER, /* A seccomp filter that we cannot read might kill for asking. */
};

#define SAMPLE_AUTO 0

/* Nearly: `moment_ticks` comes from the first, rough measurement of the clock's rate. */
#define MOMENTS_PER_SECOND 32

#define TRACE_CALIBRATION_SLOTS 48
#define TRACE_SEEN_OBJECT_SLOTS 512
#define TRACE_ANSWER_SLOTS 512
#define TRACE_MEETING_SLOTS 512
#define TRACE_SPACE_UNIT_BYTES 256
/* Parts of 1, 2, 4 and so on units can be freed, and used again. */
#define TRACE_PART_SIZES 13

/*
 * A process's or thread's record is used again once it has been merged into a summary, and stays on
 * its list all the while. So records are named by a "reference": see reference.h.
 */
struct trace_tenancy {
	uint64_t serial;      /* even, and higher for each later tenant; odd while there is none */
	uint64_t next_vacant; /* the writers' own */
};
TRACE_ASSERT_SIZE(trace_tenancy, 16);

/* The writers' own. */
struct trace_pool {
	uint64_t next_serial;
	uint64_t vacant; /* see free_list.h */
};
TRACE_ASSERT_SIZE(trace_pool, 16);

#define TRACE_FILE_HOLDERS 8

struct trace_header {
	char magic[TRACE_MAGIC_BYTES];
	uint32_t version;
	uint32_t header_bytes;
	uint64_t features; /* A reader refuses a file with a bit that it does not know. */
	uint64_t run_id;
	uint32_t machine;	/* EM_X86_64 or EM_AARCH64 */
	uint32_t clock;		/* enum trace_clock */
	uint32_t fence;		/* enum trace_fence */
	uint32_t flags;		/* enum trace_run_flags */
	uint32_t sample_period; /* or SAMPLE_AUTO */
	uint32_t paused;	/* Entries are not recorded while this is set: see pause.h. */
	int32_t rank;		/* -1 outside a parallel launcher */
	int32_t rank_count;	/* 0 if unknown */

	uint64_t job_hash; /* the same in all ranks of one job; 0 if unknown */
	uint64_t start_ticks;
	uint64_t start_monotonic_ns;
	uint64_t start_realtime_ns;
	uint32_t step_ticks; /* the clock advances in steps of this size */
	uint32_t counter_count;
	/* Readings per event. The last is the time for which the group was multiplexed out. */
	uint32_t reading_count;
	int32_t perf_event_paranoid;
	uint64_t counters; /* offset of struct trace_counter[counter_count] */
	uint64_t pid_namespace;

	char boot_id[40];
	char clocksource[24];
	char host[64];
	char cpu[64];
	struct trace_text symbols;	/* the pattern list, as pattern.h reads it */
	struct trace_text args;		/* the value list, as value_spec.h reads it */
	struct trace_text counter_list; /* as the user gave it */
	struct trace_text moved_to;	/* in a placeholder, the path of the working file */

	/* Everything below changes during the run. */
	uint64_t space;		/* in TRACE_SPACE_UNIT_BYTES: file size << 32 | used */
	uint32_t resizing_pid;	/* held while the file changes size */
	int32_t space_error;	/* errno of the first allocation that failed */
	uint64_t last_process;	/* offset of the newest struct trace_process */
	uint64_t first_process; /* the program that began the run */
	uint64_t last_log;	/* offset of the newest struct trace_log */
	uint64_t samples;	/* first block of the instruction samples */
	uint64_t paused_ns;	/* length of the pauses that have ended */
	uint64_t paused_at_ns;	/* CLOCK_MONOTONIC_RAW at the start of the current pause */
	int32_t wait_status;	/* of the first process, if a launcher saw it end */
	uint32_t has_wait_status;
	uint64_t wait_monotonic_ns;
	uint64_t calibration_rounds;
	uint64_t live_process; /* one that was lately seen running; only writers use it */
	uint64_t last_filter;  /* offset of the newest struct trace_filter */
	uint64_t losses[LOSS_SLOTS_IN_HEADER];
	struct trace_calibration calibrations[TRACE_CALIBRATION_SLOTS];
	uint64_t seen_objects[TRACE_SEEN_OBJECT_SLOTS]; /* hashes; only writers use them */

	/* Version 1 ends here, and has zeros in the rest of its last unit of space. */
	/* Threads were ready to run, and had no CPU, for at least this long. */
	uint64_t cpu_wait_ns;
	uint64_t answers; /* offset of TRACE_ANSWER_SLOTS hashes, or 0; only writers use them */
	uint64_t files;	  /* offset of struct trace_files, or 0 if no run mapped the trace */

	/* Version 2 ends here. */
	uint64_t drawn_bytes;  /* the sum of its threads'; only writers use it */
	uint64_t moment_ticks; /* the unit of the time axis; 0 if the trace has none */
	/* By `drift_ticks`, CLOCK_REALTIME had gained so much on CLOCK_MONOTONIC_RAW in the run. */
	int64_t drift_ns;
	uint64_t drift_ticks;
	uint64_t last_pause_ns; /* the length of the last pause that has ended, */
	uint64_t resumed_at_ns; /* and CLOCK_MONOTONIC_RAW at its end */
	uint64_t free_logs;	/* Only writers use these two. */
	uint64_t next_checked_log;
	/* In an attached run, the tscprof process that ends it; as in struct trace_process. */
	uint32_t keeper_pid;
	uint32_t keeper_boottime_seconds;
	struct trace_text stacks;  /* the patterns whose calls all get a stack; set at the start */
	uint64_t drawn_stacks;	   /* see stack_budget.h; only writers use it */
	uint64_t stack_allowances; /* see stacks.c; the same */
	/* Some of its processes, by the keeper's pid namespace, through which files are found. */
	uint32_t file_holders[TRACE_FILE_HOLDERS];
	uint64_t spare[21];
	uint64_t last_thread; /* offset of the newest struct trace_thread */
	struct trace_pool processes;
	struct trace_pool threads;

	uint64_t merge_log; /* offset of the struct trace_log that journals merges, or 0 */
	/* Only writers use the rest. */
	uint64_t taken_bytes;	     /* all that has been handed out, anew or again */
	uint64_t surveyed_bytes;     /* That was the figure when the last round of merges began, */
	uint64_t merged_bytes;	     /* and when the last that came to its end did. */
	uint64_t round_worked_ticks; /* when a round that is not over was last worked on, or 0 */
	uint64_t round_bytes;	     /* The next round is due when this much more has been taken. */
	uint64_t summaries_drawn_bytes; /* They have a budget of their own. */
	uint64_t meetings; /* offset of TRACE_MEETING_SLOTS words, or 0: see arrival.c */
	uint64_t free_parts[TRACE_PART_SIZES];
};
TRACE_ASSERT_SIZE(trace_header, 7936);

/* What every version's header takes up in the file. */
#define TRACE_LEAST_HEADER_BYTES 7424

/* What it takes to put a run's working file in its placeholder's place. */
struct trace_files {
	uint64_t placeholder_inode;
	uint64_t working_inode;
	struct trace_text name;	  /* the placeholder's path, if the working file is not beside it */
	uint64_t arriving_forks;  /* children that have been forked, and have no record yet */
	uint64_t last_launch_ns;  /* of the latest fork or program, by CLOCK_MONOTONIC_RAW */
	uint32_t last_launch_pid; /* of the latest program that may join the run */
	uint32_t keeps_inode; /* The placeholder is a file that the user made, and may hold open. */

	/* Version 2 ends here, and has zeros in the rest of its unit of space. */
	uint64_t last_annex; /* offset of the newest struct trace_annex */
};
TRACE_ASSERT_SIZE(trace_files, 64);

#define TRACE_MAX_ANNEXES 512

/*
 * Programs that run as a user who may not open the trace write an annex: a trace with the same
 * `run_id`, whose offsets count from its own start. Entries with one user and inode mean one annex.
 */
struct trace_annex {
	uint64_t previous;
	uint64_t inode; /* its `working_inode` */
	uint32_t user;
	uint32_t reserved;
	struct trace_text path;
	struct trace_text gathered; /* a copy in this file, which replaces it; no NUL follows */
	uint64_t copied_filter;	    /* It has our filters up to this one. Only writers use it. */
};
TRACE_ASSERT_SIZE(trace_annex, 64);

/* ---- Streams: records in a chain of blocks ---- */

struct trace_block {
	uint64_t next;
	uint32_t capacity_bytes;
	uint32_t used_bytes; /* Records follow. */
};
TRACE_ASSERT_SIZE(trace_block, 16);

enum trace_record_kind {
	RECORD_OBJECT = 1,
	RECORD_DEFINITION,
	RECORD_SITE,
	RECORD_FINDING,
	RECORD_THREAD,
	RECORD_PATH,
	RECORD_CELL,
	RECORD_SLOW,
	RECORD_LOOSE,
	RECORD_SPOOL,
	RECORD_MAPPING,
	RECORD_SAMPLES,
	RECORD_LAUNCH,
	RECORD_SAMPLING,
	RECORD_LONG_CALL,
	RECORD_INSIDE,
	RECORD_HISTORY,
	RECORD_UNRECORDED,
	RECORD_TUPLE,
	RECORD_STACK,
};

#define TRACE_MAX_RECORD_BYTES (UINT16_MAX * 8)

struct trace_record {
	uint8_t kind;	/* A reader skips kinds that it does not know. */
	uint8_t flags;	/* by kind */
	uint16_t words; /* the whole record's size / 8 */
	uint32_t id;	/* by kind */
};
TRACE_ASSERT_SIZE(trace_record, 8);

/* ---- Processes and their catalogs ---- */

enum trace_ending {
	ENDING_NONE,	 /* still running, or killed */
	ENDING_EXIT,	 /* exit(), or a return from main */
	ENDING_EXIT_NOW, /* _exit() and its kin */
	ENDING_EXEC,	 /* It began an exec. A later record with its pid may be the new program. */
	ENDING_ABORT,
	ENDING_MERGED,	 /* The record is a summary. */
	ENDING_DETACHED, /* It runs on, unrecorded. */
};

/* User and system time. Both go on across an exec. */
struct trace_cpu_time {
	uint64_t own_ns;
	uint64_t children_ns; /* of the descendants that have been waited for */
};
TRACE_ASSERT_SIZE(trace_cpu_time, 16);

#define TRACE_TITLE_BYTES 64

/* What a summary stands for. All zeros in the record of a real process. */
struct trace_merged_programs {
	uint64_t count;
	uint64_t forks;	    /* those of them that began with a fork */
	uint64_t processes; /* those that no recorded program followed in their process */
	uint64_t killed;    /* those of these that left no ending, or aborted */
};
TRACE_ASSERT_SIZE(trace_merged_programs, 32);

/*
 * One program in one process: a fork and an exec each start a new record. Objects, functions and
 * sites are numbered from 1 in catalog order. A forked process shares its parent's up to the
 * inherited counts, and numbers its own from there.
 */
struct trace_process {
	uint64_t previous;
	/* reference to the parent, or to an ancestor with the same numbers; 0 after an exec */
	uint64_t forked_from;
	uint32_t pid;
	uint32_t parent_pid;
	uint64_t pid_namespace;
	uint64_t start_ticks;
	uint64_t end_ticks;
	uint32_t ending; /* enum trace_ending */
	int32_t exit_status;
	uint32_t inherited_objects;
	uint32_t inherited_definitions;
	uint32_t inherited_sites;
	uint32_t boottime_seconds; /* at its start, to tell it from a later holder of its pid */
	uint64_t catalog;	   /* first block */
	struct trace_text command; /* argv, each word ended by a NUL */

	/* Version 1 ends here, and has zeros in the rest of its unit of space. */
	struct trace_cpu_time first_cpu; /* as the profiler started; zeros after a fork */
	struct trace_cpu_time last_cpu;	 /* read now and then, and at the ending; zeros if never */
	uint64_t last_cpu_ticks;	 /* when that was */
	uint64_t waited_cpu_ns;		 /* both parts of it in the end, if a launcher saw that */
	uint64_t start_up_ticks;	 /* from `start_ticks` until the program's code could run */
	/* The profiler's own CPU time outside its threads' `overhead_ticks`. */
	uint64_t start_up_cpu_ns;
	uint64_t other_cpu_ns;
	uint64_t excused_ticks; /* The part of those `overhead_ticks` that added no CPU time. */
	uint64_t thread_count;	/* that have ever recorded */
	/* The kernel's process was at most this old at the start; 0 if unknown or forked. */
	uint64_t age_ns;

	/* Version 2 ends here. */
	char title[TRACE_TITLE_BYTES]; /* what it last called itself, if anything; ends in a NUL */
	struct trace_tenancy tenancy;
	/* A summary has the pid 0 and no command. Its title is their name, and its times are sums.
	 */
	struct trace_merged_programs merged;

	/* Only writers use the rest. */
	uint64_t forks_merged; /* Its children need its catalog, until all have been merged. */
	uint64_t forks_begun;
	uint64_t last_exec;	/* offset of its own latest struct trace_launch */
	uint64_t death_seen_ns; /* These two are described in death.c. */
	uint32_t main_thread;

	uint32_t inherited_stacks;
};
TRACE_ASSERT_SIZE(trace_process, 344);

#define TRACE_VERSION_2_PROCESS_BYTES __builtin_offsetof(struct trace_process, title)

/* Enough to recognise a command, without a link line's megabyte in each of a build's processes. */
#define TRACE_CUT_COMMAND_BYTES 2048

#define TRACE_BUILD_ID_BYTES 32

/* What tells a file from its rebuilt successor. */
struct trace_file_identity {
	uint8_t build_id[TRACE_BUILD_ID_BYTES];
	uint64_t build_id_bytes;
	uint64_t file_bytes; /* with the next, known only where there is no build id */
	uint64_t modified_ns;
};
TRACE_ASSERT_SIZE(trace_file_identity, 56);

enum trace_object_flags {
	OBJECT_EXECUTABLE = 1 << 0,
};

struct trace_object {
	struct trace_record record; /* id: its number */
	uint64_t load_bias;
	struct trace_file_identity identity;
	char path[];
};
TRACE_ASSERT_SIZE(trace_object, 72);

/* Why calls were counted and not timed, against the user's wish. Version 1 does not say. */
enum trace_cause {
	CAUSE_NO_SPACE = 1 << 0,     /* in the trace or in memory */
	CAUSE_NO_SITE = 1 << 1,	     /* The table of sites is full. */
	CAUSE_CALLER = 1 << 2,	     /* It may be a virtual machine that reads return addresses. */
	CAUSE_CALLEE = 1 << 3,	     /* It may read its return address. */
	CAUSE_RING_IN_USE = 1 << 4,  /* by the profiler, or by a clone that shares it */
	CAUSE_DEPTH = 1 << 5,	     /* TRACE_MAX_DEPTH */
	CAUSE_PATHS = 1 << 6,	     /* too many, or too long; only before version 3 */
	CAUSE_LOOSE_EVENTS = 1 << 7, /* TRACE_MAX_LOOSE; only a reader finds this out */
	CAUSE_SETS = 1 << 8
};

/* Above a definition's own flags lie the causes of its `unlogged_calls`: the first five only. */
#define DEFINITION_CAUSE_SHIFT 3
#define DEFINITION_FLAGS_MASK ((1 << DEFINITION_CAUSE_SHIFT) - 1)

enum trace_definition_flags {
	DEFINITION_REGION = 1 << 0,
	DEFINITION_PATCHED = 1 << 1, /* reached by patching its code */
	DEFINITION_RETURNS_TWICE = 1 << 2,
};

/* From 1 come the arguments. */
#define VALUE_SOURCE_NONE 0
#define VALUE_SOURCE_STACK                                                                        \
	252		       /* Only in a field: it was found among the arguments on the stack. \
				*/
#define VALUE_SOURCE_ERRNO 253 /* only in a field */
#define VALUE_SOURCE_TUPLE 254 /* Wherever one of its calls has a value, that is a tuple's key. */
#define VALUE_SOURCE_RETURN 255
#define VALUE_SOURCE_MASK 255
/* Above those bits lies the value's type, if one was given: its size in bytes, and a flag. */
#define VALUE_BYTES_SHIFT 8
#define VALUE_BYTES_MASK 15
#define VALUE_IS_UNSIGNED (1 << 12)

/* Written at the function's first call. */
struct trace_definition {
	struct trace_record record; /* id: its number */
	uint32_t object;	    /* that defines it; 0 if unknown */
	uint32_t value_source;
	uint64_t address;	 /* less the object's load bias */
	uint64_t unlogged_calls; /* that left no event: see DEFINITION_CAUSE_SHIFT */
	char name[];		 /* as linked: mangled, and with any clone suffix */
};
TRACE_ASSERT_SIZE(trace_definition, 32);

enum trace_site_flags {
	SITE_PROBE_MASK = 3, /* enum trace_probe */
	SITE_TAIL = 1 << 2,  /* Its address is that of `base_site`, whose callee jumped here. */
	/* In version 1, a sampled place had up to three sites: timed, PROBE_SKIPPED, and this. */
	SITE_FIRST_CALLS = 1 << 3, /* a function's first calls, which are always timed */
	SITE_MIGRATES = 1 << 4,	   /* Its calls were seen to return on another thread. */
	SITE_HAS_STACKS = 1 << 5,  /* A NOTE_STACK before one of its entries is meant for that. */
};

/*
 * A place that calls one function. A process that has been attached to before inherits the numbers
 * that were in use then, without their records. Any catalog in its line of forks may give such a
 * number a record, out of turn.
 */
struct trace_site {
	struct trace_record record; /* id: its number */
	uint32_t definition;
	uint32_t object;  /* that holds the call; 0 for generated code */
	uint64_t address; /* the return address, less the object's load bias */
	uint32_t base_site;
	uint32_t countdown_stub; /* its link-time address in libtscprof.so; 0 if there is none */
};
TRACE_ASSERT_SIZE(trace_site, 32);

#define TRACE_COUNTDOWN_STUB_BYTES 64

enum trace_stack_flags {
	STACK_ROOT = 1 << 0,   /* It has no frame and no callers. Every stack begins with one. */
	STACK_CUT = 1 << 1,    /* A root that stands for callers which are not known. */
	STACK_SIGNAL = 1 << 2, /* A signal handler returns to this frame. */
};

#define TRACE_MAX_STACKS (1 << STACK_NOTE_TICKS_SHIFT)
#define TRACE_MAX_STACK_FRAMES 1024

/*
 * A stack: one frame, and the stack of its callers. A call's stack begins with the caller of the
 * function that holds its site.
 */
struct trace_stack {
	struct trace_record record; /* id: its number */
	uint32_t callers;	    /* always a lower number */
	uint32_t object;	    /* 0 for generated code */
	/* The return address, less the load bias. Where a signal came, 1 past the next instruction.
	 */
	uint64_t address;
};
TRACE_ASSERT_SIZE(trace_stack, 24);

enum trace_finding_status {
	FINDING_WRAPPED,	 /* Calls to it are seen. */
	FINDING_POINTERS_MISSED, /* Its address had to stay, so calls through pointers are not. */
	FINDING_INTERNAL_MISSED, /* Its own object may call it without a relocation. */
	FINDING_DEFINED,	 /* Exported here. Unless also wrapped, nothing imports it. */
	FINDING_LOCAL,		 /* No relocation leads here, and the pattern asked for no patch. */
	FINDING_REFUSED,	 /* Wrapping it is unsafe; the detail says why. */
	FINDING_INLINED,	 /* Calls to it were inlined. Mostly, a reader finds this out. */
	FINDING_DATA,		 /* It is not a function. */
	FINDING_NEAREST,	 /* It matches nothing, but is the nearest name in this object. */
	FINDING_SHARED,	      /* Its count includes the calls of the detail, which has its code. */
	FINDING_FOLDED,	      /* Its calls are counted as the detail's, for the same reason. */
	FINDING_SUBSTITUTED,  /* Headers turned calls to it into calls to the detail. */
	FINDING_PATCHED,      /* Like FINDING_WRAPPED, but by a jump at its entry. */
	FINDING_EARLY_MISSED, /* The library that the detail names may have run before we saw it. */
	FINDING_STATUS_COUNT
};

/*
 * What one process learnt of a name that a pattern selects. An object is described once per run,
 * so notes from all catalogs belong together, and one name may have several.
 */
struct trace_finding {
	struct trace_record record; /* flags: enum trace_finding_status; id: the pattern's index */
	uint32_t object;	    /* that defines it; 0 if not yet known */
	uint32_t distance;	    /* FINDING_NEAREST: see pattern_distance() */
	char text[];		    /* the name, then the detail, each ended by a NUL */
};
TRACE_ASSERT_SIZE(trace_finding, 16);

/* Details of FINDING_NEAREST, in the object that the pattern names or else in an executable. */
#define NEAREST_HAS_SYMBOLS "symbols"
#define NEAREST_STRIPPED "stripped"

/* The pattern index of a note about the default selection. */
#define FINDING_NO_PATTERN UINT32_MAX

enum trace_launch_flags {
	LAUNCH_FAILED = 1 << 0,
	/* What the launching process could see would keep the program out of the run. */
	LAUNCH_OTHER_ENVIRONMENT = 1 << 1, /* Up to version 2, for either of the last two. */
	LAUNCH_NO_ACCESS = 1 << 2,	   /* to the trace, or to a place for an annex */
	LAUNCH_NO_OBSTACLE = 1 << 3,
	LAUNCH_NO_LIBRARY = 1 << 4,	/* It may not read libtscprof.so. */
	LAUNCH_NO_VARIABLES = 1 << 5,	/* It lacks LD_PRELOAD, or those that name the run. */
	LAUNCH_OTHER_SETTINGS = 1 << 6, /* or another rank, so that it begins a run of its own */
	LAUNCH_FOLLOWED = 1 << 7, /* The program joined the run. It may have been merged since. */
	/* The program has an annex to join, from where it cannot mark this launch as followed. */
	LAUNCH_INTO_ANNEX = LAUNCH_NO_ACCESS | LAUNCH_NO_OBSTACLE,
};

/* An exec or a spawn. It was followed if a program with its pid began before the pid's next. */
struct trace_launch {
	struct trace_record record; /* id: the pid; 0 if the program is known to be out of reach */
	uint64_t ticks;
	char path[];
};
TRACE_ASSERT_SIZE(trace_launch, 16);

/* Launches of one program that were not followed, and whose own records have been used again. */
struct trace_unrecorded {
	struct trace_record record; /* flags: as theirs were */
	uint64_t count;
	char path[];
};
TRACE_ASSERT_SIZE(trace_unrecorded, 16);

/* A seccomp filter, kept for the programs that inherit it across exec. Only writers use it. */
struct trace_filter {
	uint64_t previous;
	uint32_t depth; /* The installer had this many filters before. */
	uint32_t instruction_count;
	uint64_t instructions[];
};
TRACE_ASSERT_SIZE(trace_filter, 16);

/* ---- Logs: a ring and its fold, used by one thread after another ---- */

#define TRACE_RING_SEGMENTS 4
#define TRACE_SEGMENT_EVENTS 4093

struct trace_segment {
	uint64_t sequence; /* counts a log's segments from 1; 0 while this one is being cleared */
	uint64_t thread;   /* reference to the thread in force at its first slot */
	uint64_t
		lacking_slots; /* A short segment has this many fewer, and ends that much sooner. */
	uint64_t reserved;
	struct trace_event events[TRACE_SEGMENT_EVENTS]; /* Free slots may lie between events. */
	struct trace_event end; /* never free, so that the probe needs no bounds check */
};
TRACE_ASSERT_SIZE(trace_segment, 65536);

static inline uint32_t segment_slots(const struct trace_segment *segment)
{
	return TRACE_SEGMENT_EVENTS - segment->lacking_slots;
}

/* The slot that is never free. */
static inline struct trace_event *segment_end(const struct trace_segment *segment)
{
	return (struct trace_event *)segment->events + segment_slots(segment);
}

enum trace_frame_flags {
	FRAME_HAS_VALUE = 1 << 0,
	FRAME_HAS_READINGS = 1 << 1,
	FRAME_REGION = 1 << 2,
	FRAME_TAIL = 1 << 3,
	FRAME_RESUMED = 1 << 4,	 /* It has been parked, so the frame below it is not its caller. */
	FRAME_GLIMPSED = 1 << 5, /* a skipped call */
	FRAME_LOOKED = 1 << 6,	 /* The probe looked up the stack at its entry. */
	FRAME_HOP = 1 << 7,	 /* It lies on another, higher stack than the frame below. */
};

/* Sums that only grow. A call's share of each is the difference between its exit and entry. */
struct trace_sums {
	uint64_t overhead_ticks_q16; /* the profiler's own time; wraps */
	uint64_t child_ticks;	     /* net time of finished calls, each level replacing the next */
	uint32_t child_calls;	     /* their number; wraps */
	uint32_t probes;	     /* finished calls at any depth; wraps */
};
TRACE_ASSERT_SIZE(trace_sums, 24);

/* A call that has not returned. The header's `reading_count` readings follow each frame. */
struct trace_frame {
	uint64_t pairing; /* what its exit will show; 0 in a free parked slot */
	uint64_t stack;	  /* the stack field of its tag; a region has its parent's */
	uint64_t start_ticks;
	uint64_t value;
	union {
		/* once parked: its caller's pairing, if that was parked too, or 0 */
		uint64_t caller;
		/* before that: the net clock at the first look inside it, or 0 */
		uint64_t first_look;
		uint64_t own_path; /* of a glimpsed call, whose `path` is that of the frame below */
	};
	struct trace_sums sums; /* at entry; once parked, the child fields are its own so far */
	uint32_t site;
	uint32_t parent_path; /* It ends with a PATH_STACK if the entry had a stack. */
	uint32_t path;
	uint16_t chain; /* tail calls, or regions, directly below one of the same kind */
	uint8_t probe;	/* enum trace_probe, and above FRAME_RARITY_SHIFT the rarity */
	uint8_t flags;
	uint64_t readings[];
};
TRACE_ASSERT_SIZE(trace_frame, 80);

#define FRAME_RARITY_SHIFT 4

#define TRACE_MAX_DEPTH (1 << 21)
#define TRACE_MAX_PARKED (1 << 17)

/* Everything about a fold that is not in its results. A log has two; one is in force. */
struct trace_fold_state {
	uint64_t sequence; /* Events before this slot of this segment are in the results. */
	uint32_t slot;
	uint32_t undo_count; /* Journal entries made since; undo them, newest first. */
	uint64_t thread;     /* offset of the current thread record */
	uint64_t frames;     /* the stack of open calls, outermost first */
	uint64_t parked;     /* a hash table of open calls that are off the stack */
	uint32_t depth;
	uint32_t frame_capacity;
	uint32_t parked_capacity;
	uint32_t parked_count;
	struct trace_sums sums;
	uint64_t lost_calls;   /* whose cell found no room, over the log's whole life */
	uint32_t pending_mask; /* notes waiting for their event: bit i reading i; see fold.c */
	union {
		uint32_t matched_depth; /* The frames up to here agree with the glimpses so far. */
		uint32_t pending_stack; /* which comes after any glimpses */
	};
	uint64_t pending_value;
	uint64_t pending_readings[TRACE_MAX_COUNTERS + 1];
};
TRACE_ASSERT_SIZE(trace_fold_state, 208);

/* The two words at `offset` before the fold in progress changed them. */
struct trace_undo {
	uint64_t offset;
	uint64_t words[2];
};
TRACE_ASSERT_SIZE(trace_undo, 24);

#define TRACE_UNDO_ENTRIES 320

/* One definition's skipped calls in one thread: see countdown.h. */
struct trace_countdown {
	uint64_t word;
	uint32_t watched_stack; /* the writer's own */
	uint32_t site;		/* any that calls the definition */
};
TRACE_ASSERT_SIZE(trace_countdown, 16);

#define TRACE_COUNTDOWNS (1 << 14)

struct trace_log {
	uint64_t previous;
	uint64_t owner;	  /* reference to the process that holds it; 0 when free */
	uint64_t commits; /* states[commits % 2] is in force */
	uint64_t results; /* before version 3, the first block of all its threads' results */
	uint64_t last_results_block;
	uint64_t spool; /* first block of RECORD_SPOOL */
	uint64_t last_spool_block;
	uint64_t sequence;			/* of the segment being filled */
	uint64_t segments[TRACE_RING_SEGMENTS]; /* in no order; 0 until needed */
	struct trace_fold_state states[2];
	struct trace_undo undo[TRACE_UNDO_ENTRIES];

	/* Version 1 ends here. */
	uint64_t countdowns;	  /* offset of TRACE_COUNTDOWNS of them; 0 until needed */
	uint64_t countdown_count; /* Those from here on are zero. */

	/* Version 2 ends here. */
	uint64_t next_free; /* the writers' own */
};
TRACE_ASSERT_SIZE(trace_log, 8216);

/* ---- Threads and their results ---- */

#define TRACE_THREAD_NAME_BYTES 16

enum trace_thread_flags {
	/* After a fork, say. The exits of those calls will have no entries. */
	THREAD_BEGAN_INSIDE_CALLS = 1 << 0,
	THREAD_LOST_FRAMES = 1 << 1,	/* Some entries found no room, which has the same effect. */
	THREAD_MAY_HAVE_HOPS = 1 << 2,	/* FRAME_HOP may be on its stack. */
	THREAD_HAS_RESUMED = 1 << 3,	/* A call returned after it had been parked. */
	THREAD_HAS_COROUTINES = 1 << 4, /* Many calls returned after being parked. */
	THREAD_IS_SUMMARY = 1 << 7,
};

/* What a summary stands for. All zeros in the record of a real thread. */
struct trace_merged_threads {
	uint64_t count;
	uint64_t later; /* those of them that were not the first thread of their process */
	uint64_t life_ticks;
};
TRACE_ASSERT_SIZE(trace_merged_threads, 24);

/*
 * A thread that goes on after its log was closed for an ending has another record. Before version
 * 3, the record stands in its log's stream, and the results that follow it there are its own.
 */
struct trace_thread {
	struct trace_record record; /* flags: enum trace_thread_flags; id: the kernel's thread id */
	uint64_t process;	    /* reference */
	uint64_t start_ticks;
	uint64_t last_ticks;	     /* the newest stamp that has been folded */
	uint64_t overhead_ticks;     /* the profiler's time on this thread, as far as folded */
	uint64_t loose_cutoff_ticks; /* Loose events from here on were not kept; 0 if all were. */
	char name[TRACE_THREAD_NAME_BYTES];

	/* Version 1 ends here. */
	uint64_t number;    /* from 1 in its process. Unlike the id, it is never used again. */
	uint64_t own_stack; /* the top of the stack that it began on, as in a tag; 0 if unknown */

	/* Version 2 ends here. */
	uint64_t previous;
	struct trace_tenancy tenancy;
	uint64_t log;	  /* The thread has ended unless this log's state names it. */
	uint64_t results; /* first block */
	uint64_t last_results_block;
	struct trace_merged_threads
		merged; /* A summary has the id 0 and no log. Its numbers count down. */

	/* Only writers use the rest. */
	uint64_t drawn_bytes; /* what its results have taken of a budget */
	uint64_t results_bytes;
	uint64_t cost_ticks; /* of its outermost timed calls, once it has ended */
};
TRACE_ASSERT_SIZE(trace_thread, 176);

#define TRACE_LEAST_THREAD_BYTES __builtin_offsetof(struct trace_thread, number)
#define TRACE_VERSION_2_THREAD_BYTES __builtin_offsetof(struct trace_thread, previous)

enum trace_path_kind {
	PATH_CALL, /* `subject` is a function */
	/*
	 * The same, for a function that is already on the path. One recursive step replaces
	 * another instead of extending it, so recursion of any depth takes few paths.
	 */
	PATH_RECURSIVE,
	/* These two only group cells, which count as if they were on the parent path. */
	PATH_VALUE,	  /* `subject` is the recorded value */
	PATH_VALUE_RANGE, /* `subject` is the group's value nearest zero: see value_group.h */
	/* A chain of which only the innermost function, the `subject`, is known. Its parent is 0.
	 */
	PATH_CUT,
	/* Below a PATH_CUT with its subject, for calls that lie inside one of their own function.
	 */
	PATH_CUT_AGAIN,
	/* These two are like PATH_VALUE. */
	PATH_TUPLE,	   /* `subject` is its key */
	PATH_OTHER_TUPLES, /* Those that had no path then, though some may have gained one since. */
	/* It groups the cells of calls whose stack is the `subject`. Only a value's may lie below.
	 */
	PATH_STACK,
	PATH_KINDS
};

static inline _Bool path_is_value(unsigned kind)
{
	return kind == PATH_VALUE || kind == PATH_VALUE_RANGE || kind == PATH_TUPLE ||
	       kind == PATH_OTHER_TUPLES;
}

#define TRACE_MAX_PATHS (1 << 22)

/* A chain of open calls. Paths count from 1 in each thread; 0 is the empty chain. */
struct trace_path {
	struct trace_record record; /* flags: enum trace_path_kind; id: the parent, always lower */
	uint64_t subject;
};
TRACE_ASSERT_SIZE(trace_path, 16);

/*
 * Each call is counted in exactly one cell of the kinds up to CELL_LAST_CALL_KIND, or is an open
 * frame. "Net" time is exit less entry, less the profiler's time in between; it still holds the
 * call's own inner probe cost.
 */
enum trace_cell_kind {
	CELL_LEAF,	 /* timed calls with nothing of ours inside, so that net is raw */
	CELL_NET,	 /* other timed calls, by net time; a struct trace_parent_cell */
	CELL_SKIPPED,	 /* skipped calls; from version 2, all of a definition's, on path 0 */
	CELL_UNFINISHED, /* did not return on this thread; its loose entry may find an exit */
	CELL_BACKWARDS,	 /* the exit's stamp lies before the entry's */
	CELL_UNSTAMPED,	 /* a signal handler held the probe up until after the fold */
	CELL_NO_ROOM,	 /* It got no frame. The bucket is an enum trace_cause. */
	CELL_LAST_CALL_KIND = CELL_NO_ROOM,
	CELL_RAW,	    /* the calls of CELL_NET again, by raw time */
	CELL_UNMATCHED_END, /* ends of a region that was not open */
	CELL_VALUES,	    /* timed calls with a value; sum, min and max are of signed values */
	CELL_SET_ASIDE,	    /* timed calls without good readings; the sum is of net time */
	CELL_COUNTED,	    /* timed calls with good readings; the sum is of probes inside them */
	CELL_SPANS,	    /* calls with looks inside; the sum is of net time from first to last */
	/* trials of what a skipped call costs in place, on path 0, by their result */
	CELL_STUB_COST,
	/* It says only when calls were skipped, on path 0. The sum is of most of CELL_SKIPPED's. */
	CELL_SKIP_NOTES,
	/* In a summary, on path 0: calls in flight as their thread ended; in bucket 1, by a kill.
	 */
	CELL_IN_FLIGHT,
	CELL_READING = 16, /* Plus i: those calls again; the sum is of reading i. */
	CELL_KIND_LIMIT = 32
};

/* A key holds, from the top: rarity (4 bits), path (22), site (18), kind (5), 0, bucket (14). */
#define CELL_KIND_SHIFT 15
#define CELL_SITE_SHIFT 20
#define CELL_PATH_SHIFT 38
#define CELL_RARITY_SHIFT 60

/* The durations in one cell differ by less than one part in 2^this. */
#define CELL_PRECISION_BITS 7
/* A bucket with this bit is wide: there are only 2^WIDE_PRECISION_BITS to each doubling. */
#define BUCKET_IS_WIDE (1 << 13)
#define WIDE_PRECISION_BITS 3
/* In a history's key, with that one: it stands for all the wide buckets of one doubling. */
#define BUCKET_IS_DOUBLING (1 << 12)

enum trace_cell_flags {
	CELL_SETTLED = 1 << 0, /* No call within its range is among the slowest, or needs noting. */
	CELL_HAS_EARLIER_CALLS = 1 << 1, /* A history had no room for some, so they seem later. */
};

/*
 * Calls from one site, made with one path open, that took about the same time. Several cells may
 * have one key; they add up. A cell with a count of 0 means nothing.
 */
struct trace_cell {
	/* From version 3, flags: enum trace_cell_flags; id: the moment at which its epoch began */
	struct trace_record record;
	uint64_t key;
	uint64_t count;
	uint64_t sum;
	uint64_t min;
	uint64_t max;
};
TRACE_ASSERT_SIZE(trace_cell, 48);

struct trace_parent_cell {
	struct trace_cell cell;
	uint64_t child_calls; /* timed calls directly inside these */
	uint64_t child_ticks; /* and their net time */
};
TRACE_ASSERT_SIZE(trace_parent_cell, 64);

/*
 * From version 3, a cell ends with a mark for its count and sum, and a parent's with another for
 * its children. That much is in a history. The rest ended in the cell's epoch.
 */
struct trace_mark {
	uint64_t count;
	uint64_t sum;
};
TRACE_ASSERT_SIZE(trace_mark, 16);

/*
 * When the calls of some cells ended, as history_entry.h packs it. The key is theirs, but with a
 * wide bucket if they hold durations. Several histories may have one key.
 */
struct trace_history {
	struct trace_record record; /* id: the packed bytes; 0 if the record is unused */
	uint64_t key;
	uint8_t packed[];
};
TRACE_ASSERT_SIZE(trace_history, 16);

enum trace_field_kind {
	FIELD_SIZE, /* a signed word for which sums and ranges make sense */
	FIELD_ID,   /* any other */
	/* An address. If a second word follows, that is a tuple_object_key(), less whose bias it
	 * is. */
	FIELD_POINTER,
	FIELD_FLOAT,
	FIELD_STRING, /* without its NUL */
	FIELD_CUT_STRING,
	FIELD_ERRNO,	   /* 0 unless the call failed */
	FIELD_BAD_POINTER, /* The value lies behind this address, which could not be read. */
	FIELD_UNCHECKED,   /* A seccomp filter forbade asking whether it could. */
	FIELD_KINDS
};

#define FIELD_NO_ITEM UINT16_MAX

/* One value of a call. Zeros fill its last word. */
struct trace_field {
	uint8_t kind;	/* enum trace_field_kind */
	uint8_t source; /* as in a definition */
	uint16_t item;	/* its place in the header's `args`, from 0 */
	uint32_t bytes;
	uint64_t data[];
};
TRACE_ASSERT_SIZE(trace_field, 8);

/* A function has at most so many values besides errno. Each end of a call has the strings' room. */
#define TUPLE_MAX_FIELDS 8
#define TUPLE_MAX_STRING_BYTES 1024
#define TUPLE_MAX_WORDS (2 * (3 * (TUPLE_MAX_FIELDS + 1) + TUPLE_MAX_STRING_BYTES / WORD_BYTES))

/* The values of some calls, where those are more than one integer. */
struct trace_tuple {
	struct trace_record record; /* id: the words in use */
	uint64_t key;		    /* their tuple_key(); 0 means nothing */
	uint64_t words[];	    /* each struct trace_field in turn */
};
TRACE_ASSERT_SIZE(trace_tuple, 16);

#define TRACE_SLOW_CALLS 32
#define CALLS_UNKNOWN UINT32_MAX

/* One of the TRACE_SLOW_CALLS slowest calls of a function in a thread, by net time. */
struct trace_slow {
	struct trace_record
		record; /* id: from version 3, the timed calls inside it, at any depth */
	uint64_t key;	/* of its cell; 0 means nothing. It has a value if the path is a value's. */
	uint64_t net_ticks;
	uint64_t raw_ticks;
	uint64_t start_ticks;
	uint64_t value;
	uint64_t next; /* the writer's own */

	/* Version 2 ends here. */
	uint64_t stack; /* 0 if it has none */
};
TRACE_ASSERT_SIZE(trace_slow, 64);

#define TRACE_VERSION_2_SLOW_BYTES __builtin_offsetof(struct trace_slow, stack)

enum trace_inner_flags {
	INNER_HAS_VALUE = 1 << 0,
	INNER_HAS_READINGS = 1 << 1,
	INNER_GLIMPSED = 1 << 2, /* a skipped call, timed from its first glimpse to its last */
	INNER_SUM = 1 << 3,
};

/*
 * A call that returned inside another. With INNER_SUM, it is several calls of one function instead,
 * of which one began at `start_ticks`. The header's `reading_count` readings follow either.
 *
 * A RECORD_LONG_CALL holds one of these, for as long as a call around it may still be open.
 */
struct trace_inner {
	uint64_t start_ticks; /* 0 means nothing. */
	uint64_t raw_ticks;
	union {
		uint64_t net_ticks;
		uint64_t self_ticks; /* of a sum: net time, less that of timed calls inside */
	};
	uint64_t child_ticks; /* net time of the `child_calls` */
	union {
		uint64_t value;
		uint64_t calls; /* of a sum */
	};
	uint32_t site;
	uint32_t child_calls; /* timed calls directly inside it */
	union {
		uint32_t nested_calls; /* those at any depth */
		uint32_t samples; /* of a sum: the short calls that stand for others; 0 if it is
				     exact */
	};
	uint32_t flags;
	uint64_t readings[]; /* exit less entry */
};
TRACE_ASSERT_SIZE(trace_inner, 56);

#define TRACE_INSIDE_CALLS 3

/* What happened inside one of the TRACE_INSIDE_CALLS slowest calls of a function in a thread. */
struct trace_inside {
	struct trace_record record;
	uint64_t start_ticks; /* of that call; 0 means nothing */
	uint32_t inner_count;
	uint32_t event_count; /* all from its entry to its exit, or 0 if they were too many */
	/* Each struct trace_inner, beginning with the call itself; the events; unused room. */
	uint64_t data[];
};
TRACE_ASSERT_SIZE(trace_inside, 24);

enum trace_loose_kind {
	LOOSE_IN_FLIGHT, /* an entry that was on the stack when its process ended */
	LOOSE_ENTRY,	 /* any other entry that was left open */
	LOOSE_EXIT,	 /* an exit without an entry */
};

#define TRACE_MAX_LOOSE (1 << 15)

/*
 * An event that found no partner on its thread. Within a process, an exit belongs to the entry
 * with the same pairing that came last before it, unless another exit lies between them.
 */
struct trace_loose {
	struct trace_record record; /* flags: enum trace_loose_kind; id: the parent path */
	uint64_t pairing;	    /* 0 means nothing */
	uint64_t ticks;
	uint32_t site;
	uint32_t value_count; /* 0 or 1 */
	uint64_t values[];
};
TRACE_ASSERT_SIZE(trace_loose, 32);

/* Under TSCPROF_KEEP=all, a segment that has left the ring, packed as spool.h describes. */
struct trace_spool {
	struct trace_record record; /* id: the number of events */
	uint64_t sequence;
	uint64_t thread;
	uint8_t packed[];
};
TRACE_ASSERT_SIZE(trace_spool, 24);

/* ---- Instruction samples, which the launcher appends after the run ---- */

enum trace_sampling_flags {
	SAMPLING_LIGHT = 1 << 0, /* Nobody asked for it, and it rested whenever it grew costly. */
};

/* How the sampling went. It begins the stream. */
struct trace_sampling {
	struct trace_record record; /* id: how often the kernel throttled it */
	int32_t error;		    /* errno if nothing could be sampled */
	int32_t perf_event_paranoid;
	uint64_t enabled_ns; /* the program's time on a CPU */
	uint64_t running_ns; /* the part of it in which the events had their counters */
};
TRACE_ASSERT_SIZE(trace_sampling, 32);

/* A file in which samples fell. */
struct trace_mapping {
	struct trace_record record; /* id: its number, from 1 */
	struct trace_file_identity identity;
	char path[];
};
TRACE_ASSERT_SIZE(trace_mapping, 64);

struct trace_sample {
	uint64_t file_offset;
	uint64_t weight;  /* the sum of the samples' periods */
	uint32_t mapping; /* 0: outside any file */
	uint32_t count;
};
TRACE_ASSERT_SIZE(trace_sample, 24);

/* The samples of one event. An event may have several such records. */
struct trace_samples {
	struct trace_record record; /* id: the number of samples */
	char event[48];
	uint64_t lost;
	struct trace_sample samples[];
};
TRACE_ASSERT_SIZE(trace_samples, 64);

#endif /* __ASSEMBLER__ */
#endif
