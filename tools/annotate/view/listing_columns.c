#include "annotate/view/listing_cells.h"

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
