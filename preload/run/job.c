#include "run/job.h"
#include "base/file.h"
#include "base/sys.h"
#include "shared/settings/settings.h"
#include <string.h>
#include <sys/socket.h>

#define MAX_COMMAND_BYTES 1024
#define MPIEXEC_ADDRESS_OPTION "--control-port"

/* The kernel remembers who made the socket, whatever wrappers have passed it on since. */
static pid_t find_proxy(char *const *envp)
{
	const char *digits = settings_variable_value(envp, "PMI_FD");
	struct ucred peer = { 0 };
	socklen_t bytes = sizeof(peer);
	uint64_t fd;

	if (digits && text_read_number(digits, 10, &fd))
		sys(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &bytes);
	return peer.pid;
}

/* On every host, the job's proxy is started with the address at which its mpiexec listens. */
static const char *find_mpiexec_address(pid_t proxy, char command[MAX_COMMAND_BYTES])
{
	char path[sizeof("/proc/4294967295/cmdline")];
	struct text text = text_over(path, sizeof(path));

	text_add(&text, "/proc/");
	text_add_decimal(&text, proxy);
	text_add(&text, "/cmdline");
	/* The last two bytes stay 0, so that an empty word always follows the last one. */
	if (!file_read_short(path, command, MAX_COMMAND_BYTES - 1))
		return NULL;
	for (const char *word = command; *word; word += strlen(word) + 1)
		if (!strcmp(word, MPIEXEC_ADDRESS_OPTION))
			return word + sizeof(MPIEXEC_ADDRESS_OPTION);
	return NULL;
}

struct rank job_find_rank(char *const *envp)
{
	struct rank rank = rank_detect(envp);
	pid_t proxy = rank.rank >= 0 ? find_proxy(envp) : 0;
	char command[MAX_COMMAND_BYTES] = { 0 };
	const char *address = proxy > 0 ? find_mpiexec_address(proxy, command) : NULL;

	if (address)
		rank.job_hash =
			text_hash(rank.job_hash ?: TEXT_HASH_SEED, address, strlen(address));
	return rank;
}
