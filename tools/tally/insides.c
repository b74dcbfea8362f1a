#include "tally/insides.h"
#include "profile/inside.h"
#include "trace/refold.h"
#include <math.h>

/* One record that is being read. */
struct reading {
	struct translation *translation;
	const struct thread_results *results;
	const struct call *slow;
	struct inside *inside;
};

static struct call translate(const struct reading *reading, const struct fold_call *folded,
			     double *counts)
{
	struct call call;

	translation_call(reading->translation, reading->results->catalog, folded, counts, &call);
	call.thread = reading->slow->thread;
	return call;
}

static struct fold_call unpack(const struct reading *reading, const struct trace_inner *inner)
{
	return (struct fold_call){
		.start_ticks = inner->start_ticks,
		.raw_ticks = inner->raw_ticks,
		.net_ticks = inner->net_ticks,
		.value = inner->value,
		.tuple = results_tuple(reading->results, inner->value),
		.site = inner->site,
		.kind = inner->nested_calls ? CELL_NET : CELL_LEAF,
		.rarity = inner->flags & INNER_GLIMPSED ? RARITY_GLIMPSED : 0,
		.has_value = inner->flags & INNER_HAS_VALUE,
		.readings = inner->flags & INNER_HAS_READINGS ? inner->readings : NULL,
		.nested_probes = inner->nested_calls,
		.child_calls = inner->child_calls,
		.child_ticks = inner->child_ticks,
	};
}

static void add_call(const struct reading *reading, const struct fold_call *folded)
{
	double counts[REGISTRY_MAX_EVENTS];
	struct call call = translate(reading, folded, counts);

	if (call_lies_inside(&call, reading->slow))
		inside_add(reading->inside, &call);
}

static void add_sum(const struct reading *reading, const struct trace_inner *sum)
{
	struct translation *translation = reading->translation;
	const struct catalog *catalog = reading->results->catalog;
	double probe_ticks = translation_probe_ticks(
		translation, catalog_site(catalog, sum->site)->record.flags);
	double ticks = (double)sum->self_ticks - (double)sum->calls * probe_ticks;

	ARRAY_ADD(&reading->inside->sums,
		  (struct inner_sum){
			  .function = translation_site(translation, catalog, sum->site)
					      ->definition->function,
			  .calls = (double)sum->calls,
			  .self = fmax(ticks, 0) * translation->run->unit_per_tick,
			  .samples = sum->samples,
		  });
}

static void on_call(struct fold *fold, const struct fold_call *call)
{
	add_call(((const struct refold *)fold->context)->owner, call);
}

static void replay_events(struct reading *reading, const struct trace_event *events, uint32_t count)
{
	struct refold *refold =
		refold_create(reading->translation->trace, reading->results->catalog,
			      &reading->results->record, reading);

	refold->host.on_call = on_call;
	refold->host.only_reports = true;
	fold_events(&refold->fold, 1, events, 0, count);
	fold_end_thread(&refold->fold);
	refold_destroy(refold);
	reading->inside->is_whole = true;
}

/* The slow record lacks the time of the call's children, and its readings. */
static struct inside *begin_inside(const struct reading *reading, const struct trace_inner *own)
{
	struct fold_call folded = unpack(reading, own);
	double counts[REGISTRY_MAX_EVENTS];
	struct call described = translate(reading, &folded, counts);
	struct call call = *reading->slow;

	call.children = described.children;
	call.counts = described.counts;
	return inside_create(reading->translation->run, &call);
}

static struct inside *read_inside(struct reading reading, const struct trace_inside *record)
{
	const size_t inner_bytes =
		fold_inner_bytes(reading.translation->trace->header.reading_count);
	const char *data = (const char *)record->data;

	reading.inside = begin_inside(&reading, (const struct trace_inner *)data);
	for (uint32_t i = 1; i < record->inner_count; i++) {
		const struct trace_inner *inner = (const void *)(data + i * inner_bytes);
		struct fold_call folded = unpack(&reading, inner);

		/* A live writer may have been reusing the record while it was copied. */
		if (!results_have_site(reading.results, inner->site))
			continue;
		if (inner->flags & INNER_SUM)
			add_sum(&reading, inner);
		else if (inner->flags & INNER_GLIMPSED || !record->event_count)
			add_call(&reading, &folded);
	}
	if (record->event_count)
		replay_events(&reading, (const void *)(data + record->inner_count * inner_bytes),
			      record->event_count);
	return reading.inside;
}

void insides_read(struct translation *translation, const struct results *results,
		  struct row_table *rows)
{
	AUTO_MAP struct map wanted = { 0 };

	ROW_EACH(row, rows) {
		row_keep_slowest(row);
		ARRAY_EACH(call, &row->slowest)
			map_set_pointer(&wanted, call_key(call), call);
	}
	ARRAY_EACH(each, &results->threads) {
		const struct catalog *catalog = (*each)->catalog;
		struct call key = { .thread = translation_thread(translation, catalog,
								 &(*each)->record) };

		ARRAY_EACH(record, &(*each)->insides) {
			const struct trace_inner *own = (const struct trace_inner *)(*record)->data;

			key.site = translation_site(translation, catalog, own->site);
			key.start_ticks = (*record)->start_ticks;

			struct call *slow = map_get_pointer(&wanted, call_key(&key));

			if (slow && !slow->inside)
				slow->inside = read_inside(
					(struct reading){ translation, *each, slow, NULL },
					*record);
		}
	}
}
