#include "shared/format/liveness.h"
#include "shared/format/reference.h"
#include "shared/text/proc_stat.h"
#include "shared/text/text.h"
#include <string.h>

/* The times in /proc/PID/stat are in USER_HZ, which is fixed. */
#define USER_HZ 100
#define NS_PER_USER_TICK (1000000000 / USER_HZ)
#define STAT_BYTES 512

static bool is_this_boot(const struct liveness_host *host, const struct trace_header *header)
{
	char boot_id[sizeof(header->boot_id)] = { 0 };

	return host->read_file(LIVENESS_BOOT_ID_PATH, boot_id, sizeof(boot_id)) &&
	       !strncmp(boot_id, header->boot_id, sizeof(boot_id));
}

uint64_t liveness_own_birth_ns(const struct liveness_host *host)
{
	char stat[STAT_BYTES];

	if (!host->read_file("/proc/self/stat", stat, sizeof(stat)))
		return 0;
	return stat_number(stat, STAT_START_TIME) * NS_PER_USER_TICK;
}

bool liveness_process_runs(const struct liveness_host *host, const struct trace_header *header,
			   const struct trace_process *process)
{
	/* A new program joins the run, unless that was attached. */
	bool may_go_on = process->ending == ENDING_EXEC && !(header->flags & RUN_ATTACHED);

	if ((process->ending != ENDING_NONE && !may_go_on) ||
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
	if (!host->read_file(path, stat, sizeof(stat)))
		return false;

	const uint64_t state = stat_number(stat, STAT_STATE);
	/* A process whose first thread has gone shows as a zombie while its others run. */
	bool is_dead =
		!state || ((state == 'Z' || state == 'X') && stat_number(stat, STAT_THREADS) <= 1);

	return !is_dead &&
	       stat_number(stat, STAT_START_TIME) / USER_HZ <= process->boottime_seconds &&
	       is_this_boot(host, header);
}
