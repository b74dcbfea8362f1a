#include "annotate/view/listing_cells.h"
#include "annotate/alignment.h"
#include <inttypes.h>

#define MEASURE(name) (FIELD_FIRST_MEASURE + MEASURE_##name)

const struct column listing_columns[FIELD_COUNT] = {
	[FIELD_BLOCK] = COLUMN("block", "BLOCK", STYLE_PLAIN, 0),
	[FIELD_ADDRESS] = COLUMN("address", "ADDRESS", STYLE_PLAIN, 0),
	[FIELD_BYTES] = COLUMN("bytes", "BYTES", STYLE_PLAIN, 0),
	[FIELD_ASSEMBLY] = COLUMN("assembly", "ASSEMBLY", STYLE_TEXT, 0),
	[MEASURE(SAMPLES)] = COLUMN("samples", "SAMPLES", STYLE_COUNT, 4),
	[MEASURE(PERCENT)] = COLUMN("percent", "%", STYLE_PERCENT, 5),
	[MEASURE(CPU_NS)] = COLUMN("cpu_ns", "TIME", STYLE_DURATION, 0),
	[MEASURE(CLOCKTICKS)] = COLUMN("clockticks", "CLOCKTICKS", STYLE_AMOUNT, 0),
	[MEASURE(INSTRUCTIONS)] = COLUMN("retired", "RETIRED", STYLE_AMOUNT, 3),
	[MEASURE(CPI)] = COLUMN("cpi", "CPI", STYLE_RATIO, 1),
	[MEASURE(RETIRING)] = COLUMN("retiring", "%RET", STYLE_PERCENT, 2),
	[MEASURE(BACK_END)] = COLUMN("back_end", "%BACK", STYLE_PERCENT, 2),
	[MEASURE(FRONT_END)] = COLUMN("front_end", "%FRONT", STYLE_PERCENT, 2),
	[FIELD_SOURCE] = COLUMN("source", "SOURCE", STYLE_TEXT, 6),
	[FIELD_LOOP_BYTES] = COLUMN("loop_bytes", "LOOP", STYLE_PLAIN, 0),
	[FIELD_LOOP_PERCENT] = COLUMN("loop_percent", "%LOOP", STYLE_PERCENT, 0),
	[FIELD_LINE_OFFSET] = COLUMN("line_offset", "OFFSET", STYLE_PLAIN, 0),
	[FIELD_CROSSES] = COLUMN("crosses", "CROSSES", STYLE_PLAIN, 0),
	[FIELD_ENDS_ON] = COLUMN("ends_on", "ENDS ON", STYLE_PLAIN, 0),
	[FIELD_REMARK] = COLUMN("note", "", STYLE_SENTENCE, 0),
};

bool listing_shows(const struct listing *listing, enum listing_table table,
		   enum listing_field field)
{
	if (field >= FIELD_FIRST_MEASURE && field < FIELD_FIRST_MEASURE + MEASURE_COUNT)
		return measure_is_known(listing->set, field - FIELD_FIRST_MEASURE);
	switch (field) {
	case FIELD_ADDRESS:
	case FIELD_REMARK:
		return true;
	case FIELD_ASSEMBLY:
		return table != LISTING_OF_BLOCKS;
	case FIELD_SOURCE:
		return table == LISTING_FOR_PEOPLE ? listing->has_source
						   : table == LISTING_OF_INSTRUCTIONS;
	case FIELD_LOOP_BYTES:
	case FIELD_LOOP_PERCENT:
	case FIELD_LINE_OFFSET:
		return table == LISTING_OF_BLOCKS;
	case FIELD_ENDS_ON:
		return table == LISTING_OF_INSTRUCTIONS;
	default:
		return table != LISTING_FOR_PEOPLE;
	}
}

void listing_cells_deinit(struct listing_cells *cells)
{
	for (int i = 0; i < FIELD_COUNT; i++)
		free(cells->texts[i]);
	*cells = (struct listing_cells){ 0 };
}

void listing_cells_clear(struct listing_cells *cells, enum listing_table table)
{
	listing_cells_deinit(cells);
	for (int i = 0; i < FIELD_COUNT && table == LISTING_FOR_PEOPLE; i++)
		cells->data[i] = datum_text("");
}

void measure_cells(const struct sample_set *set, const struct sample_sum *sum,
		   const struct sample_sum *whole, bool is_for_people, struct datum *data)
{
	double measures[MEASURE_COUNT];
	bool is_empty = true;

	for (size_t i = 0; i < set->event_count; i++)
		is_empty &= !sum->counts[i];
	measures_of(set, sum, whole, measures);
	for (int i = 0; i < MEASURE_COUNT; i++) {
		data[i] = i == MEASURE_SAMPLES ? datum_count(sum->counts[0])
					       : datum_number(measures[i]);
		if (i >= MEASURE_CPI && sum->counts[0] < SAMPLES_FOR_A_RATIO)
			data[i].mark = MARK_UNRESOLVED;
		if (is_empty && is_for_people)
			data[i] = datum_text("");
	}
}

static void put_text(struct listing_cells *cells, enum listing_field field, char *text)
{
	cells->texts[field] = text;
	cells->data[field] = datum_text(text);
}

static struct datum count_or_null(uint64_t count)
{
	return count ? datum_count(count) : DATUM_NULL;
}

static void add_remark(struct listing_cells *cells, const char *format, ...) PRINTF_LIKE(2);

static void add_remark(struct listing_cells *cells, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	AUTO_FREE char *remark = memory_vformat(format, arguments);

	va_end(arguments);
	words_append(&cells->texts[FIELD_REMARK], "%s%s", cells->texts[FIELD_REMARK] ? ", " : "",
		     remark);
	cells->data[FIELD_REMARK] = datum_text(cells->texts[FIELD_REMARK]);
}

static void begin_row(struct listing_cells *cells, const struct listing *listing,
		      enum listing_table table, const struct instruction *first,
		      const struct sample_sum *samples)
{
	listing_cells_clear(cells, table);
	cells->data[FIELD_BLOCK] = datum_count(first->block + 1);
	measure_cells(listing->set, samples, &listing->samples, table == LISTING_FOR_PEOPLE,
		      &cells->data[FIELD_FIRST_MEASURE]);
}

static void describe_loop(struct listing_cells *cells, const struct listing *listing,
			  const struct block *top, uint64_t start)
{
	uint64_t bytes = top->loop_bytes;
	double percent = 100 * top->loop_samples.weights[0] / listing->samples.weights[0];
	unsigned crossing = loop_needless_crossing(start, bytes);

	cells->data[FIELD_LOOP_BYTES] = datum_count(bytes);
	cells->data[FIELD_CROSSES] = count_or_null(crossing);
	add_remark(cells, "loop of %s at 64n+%u", words_count(bytes, "byte").text,
		   (unsigned)(start % LINE_BYTES));
	if (crossing)
		add_remark(cells, "crosses %s %u-byte boundary",
			   bytes > crossing ? "an extra" : "a", crossing);
	cells->data[FIELD_LOOP_PERCENT] = datum_number(percent);
	if (percent > 0)
		add_remark(cells, "%.1f%% in all", percent);
}

void listing_cells_of_block(struct listing_cells *cells, const struct listing *listing,
			    enum listing_table table, size_t index)
{
	const struct block *block = &listing->blocks.items[index];
	const struct instruction *first = &listing->instructions.items[block->first];
	const struct decoded *last = &listing->instructions.items[block->end - 1].decoded;
	uint64_t start = first->decoded.address;

	begin_row(cells, listing, table, first, &block->samples);
	if (table != LISTING_FOR_PEOPLE)
		put_text(cells, FIELD_ADDRESS, memory_format("0x%" PRIx64, start));
	put_text(cells, FIELD_ASSEMBLY, memory_format("block %zu:", index + 1));
	cells->data[FIELD_BYTES] = datum_count(last->address + last->bytes - start);
	cells->data[FIELD_LINE_OFFSET] = datum_count(start % LINE_BYTES);
	if (block->begins_part && block->begins_part->name && listing->parts.count > 1)
		add_remark(cells, "%s", block->begins_part->name);
	if (block->loop_bytes)
		describe_loop(cells, listing, block, start);
}

static void describe_branch(struct listing_cells *cells, struct straddle straddle)
{
	cells->data[FIELD_CROSSES] = count_or_null(straddle.crosses);
	cells->data[FIELD_ENDS_ON] = count_or_null(straddle.ends_on);
	if (straddle.crosses)
		add_remark(cells, "%s crosses %u", straddle.is_fused ? "fused branch" : "branch",
			   straddle.crosses);
	if (straddle.ends_on)
		add_remark(cells, "branch ends on %u", straddle.ends_on);
}

static void describe_patching(struct listing_cells *cells, enum patching patching)
{
	if (patching == PATCHING_JUMP)
		add_remark(cells, "patched: samples here are the jump's");
	if (patching != PATCHING_MOVED)
		return;
	add_remark(cells, "patched: may run from a copy");
	for (int i = 0; i < MEASURE_COUNT; i++)
		cells->data[FIELD_FIRST_MEASURE + i] = DATUM_NULL;
}

/* People read a line once, where it changes. */
static bool repeats_source(const struct listing *listing, size_t index)
{
	const struct instruction *at = &listing->instructions.items[index];

	return index && at[-1].block == at->block && at[-1].source.file == at->source.file &&
	       at[-1].source.line == at->source.line;
}

void listing_cells_of_instruction(struct listing_cells *cells, const struct listing *listing,
				  enum listing_table table, size_t index)
{
	const struct instruction *instruction = &listing->instructions.items[index];
	const struct source_frame *source = &instruction->source;
	bool is_for_people = table == LISTING_FOR_PEOPLE;

	begin_row(cells, listing, table, instruction, &instruction->samples);
	put_text(cells, FIELD_ADDRESS, memory_format("0x%" PRIx64, instruction->decoded.address));
	put_text(cells, FIELD_ASSEMBLY,
		 memory_format("%s%s", is_for_people ? "  " : "", instruction->assembly));
	cells->data[FIELD_BYTES] = datum_count(instruction->decoded.bytes);
	if (source->file && !(is_for_people && repeats_source(listing, index)))
		put_text(cells, FIELD_SOURCE,
			 memory_format("%s:%u", basename(source->file), source->line));
	describe_branch(cells, straddle_of_branch(listing, instruction));
	describe_patching(cells, instruction->patching);
}
