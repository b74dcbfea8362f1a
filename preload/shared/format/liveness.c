#include "shared/format/liveness.h"
#include "shared/format/reference.h"
#include "shared/text/text.h"
#include <string.h>

/* Fields of /proc/PID/stat, numbered as in proc(5). Its times are in USER_HZ, which is fixed. */
#define STATE_FIELD 3
#define THREADS_FIELD 20
#define START_TIME_FIELD 22
#define USER_HZ 100
#define NS_PER_USER_TICK (1000000000 / USER_HZ)
#define STAT_BYTES 512

static uint64_t stat_number(const char *state, int field)
{
	const char *at = state;
	uint64_t number = 0;

	for (int i = STATE_FIELD; at && i < field; i++)
		if ((at = strchr(at, ' ')))
			at++;
	return at && text_read_number(at, 10, &number) ? number : 0;
}

static bool is_this_boot(const struct liveness_host *host, const struct trace_header *header)
{
	char boot_id[sizeof(header->boot_id)] = { 0 };

	return host->read_file(LIVENESS_BOOT_ID_PATH, boot_id, sizeof(boot_id)) &&
	       !strncmp(boot_id, header->boot_id, sizeof(boot_id));
}

/* Returns the text from the state on, or NULL. */
static const char *read_stat(const struct liveness_host *host, const char *path,
			     char stat[STAT_BYTES])
{
	if (!host->read_file(path, stat, STAT_BYTES))
		return NULL;

	/* The program's name comes before the state, and may hold any character. */
	const char *name_end = strrchr(stat, ')');

	return name_end && name_end[1] ? name_end + 2 : NULL;
}

uint64_t liveness_own_birth_ns(const struct liveness_host *host)
{
	char stat[STAT_BYTES];

	return stat_number(read_stat(host, "/proc/self/stat", stat), START_TIME_FIELD) *
	       NS_PER_USER_TICK;
}

bool liveness_process_runs(const struct liveness_host *host, const struct trace_header *header,
			   const struct trace_process *process)
{
	if ((process->ending != ENDING_NONE && process->ending != ENDING_EXEC) ||
	    serial_is_vacant(process->tenancy.serial))
		return false;
	if (process->pid_namespace != host->pid_namespace)
		return false;

	char path[sizeof("/proc/4294967295/stat")];
	char stat[STAT_BYTES];
	struct text name = text_over(path, sizeof(path));

	text_add(&name, "/proc/");
	text_add_decimal(&name, process->pid);
	text_add(&name, "/stat");

	const char *state = read_stat(host, path, stat);

	if (!state)
		return false;

	/* A process whose first thread has gone shows as a zombie while its others run. */
	bool is_dead = (*state == 'Z' || *state == 'X') && stat_number(state, THREADS_FIELD) <= 1;

	return !is_dead &&
	       stat_number(state, START_TIME_FIELD) / USER_HZ <= process->boottime_seconds &&
	       is_this_boot(host, header);
}
