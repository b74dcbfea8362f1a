#include "base/untrusted.h"
#include "base/memory.h"
#include "base/sys.h"

#define NO_SUCH_OPERATION (-1)

/* The kernel reads the set before it rejects the operation. */
enum readability untrusted_ask(uintptr_t address)
{
	uintptr_t page = page_floor(address);
	long result =
		page ? sys(SYS_rt_sigprocmask, NO_SUCH_OPERATION, page, NULL, sizeof(uint64_t))
		     : -EFAULT;

	return result == -EINVAL   ? MEMORY_READABLE
	       : result == -EFAULT ? MEMORY_UNREADABLE
				   : MEMORY_UNKNOWN;
}

static bool page_is_readable(uintptr_t address)
{
	return untrusted_ask(address) != MEMORY_UNREADABLE;
}

bool untrusted_is_surely_readable(uintptr_t address, size_t bytes)
{
	for (size_t done = 0; done < bytes; done = page_ceiling(address + done + 1) - address)
		if (untrusted_ask(address + done) != MEMORY_READABLE)
			return false;
	return true;
}

bool untrusted_is_readable(uintptr_t address, size_t bytes)
{
	for (size_t done = 0; done < bytes; done = page_ceiling(address + done + 1) - address)
		if (!page_is_readable(address + done))
			return false;
	return true;
}

bool untrusted_copy_string(char *copy, uintptr_t address, size_t capacity)
{
	size_t length = 0;

	for (; length < capacity - 1; length++) {
		uintptr_t at = address + length;

		if ((!length || at == page_floor(at)) && !page_is_readable(at))
			return false;
		if (!(copy[length] = *(const char *)at))
			break;
	}
	copy[length] = '\0';
	return true;
}

/* Neighbours mostly share a page, so the kernel is asked only when another begins. */
static bool can_step_to(uintptr_t address, uintptr_t *known_page)
{
	if (*known_page && *known_page == page_floor(address))
		return true;
	*known_page = page_floor(address);
	return page_is_readable(address);
}

bool untrusted_are_strings(uintptr_t array)
{
	uintptr_t array_page = 0;
	uintptr_t string_page = 0;

	for (; array % sizeof(char *) == 0 && can_step_to(array, &array_page);
	     array += sizeof(char *)) {
		const char *at = *(const char *const *)array;

		if (!at)
			return true;
		do
			if (!can_step_to((uintptr_t)at, &string_page))
				return false;
		while (*at++);
	}
	return false;
}
