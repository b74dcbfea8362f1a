/* `tscprof clocks`: what each choice of TSCPROF_CLOCK is worth on this machine. */
#include "base/now.h"
#include "base/small_file.h"
#include "shared/cpu/clock_choice.h"
#include "shared/cpu/cpu_model.h"
#include "table/document.h"
#include "tscprof/commands.h"
#include "tscprof/launch_options.h"
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <tscprof.h>

#define US_PER_SECOND 1000000
#define BATCHES 15
#define BATCH_READS 1000
#define NAME_BYTES 64
#define FORMAT_FLAG "--format"

struct clock_reader {
	const char *name; /* as TSCPROF_CLOCK has it */
	uint64_t (*read)(void);
	uint64_t ticks_per_second;
};

static uint64_t read_monotonic(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static uint64_t read_gettimeofday(void)
{
	struct timeval now;

	gettimeofday(&now, NULL);
	return (uint64_t)now.tv_sec * US_PER_SECOND + now.tv_usec;
}

static double ns_per_read(const struct clock_reader *clock)
{
	uint64_t batch_ns[BATCHES];

	for (int batch = 0; batch < BATCHES; batch++) {
		uint64_t start_ns = read_monotonic();

		for (int i = 0; i < BATCH_READS; i++)
			clock->read();
		batch_ns[batch] = read_monotonic() - start_ns;
	}
	tscprof_sort_(batch_ns, BATCHES);

	uint64_t median_ns = batch_ns[BATCHES / 2];

	return (double)median_ns / BATCH_READS;
}

static const struct column columns[] = {
	COLUMN("clock", "CLOCK", STYLE_TEXT, 0),
	COLUMN("cost_ns", "COST", STYLE_NS, 0),
	COLUMN("step_ticks", "STEP-TICKS", STYLE_COUNT, 0),
	COLUMN("step_ns", "STEP", STYLE_NS, 0),
	COLUMN("ticks_per_second", "TICKS/S", STYLE_COUNT, 0),
};

static void print_clock(const struct clock_reader *clock, struct document *document)
{
	uint64_t step_ticks = tscprof_step_(clock->read);
	double step_ns = (double)step_ticks * NS_PER_SECOND / (double)clock->ticks_per_second;

	document_row(document,
		     (struct datum[]){ datum_text(clock->name), datum_number(ns_per_read(clock)),
				       datum_count(step_ticks), datum_number(step_ns),
				       datum_count(clock->ticks_per_second) });
}

static void print_choice(struct document *document)
{
	char clocksource[NAME_BYTES] = ""; /* as the preload finds it where /sys is not mounted */
	char cpu[NAME_BYTES];

	small_file_read(CLOCKSOURCE_PATH, clocksource, sizeof(clocksource));
	clocksource[strcspn(clocksource, "\n")] = '\0';
	cpu_name(cpu, sizeof(cpu));

	struct clock_facts facts = { clocksource, cpu_counter_is_invariant() };
	struct clock_verdict verdict = clock_judge(facts);

	const char *choice = verdict.trusts_counter ? "counter" : "monotonic";

	document_line(document, "CPU: %s, which %s its counter keeps one rate", cpu,
		      facts.is_invariant ? "says that" : "does not say whether");
	document_line(document, "kernel's clocksource: %s",
		      clocksource[0] ? clocksource : "unknown");
	document_line(document, "auto chooses %s: %s", choice, verdict.reason);
	document_field(document, "cpu", datum_text(cpu));
	document_field(document, "clocksource", datum_text(clocksource));
	document_field(document, "auto", datum_text(choice));
	document_field(document, "reason", datum_text(verdict.reason));
}

static struct error *read_format(char **words, const struct format **format)
{
	for (; *words; words++) {
		const char *name = NULL;

		if (!strncmp(*words, FORMAT_FLAG "=", strlen(FORMAT_FLAG "=")))
			name = strchr(*words, '=') + 1;
		else if (!strcmp(*words, FORMAT_FLAG) && words[1])
			name = *++words;
		if (!name || !(*format = format_named(name)))
			return error_create("clocks takes only " FORMAT_FLAG
					    "=text|json|csv, but was given '%s'",
					    *words);
	}
	return NULL;
}

struct error *clocks_run(char **argv, int *exit_status)
{
	(void)exit_status;
	if (argv[1] && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))) {
		launcher_print_help();
		return NULL;
	}

	const struct format *format = &format_text;
	struct error *error = read_format(argv + 1, &format);

	if (error)
		return error;

	const struct clock_reader clocks[] = {
		{ "counter", tscprof_now, tscprof_ticks_per_second() },
		{ "monotonic", read_monotonic, NS_PER_SECOND },
		{ "gettimeofday", read_gettimeofday, US_PER_SECOND },
	};
	struct document document;

	document_begin(&document, format, stdout, UNIT_NS);
	document_begin_table(&document, TABLE("clocks", columns));
	for (size_t i = 0; i < COUNT_OF(clocks); i++)
		print_clock(&clocks[i], &document);
	document_end_table(&document);
	print_choice(&document);
	return document_end(&document, NULL, 0);
}
