#include "symbols/unwind_entry.h"
#include <dwarf.h>
#include <string.h>

struct table_header {
	uint8_t version;
	uint8_t frames_encoding;
	uint8_t count_encoding;
	uint8_t row_encoding;
	int32_t frames;
	uint32_t count;
};

/* Both are relative to the header. */
struct table_row {
	int32_t start;
	int32_t entry;
};

struct entry_head {
	uint32_t bytes;
	uint32_t common_part;
	int32_t start; /* relative to itself */
	uint32_t code_bytes;
};

static bool read_at(const struct binary *binary, uint64_t address, void *value, size_t bytes)
{
	const uint8_t *source = binary_bytes(binary, address, bytes);

	if (source)
		memcpy(value, source, bytes);
	return source;
}

static bool find_row(const struct binary *binary, uint64_t table, uint64_t address,
		     struct table_row *found)
{
	struct table_header header;
	size_t low = 0;

	if (!read_at(binary, table, &header, sizeof(header)) ||
	    header.frames_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
	    header.count_encoding != DW_EH_PE_udata4 ||
	    header.row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return false;
	for (size_t high = header.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		struct table_row row;

		if (!read_at(binary, table + sizeof(header) + middle * sizeof(row), &row,
			     sizeof(row)))
			return false;
		if (table + row.start <= address) {
			*found = row;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low;
}

bool unwind_entry_find(const struct binary *binary, uint64_t table, uint64_t address,
		       struct code_symbol *range)
{
	struct table_row row = { 0 };
	struct entry_head entry;

	if (!find_row(binary, table, address, &row) ||
	    !read_at(binary, table + row.entry, &entry, sizeof(entry)))
		return false;

	uint64_t start = table + row.start;

	*range = (struct code_symbol){ .start = start, .end = start + entry.code_bytes };
	/* The entry agrees with the table only if its fields have the encoding assumed here. */
	return table + row.entry + offsetof(struct entry_head, start) + entry.start == start &&
	       address < range->end;
}
