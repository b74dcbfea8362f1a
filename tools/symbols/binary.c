#include "base/now.h"
#include "symbols/binary_parts.h"
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = dwfl_standard_find_debuginfo,
	.section_address = dwfl_offline_section_address,
};

static int compare_ranges(const void *left_range, const void *right_range)
{
	const struct code_range *left = left_range;
	const struct code_range *right = right_range;

	return COMPARE(left->start, right->start) ?: COMPARE(left->preference, right->preference);
}

void code_ranges_sort(code_range_array *ranges)
{
	ARRAY_SORT(ranges, compare_ranges);
}

size_t code_ranges_count_up_to(const code_range_array *ranges, uint64_t address)
{
	size_t low = 0;
	size_t high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct code_range *code_ranges_find(const code_range_array *ranges, uint64_t address)
{
	size_t count = code_ranges_count_up_to(ranges, address);

	return count && address < ranges->items[count - 1].end ? &ranges->items[count - 1] : NULL;
}

static bool is_same_file(Dwfl_Module *module, const struct stat *status,
			 const struct trace_file_identity *identity)
{
	const unsigned char *build_id;
	GElf_Addr address;
	int bytes = dwfl_module_build_id(module, &build_id, &address);

	if (bytes > TRACE_BUILD_ID_BYTES)
		bytes = TRACE_BUILD_ID_BYTES;
	if (identity->build_id_bytes)
		return bytes > 0 && !memcmp(build_id, identity->build_id, bytes);
	return identity->file_bytes == (uint64_t)status->st_size &&
	       identity->modified_ns ==
		       status->st_mtim.tv_sec * NS_PER_SECOND + status->st_mtim.tv_nsec;
}

static enum binary_state attach(struct binary *binary, const char *path,
				const struct trace_file_identity *identity)
{
	struct stat status;

	/* The path comes from a trace, and opening a device or a pipe can do harm or hang. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return BINARY_MISSING;
	/* This variable is all that sends libdw to a server for a debug file. */
	unsetenv("DEBUGINFOD_URLS");
	binary->session = memory_check(dwfl_begin(&callbacks));
	binary->module = dwfl_report_elf(binary->session, path, path, -1, 0, true);
	dwfl_report_end(binary->session, NULL, NULL);
	if (!binary->module ||
	    !(binary->elf = dwfl_module_getelf(binary->module, &(GElf_Addr){ 0 })))
		return BINARY_MISSING;
	return is_same_file(binary->module, &status, identity) ? BINARY_FOUND : BINARY_REBUILT;
}

struct binary *binary_open(const char *path, const struct trace_file_identity *identity,
			   enum binary_state *state)
{
	struct binary *binary = memory_zeroed(1, sizeof(*binary));

	*state = attach(binary, path, identity);
	if (*state != BINARY_FOUND) {
		binary_close(binary);
		return NULL;
	}
	symbol_index_init(binary);
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	debug_info_deinit(binary);
	symbol_index_deinit(binary);
	map_deinit(&binary->names_by_slot);
	dwfl_end(binary->session);
	free(binary);
}
