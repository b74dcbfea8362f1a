#include "merge/summary_catalog.h"
#include "base/scratch.h"
#include "run/run.h"
#include "shared/format/stack_budget.h"
#include "shared/text/text.h"
#include "space/pool.h"
#include <string.h>

/* A record as the summary would hold it, with its text still in the original. */
struct draft {
	size_t fixed_bytes;
	const char *text;
	size_t text_bytes;
	union {
		struct trace_record record;
		struct trace_object object;
		struct trace_definition definition;
		struct trace_site site;
		struct trace_stack stack;
		struct trace_finding finding;
		struct trace_unrecorded unrecorded;
	};
};

static struct draft draft_of(const struct trace_record *record)
{
	static const uint8_t fixed_bytes[] = {
		[RECORD_OBJECT] = sizeof(struct trace_object),
		[RECORD_DEFINITION] = sizeof(struct trace_definition),
		[RECORD_SITE] = sizeof(struct trace_site),
		[RECORD_STACK] = sizeof(struct trace_stack),
		[RECORD_FINDING] = sizeof(struct trace_finding),
		[RECORD_LAUNCH] = sizeof(struct trace_launch),
		[RECORD_UNRECORDED] = sizeof(struct trace_unrecorded),
	};
	struct draft draft = { .fixed_bytes = fixed_bytes[record->kind] };

	memcpy(&draft.record, record, draft.fixed_bytes);
	draft.text = (const char *)record + draft.fixed_bytes;
	draft.text_bytes = record->words * WORD_BYTES - draft.fixed_bytes;
	if (record->kind == RECORD_LAUNCH || record->kind == RECORD_UNRECORDED) {
		draft.record =
			(struct trace_record){ .kind = RECORD_UNRECORDED, .flags = record->flags };
		draft.unrecorded.count = 0;
		draft.text_bytes = strlen(draft.text) + 1;
	} else if (record->kind == RECORD_DEFINITION) {
		draft.record.flags &= DEFINITION_FLAGS_MASK;
		draft.definition.unlogged_calls = 0;
	}
	return draft;
}

/* Leaves out what differs from one process to the next. 64 bits of hash stand for the rest. */
static uint64_t key_of(struct draft draft)
{
	if (record_is_numbered(draft.record.kind))
		draft.record.id = 0;
	if (draft.record.kind == RECORD_OBJECT)
		draft.object.load_bias = 0;
	if (draft.record.kind == RECORD_STACK && !draft.stack.object)
		draft.stack.address = 0;
	if (draft.record.kind == RECORD_SITE) {
		draft.record.flags &= ~SITE_MIGRATES;
		draft.site.countdown_stub = 0;
		/* Generated code lies at another address each time. */
		if (!draft.site.object)
			draft.site.address = 0;
	}
	return text_hash(text_hash(TEXT_HASH_SEED, &draft.record, draft.fixed_bytes), draft.text,
			 draft.text_bytes) |
	       1;
}

void summary_catalog_init(struct summary_catalog *catalog, uint64_t process)
{
	*catalog = (struct summary_catalog){
		.stream = { &space, &process_at(process)->catalog, &catalog->last_block },
	};
	stream_mend(&catalog->stream);
	word_table_init(&catalog->records);
	catalog_index_aim(&catalog->index, process);
}

void summary_catalog_deinit(struct summary_catalog *catalog)
{
	word_table_deinit(&catalog->records, &scratch);
	catalog_index_deinit(&catalog->index);
}

bool summary_catalog_recall(struct summary_catalog *catalog)
{
	struct trace_record *record = catalog_index_read(&catalog->index);

	if (record && !word_table_add(&catalog->records, &scratch, key_of(draft_of(record)),
				      catalog->index.offset))
		catalog->index.has_failed = true;
	return record;
}

static uint64_t add(struct summary_catalog *catalog, struct draft *draft)
{
	unsigned kind = draft->record.kind;

	if (catalog->index.has_failed)
		return 0;
	if (record_is_numbered(kind))
		draft->record.id = catalog_index_count(&catalog->index, kind) + 1;
	if (kind <= RECORD_SITE && draft->record.id == TRACE_MAX_SITES)
		return 0;
	if (kind == RECORD_STACK) {
		if (!stack_budget_allows(run.header, 0, draft->record.id - 1, CLAIM_ANY_STACK))
			return 0;
		stack_budget_draw(run.header, draft->record.id - 1);
	}

	struct trace_record *record =
		stream_reserve(&catalog->stream, kind, draft->fixed_bytes + draft->text_bytes);

	if (!record)
		return 0;
	draft->record.words = record->words;
	memcpy(record, &draft->record, draft->fixed_bytes);
	memcpy((char *)record + draft->fixed_bytes, draft->text, draft->text_bytes);
	stream_publish(&catalog->stream, record);
	return summary_catalog_recall(catalog) ? catalog->index.offset : 0;
}

/* The number 0 names nothing, and stays. */
static bool renumber(struct summary_catalog *catalog, const struct catalog_index *source,
		     enum trace_record_kind kind, uint32_t *number)
{
	return !*number || (*number = summary_catalog_renumber(catalog, source, kind, *number));
}

static bool renumber_all(struct summary_catalog *catalog, const struct catalog_index *source,
			 struct draft *draft)
{
	switch (draft->record.kind) {
	case RECORD_DEFINITION:
		return renumber(catalog, source, RECORD_OBJECT, &draft->definition.object);
	case RECORD_STACK:
		return renumber(catalog, source, RECORD_OBJECT, &draft->stack.object) &&
		       renumber(catalog, source, RECORD_STACK, &draft->stack.callers);
	case RECORD_FINDING:
		return renumber(catalog, source, RECORD_OBJECT, &draft->finding.object);
	case RECORD_SITE:
		return renumber(catalog, source, RECORD_DEFINITION, &draft->site.definition) &&
		       renumber(catalog, source, RECORD_OBJECT, &draft->site.object) &&
		       renumber(catalog, source, RECORD_SITE, &draft->site.base_site);
	default:
		return true;
	}
}

uint64_t summary_catalog_take(struct summary_catalog *catalog, const struct catalog_index *source,
			      const struct trace_record *record)
{
	struct draft draft = draft_of(record);

	if (!renumber_all(catalog, source, &draft))
		return 0;

	uint64_t counterpart =
		word_table_find(&catalog->records, key_of(draft)) ?: add(catalog, &draft);

	if (counterpart && record->kind == RECORD_SITE)
		((struct trace_record *)space_at(counterpart))->flags |=
			record->flags & SITE_MIGRATES;
	return counterpart;
}

static bool is_renumbered(const struct summary_catalog *catalog, const struct catalog_entry *entry)
{
	return entry->summary == catalog && entry->number;
}

static uint32_t renumber_entry(struct summary_catalog *catalog, const struct catalog_index *source,
			       struct catalog_entry *entry)
{
	uint64_t offset = summary_catalog_take(catalog, source, entry->record);

	entry->summary = catalog;
	return entry->number = offset ? ((const struct trace_record *)space_at(offset))->id : 0;
}

/* From the outermost inwards, since our stack has no room for a recursion as deep as theirs. */
static bool renumber_callers(struct summary_catalog *catalog, const struct catalog_index *source,
			     struct catalog_entry *entry)
{
	struct scratch_array pending = { 0 };
	struct catalog_entry **item = &entry;

	while (item &&
	       (entry = catalog_index_find(source, RECORD_STACK,
					   ((const struct trace_stack *)entry->record)->callers)) &&
	       !is_renumbered(catalog, entry))
		if ((item = scratch_array_add(&pending, &scratch, sizeof(void *))))
			*item = entry;

	bool is_done = item;

	while (is_done && pending.count)
		is_done = renumber_entry(catalog, source,
					 ((struct catalog_entry **)pending.items)[--pending.count]);
	scratch_array_deinit(&pending, &scratch);
	return is_done;
}

uint32_t summary_catalog_renumber(struct summary_catalog *catalog,
				  const struct catalog_index *source, enum trace_record_kind kind,
				  uint32_t number)
{
	struct catalog_entry *entry = catalog_index_find(source, kind, number);

	if (!entry || is_renumbered(catalog, entry))
		return entry ? entry->number : 0;
	if (kind == RECORD_STACK && !renumber_callers(catalog, source, entry))
		return 0;
	return renumber_entry(catalog, source, entry);
}
