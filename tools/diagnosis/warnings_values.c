/* Points out recorded values that may not be what the program passed. */
#include "diagnosis/warnings.h"
#include "shared/format/value_type.h"

static bool may_hold_rubbish(const struct row *row)
{
	const struct value_figures *values = &row->figures.values;

	return !value_bytes(row->definition->value_source) && values->calls > 0 &&
	       (values->min < INT32_MIN || values->max > INT32_MAX);
}

void warn_of_wide_values(struct profile *profile)
{
	AUTO_MAP struct map named = { 0 };
	struct word_list names = { 0 };

	if (profile->options.split != &split_by_value)
		return;
	for (size_t i = 0; i < row_table_count(&profile->rows); i++) {
		const struct row *row = row_table_at(&profile->rows, i);

		if (may_hold_rubbish(row) && !map_get(&named, row->function->number)) {
			map_set(&named, row->function->number, true);
			word_list_add(&names, "%s", row->function->name);
		}
	}
	profile_warn_of_list(
		profile,
		"values too large for an int; give their type in TSCPROF_ARGS, as in f:arg1/i32 or f:arg1/i64",
		&names);
}
