#include "base/now.h"
#include "tscreport/command.h"
#include "views/top/screen.h"
#include "views/top/top_view.h"

#define SHORTEST_INTERVAL_NS 1e6
#define LONGEST_INTERVAL_NS 1e15
#define KEYS "sort: c t s m p, quit: q"

static double interval_ns = NS_PER_SECOND;
static size_t interval_limit;

static const char *column_for_key(int key)
{
	static const char *const columns[] = { "calls", "total", "self", "mean", "p99" };

	for (size_t i = 0; i < COUNT_OF(columns); i++)
		if (*columns[i] == key)
			return columns[i];
	return NULL;
}

/* Answers keys until the deadline. Sets `quits` if the user has had enough. */
static struct error *attend(const struct watch *watch, struct screen *screen, uint64_t deadline_ns,
			    bool *quits)
{
	for (int event = SCREEN_REDRAW; event != SCREEN_TIME_UP;
	     event = screen_wait(screen, deadline_ns)) {
		if ((*quits = event == SCREEN_QUIT || event == 'q'))
			break;
		request.view.sort = column_for_key(event) ?: request.view.sort;

		struct error *error =
			screen->is_taken ? top_view_show(watch, request.view, KEYS) : NULL;

		if (error)
			return error;
	}
	return NULL;
}

/* Waits for the next reading, and then for as long as the trace has no new interval. */
static struct error *advance(struct watch *watch, struct screen *screen, bool *quits)
{
	struct error *error = NULL;
	bool has_moved = false;

	for (uint64_t wait_ns = (uint64_t)interval_ns; !error && !*quits && !has_moved;
	     wait_ns = NS_PER_SECOND / MOMENTS_PER_SECOND) {
		error = attend(watch, screen, now_ns() + wait_ns, quits);
		if (!error && !*quits)
			error = watch_advance(watch, &has_moved);
	}
	return error;
}

/* What was on the screen last is printed again once the screen has gone. */
static struct error *follow(struct watch *watch)
{
	struct screen screen;
	struct error *error = NULL;
	bool quits = false;

	screen_open(&screen, request.format == &format_text);

	bool is_on_screen = screen.is_taken;

	for (size_t done = 0;
	     !error && watch->is_live && (!interval_limit || done < interval_limit); done++) {
		if ((error = advance(watch, &screen, &quits)) || quits)
			break;
		if (!is_on_screen)
			error = top_view_print(watch, request.view, request.format, !done);
	}
	screen_close(&screen);
	if (error || !is_on_screen)
		return error;
	request.view.top = request.view.top ?: screen_height() / 2 + 1;
	return top_view_print(watch, request.view, request.format, true);
}

static struct error *run(void)
{
	request_default_operands();

	CLEANUP(watch_deinit)
	struct watch watch = { request.operands.items, request.operands.count,
			       .options = request.profile };
	struct error *error = watch_advance(&watch, &(bool){ 0 });

	if (error)
		return error;
	return watch.is_live ? follow(&watch)
			     : top_view_print(&watch, request.view, request.format, true);
}

static struct error *set_interval(const struct option_row *row, const char *value)
{
	struct error *error = option_read_time(row, value);

	if (!error && (interval_ns < SHORTEST_INTERVAL_NS || interval_ns > LONGEST_INTERVAL_NS))
		return error_create("--interval: '%s' is not between %s and %s", value,
				    words_duration(SHORTEST_INTERVAL_NS).text,
				    words_duration(LONGEST_INTERVAL_NS).text);
	return error;
}

static const struct option_row *const option_rows[] = {
	&option_select,
	OWN_OPTION("interval", 'd', "TIME", "between two readings (1 s)", set_interval,
		   .number = &interval_ns),
	OWN_OPTION("count", 'n', "N", "stop after N intervals", option_read_count,
		   .count = &interval_limit),
	&option_sort,
	&option_top,
	&option_columns,
	&option_unit,
	&option_raw,
	&option_format,
	NULL,
};

const struct command command_top = {
	.name = "top",
	.operands = "[TRACE...]",
	.summary = "Show live rates and durations of a program that is running",
	.options = option_rows,
	.run = run,
};
