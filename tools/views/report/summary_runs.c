/* The table of traces. Each fact is added together with its column, so that the two agree. */
#include "base/now.h"
#include "profile/ending.h"
#include "shared/select/pattern_syntax.h"
#include "shared/select/value_spec.h"
#include "views/report/summary.h"
#include <elf.h>
#include <time.h>

struct facts {
	ARRAY(struct column) columns;
	ARRAY(struct datum) data;
	ARRAY(char *) strings;
};

static void add(struct facts *facts, const char *key, const char *heading, enum style style,
		struct datum datum)
{
	if (datum.kind == DATUM_TEXT)
		datum = *datum.text ? datum_text(*ARRAY_ADD(&facts->strings,
							    memory_copy_string(datum.text)))
				    : DATUM_NULL;
	ARRAY_ADD(&facts->columns, (struct column)COLUMN(key, heading, style, 0));
	ARRAY_ADD(&facts->data, datum);
}

static void add_text(struct facts *facts, const char *key, const char *heading, const char *text)
{
	add(facts, key, heading, STYLE_TEXT, datum_text(text));
}

static struct words utc_time(uint64_t realtime_ns)
{
	time_t seconds = (time_t)(realtime_ns / NS_PER_SECOND);
	struct words words = { 0 };
	struct tm parts;

	if (gmtime_r(&seconds, &parts))
		strftime(words.text, sizeof(words.text), "%FT%TZ", &parts);
	return words;
}

static void add_run(struct facts *facts, const struct run *run)
{
	const struct ending *ending = &run->ending;
	bool has_status = ending->has_status && ending->outcome != OUTCOME_SIGNAL;

	add_text(facts, "trace", "trace", run->path);
	add_text(facts, "annexes", "annexes", run->annexes);
	add(facts, "bytes", "size in bytes", STYLE_COUNT, datum_count(run->file_bytes));
	add_text(facts, "command", "command",
		 run->first_process ? run->first_process->command : NULL);
	add_text(facts, "started", "started", utc_time(run->start_realtime_ns).text);
	add(facts, "seconds", "seconds recorded", STYLE_RATIO,
	    datum_number((run->elapsed_ns - run->paused_ns) / NS_PER_SECOND));
	add(facts, "paused_seconds", "seconds paused", STYLE_RATIO,
	    datum_number(run->paused_ns / NS_PER_SECOND));
	add_text(facts, "ending", "ending", ending_words(ending).text);
	add(facts, "exit_status", "exit status", STYLE_PLAIN,
	    has_status ? datum_integer(ending->status) : DATUM_NULL);
	add(facts, "cut_short", "cut short", STYLE_PLAIN,
	    datum_boolean(ending_is_cut_short(ending)));
	add(facts, "running", "still running", STYLE_PLAIN, datum_boolean(run_is_live(run)));
	add(facts, "processes", "processes", STYLE_COUNT, datum_count(run->pid_count));
	add(facts, "threads", "threads", STYLE_COUNT, datum_count(run->tid_count));
	add(facts, "calls", "calls", STYLE_COUNT, datum_count(run->calls));
	add(facts, "lost_calls", "calls lost", STYLE_COUNT,
	    datum_count(run->losses[LOSS_CALLS] + run->losses[LOSS_FOREIGN_CALLS]));
	add(facts, "rank", "rank", STYLE_PLAIN,
	    run->rank >= 0 ? datum_integer(run->rank) : DATUM_NULL);
	add(facts, "ranks", "ranks in the job", STYLE_PLAIN,
	    run->rank_count > 0 ? datum_integer(run->rank_count) : DATUM_NULL);
}

/* Members mean nothing to people. */
static char *args_as_typed(const struct run *run)
{
	struct span rest = span_of(run->args);
	char *text = memory_copy_string("");

	for (struct value_item item; value_spec_take(&rest, &item);)
		if (!item.member_key)
			words_append(&text, "%s%.*s", *text ? "," : "", (int)span_bytes(item.text),
				     item.text.at);
	return text;
}

/* The launcher's members are left out. */
static char *patterns_as_typed(const char *patterns)
{
	struct span rest = span_of(patterns);
	char *text = memory_copy_string("");

	for (struct span item; !span_is_empty(item = pattern_take_item(&rest));)
		if (!span_starts_with(item, PATTERN_MEMBER))
			words_append(&text, "%s%.*s", *text ? "," : "", (int)span_bytes(item),
				     item.at);
	return text;
}

static void add_settings(struct facts *facts, const struct run *run)
{
	static const char *const clocks[TRACE_CLOCK_COUNT] = { "counter", "monotonic",
							       "gettimeofday" };
	static const char *const fences[TRACE_FENCE_COUNT] = { "full", "none", "cpuid" };
	AUTO_FREE char *args = args_as_typed(run);
	AUTO_FREE char *symbols = patterns_as_typed(run->patterns->text);
	AUTO_FREE char *stacks = patterns_as_typed(run->stacks);

	add_text(facts, "symbols", "symbols", symbols);
	add_text(facts, "args", "args", args);
	add_text(facts, "stacks", "stacks", stacks);
	add_text(facts, "counters", "counters", run->counter_list);
	add(facts, "sample", "sample period, 0 if auto", STYLE_PLAIN,
	    datum_count(run->sample_period));
	add_text(facts, "keep", "calls kept", run->flags & RUN_KEEP_ALL ? "all" : "recent");
	add_text(facts, "fence", "fence", fences[run->fence]);
	add_text(facts, "clock", "clock", clocks[run->clock_kind]);
	add(facts, "clock_fell_back", "counter distrusted", STYLE_PLAIN,
	    datum_boolean(run->flags & RUN_CLOCK_FALLBACK));
}

static void add_machine(struct facts *facts, const struct run *run)
{
	const char *machine = run->machine == EM_AARCH64 ? "aarch64" : NULL;

	add_text(facts, "host", "host", run->host);
	add_text(facts, "machine", "machine", run->machine == EM_X86_64 ? "x86_64" : machine);
	add_text(facts, "cpu", "CPU", run->cpu);
	add_text(facts, "clocksource", "kernel's clocksource", run->clocksource);
	add(facts, "invariant_counter", "invariant counter", STYLE_PLAIN,
	    datum_boolean(run->flags & RUN_INVARIANT_COUNTER));
}

static struct datum if_measured(struct measured measured, double number)
{
	return measured.value > 0 ? datum_number(number) : DATUM_NULL;
}

#define ADD_MEASURED(key, heading, style, measured, scale)                                   \
	(add(facts, key, heading, style, if_measured(measured, (measured).value * (scale))), \
	 add(facts, key "_uncertainty", "  uncertainty", STYLE_RATIO,                        \
	     if_measured(measured, (measured).uncertainty * (scale))))

static void add_clock(struct facts *facts, const struct run *run)
{
	const struct clock *clock = &run->clock;
	double scale = run->unit_per_tick;

	ADD_MEASURED("ticks_per_second", "ticks per second", STYLE_PLAIN, clock->ticks_per_ns, 1e9);
	ADD_MEASURED("cycles_per_tick", "core cycles per tick", STYLE_RATIO, clock->cycles_per_tick,
		     1);
	add(facts, "clock_step", "clock step", STYLE_MEAN, datum_number(run->step_ticks * scale));
	ADD_MEASURED("probe_cost", "probe cost in a call", STYLE_MEAN,
		     clock->inner_ticks[PROBE_PLAIN], scale);
	ADD_MEASURED("probe_overhead", "probe cost in all", STYLE_MEAN,
		     clock->outer_ticks[PROBE_PLAIN], scale);
	add(facts, "calibrations", "calibration rounds used", STYLE_COUNT,
	    datum_count(clock->rounds));
	add(facts, "slowdown", "slow-down in percent", STYLE_PERCENT,
	    datum_number(100 * run->slowdown));
	add(facts, "slowdown_at_least", "  only a lower bound", STYLE_PLAIN,
	    datum_boolean(run->slowdown_is_bound));
}

void summary_print_runs(const struct profile *profile, struct document *document)
{
	struct facts facts = { 0 };

	ARRAY_EACH(run, &profile->runs) {
		facts.columns.count = facts.data.count = facts.strings.count = 0;
		add_run(&facts, run);
		add_settings(&facts, run);
		add_machine(&facts, run);
		add_clock(&facts, run);
		if (!run->index)
			document_begin_table(document, (struct table){ "runs", facts.columns.items,
								       facts.columns.count, true });
		document_row(document, facts.data.items);
		ARRAY_EACH(string, &facts.strings)
			free(*string);
	}
	document_end_table(document);
	ARRAY_FREE(&facts.columns);
	ARRAY_FREE(&facts.data);
	ARRAY_FREE(&facts.strings);
}
