#include "base/sys.h"
#include "base/ledger.h"
#include "base/sandbox.h"

long sys_call(long number, long a, long b, long c, long d, long e, long f)
{
	if (!sandbox_allows(number, (long[]){ a, b, c, d, e, f }))
		return -SYS_DENIED;
	return ledger ? ledger_call(number, a, b, c, d, e, f)
		      : arch_system_call(number, a, b, c, d, e, f);
}

bool sys_read_at(int fd, void *into, size_t bytes, uint64_t offset)
{
	return sys(SYS_pread64, fd, into, bytes, offset) == (long)bytes;
}

int sys_write_at(int fd, const void *from, size_t bytes, uint64_t offset)
{
	for (size_t done = 0; done < bytes;) {
		long written = sys(SYS_pwrite64, fd, (const char *)from + done, bytes - done,
				   offset + done);

		if (written <= 0)
			return written ? (int)written : -EIO;
		done += written;
	}
	return 0;
}
