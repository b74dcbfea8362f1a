/* Constructed samples of real files, for the events and the CPU that this machine may lack. */
#include "annotate/sampler/harvest.h"
#include "annotate/search.h"
#include "annotate/view/listing_view.h"
#include "base/now.h"
#include "support/built_fixture.h"
#include <elf.h>
#include <jansson.h>
#include <sys/stat.h>

#define OWN_FILE "/proc/self/exe"
#define AARCH64_LIBC "/usr/aarch64-linux-gnu/lib/libc.so.6"

static const struct cpu_model zen_5 = { CPU_VENDOR_AMD, 0x1a, 2 };
static const struct cpu_model skylake = { CPU_VENDOR_INTEL, 6, 0x55 };
static const struct cpu_model ice_lake = { CPU_VENDOR_INTEL, 6, 0x6a };
static const struct cpu_model unknown_cpu = { .vendor = CPU_VENDOR_OTHER };

/* Finds a symbol's place in its file, and makes the trace one of that file's CPU. */
static uint64_t offset_of(const struct mapped_file *file, const char *name)
{
	struct binary *binary = binary_open(file->path, &file->identity, &(enum binary_state){ 0 });
	uint64_t base = 0;
	uint64_t offset = 0;

	assert_true(binary && binary_address_of_offset(binary, 0, &base));
	ARRAY_EACH(symbol, binary_symbols(binary))
		if (!strcmp(symbol->name, name))
			offset = binary_bytes(binary, symbol->start, 1) -
				 binary_bytes(binary, base, 1);
	trace->header->machine = binary_machine(binary);
	binary_close(binary);
	return offset;
}

/*
 * The first instruction gets 100 samples of each event of the CPU's best plan, with these periods.
 */
static const char *save_samples(const char *path, const char *name, struct cpu_model cpu,
				const uint64_t *periods)
{
	CLEANUP(harvest_deinit) struct harvest harvest = { 0 };
	struct plan plans[SAMPLER_MAX_PLANS];
	struct stat status;

	assert_int_equal(stat(path, &status), 0);

	struct mapped_file *file = harvest_file(
		&harvest, path,
		(struct trace_file_identity){ .file_bytes = status.st_size,
					      .modified_ns = status.st_mtim.tv_sec * NS_PER_SECOND +
							     status.st_mtim.tv_nsec });
	uint64_t offset = offset_of(file, name);

	plans_list(cpu, SAMPLER_DEFAULT_RATE_HZ, plans);
	harvest.plan = plans[0];
	for (size_t event = 0; event < harvest.plan.count; event++) {
		harvest.plan.events[event].period = periods[event];
		for (int i = 0; i < 100; i++)
			harvest_count(&harvest, event, file, offset);
	}
	assert_null(harvest_store(&harvest, built_trace_save(trace)));
	return trace->path;
}

static char *print(const char *trace_path, const char *name, const struct format *format)
{
	AUTO_SAMPLE_SET struct sample_set set = { 0 };
	AUTO_ARRAY body_array bodies = { 0 };
	AUTO_LISTING struct listing listing = { 0 };
	struct document document;
	char *text = NULL;
	size_t bytes;
	FILE *stream = open_memstream(&text, &bytes);

	assert_null(sample_set_add(&set, trace_path));
	assert_null(search_bodies(&set, name, &bodies));
	assert_null(listing_init(&listing, &set, bodies.items));
	document_begin(&document, format, stream, listing_unit(&set));
	document.width = 0;
	listing_print_heading(&listing, 1, &trace_path, &document);
	listing_print_tables(&listing, 1, &document);
	assert_null(document_end(&document, NULL, 0));
	fclose(stream);
	return text;
}

static json_t *instructions_of(struct cpu_model cpu, const uint64_t *periods)
{
	AUTO_FREE char *text =
		print(save_samples(OWN_FILE, "main", cpu, periods), "main", &format_json);
	json_auto_t *document = json_loads(text, 0, NULL);

	return json_incref(json_object_get(document, "instructions"));
}

static json_t *cell(const json_t *rows, size_t row, const char *key)
{
	return json_object_get(json_array_get(rows, row), key);
}

/*
 * Each caller's periods say: 2 instructions a cycle; slots 25% retiring, 50% front end, 12.5% back.
 */
static void assert_hardware_columns(struct cpu_model cpu, const uint64_t *periods)
{
	json_auto_t *rows = instructions_of(cpu, periods);

	assert_exactly(json_number_value(cell(rows, 0, "clockticks")), 100000);
	assert_exactly(json_number_value(cell(rows, 0, "retired")), 200000);
	assert_exactly(json_number_value(cell(rows, 0, "cpi")), 0.5);
	assert_exactly(json_number_value(cell(rows, 0, "retiring")), 25);
	assert_exactly(json_number_value(cell(rows, 0, "front_end")), 50);
	assert_exactly(json_number_value(cell(rows, 0, "back_end")), 12.5);
	assert_null(cell(rows, 0, "cpu_ns"));
	assert_true(json_is_null(cell(rows, 1, "cpi")));
	assert_true(json_is_null(cell(rows, 1, "retiring")));
}

TEST(zen_gives_every_hardware_column)
{
	/* cycles, instructions, retired, front end, back end */
	assert_hardware_columns(zen_5, (uint64_t[]){ 1000, 2000, 2000, 4000, 1000 });
}

TEST(skylake_gives_every_hardware_column)
{
	/* cycles, instructions, retired, front end, issued, recovery */
	assert_hardware_columns(skylake, (uint64_t[]){ 1000, 2000, 1000, 2000, 1300, 50 });
}

TEST(ice_lake_gives_every_hardware_column)
{
	/* cycles, instructions, slots, retired, front end, back end, dropped */
	assert_hardware_columns(ice_lake, (uint64_t[]){ 1000, 2000, 4000, 1000, 2200, 500, 200 });
}

TEST(shares_that_were_not_measured_have_no_column)
{
	const char *path = save_samples(OWN_FILE, "main", unknown_cpu, (uint64_t[]){ 3000, 1000 });
	AUTO_FREE char *text = print(path, "main", &format_text);

	assert_non_null(strstr(text, "300.0k clockticks · 100.0k instructions retired · 3 CPI\n"));
	assert_non_null(strstr(text, "CLOCKTICKS  RETIRED  CPI"));
	assert_null(strstr(text, "%RET"));
	assert_null(strstr(text, "TIME"));
}

TEST(traces_of_different_events_are_not_added_up)
{
	AUTO_SAMPLE_SET struct sample_set set = { 0 };
	const uint64_t periods[SAMPLER_MAX_EVENTS] = { 1, 1, 1, 1, 1 };

	assert_null(sample_set_add(&set, save_samples(OWN_FILE, "main", zen_5, periods)));

	AUTO_ERROR struct error *error =
		sample_set_add(&set, save_samples(OWN_FILE, "main", unknown_cpu, periods));

	assert_true(error && strstr(error->message, "events are not those"));
}

TEST(more_addresses_than_a_record_holds_all_arrive)
{
	CLEANUP(harvest_deinit) struct harvest harvest = { .plan.count = 1, .lost = 3 };
	AUTO_SAMPLE_SET struct sample_set set = { 0 };
	struct mapped_file *file = harvest_file(&harvest, "/a", (struct trace_file_identity){ 0 });

	for (int i = 0; i < 100000; i++)
		harvest_count(&harvest, 0, file, i);
	assert_null(harvest_store(&harvest, built_trace_save(trace)));
	assert_null(sample_set_add(&set, trace->path));
	assert_int_equal(set.total.counts[0], 100000);
	assert_int_equal(set.warnings.count, 1);
	assert_non_null(strstr(set.warnings.items[0], " 3 samples lost"));
}

TEST(aarch64_is_decoded_on_any_host)
{
	if (access(AARCH64_LIBC, R_OK)) {
		print_message("there is no " AARCH64_LIBC "\n");
		skip();
	}

	const char *path = save_samples(AARCH64_LIBC, "qsort_r", unknown_cpu, (uint64_t[]){ 1, 1 });
	AUTO_FREE char *text = print(path, "qsort_r", &format_text);

	assert_non_null(strstr(text, "x29, x30, [sp"));
	assert_non_null(strstr(text, " bl malloc@plt"));
	assert_non_null(strstr(text, " b block "));
	assert_non_null(strstr(text, "loop of "));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_TEST(zen_gives_every_hardware_column),
		BUILT_TEST(skylake_gives_every_hardware_column),
		BUILT_TEST(ice_lake_gives_every_hardware_column),
		BUILT_TEST(shares_that_were_not_measured_have_no_column),
		BUILT_TEST(traces_of_different_events_are_not_added_up),
		BUILT_TEST(more_addresses_than_a_record_holds_all_arrive),
		BUILT_TEST(aarch64_is_decoded_on_any_host),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
