#include "shared/text/proc_stat.h"
#include "shared/text/text.h"
#include <string.h>

uint64_t stat_number(const char *stat, enum stat_field field)
{
	/* The program's name comes before the state, and may hold any character. */
	const char *space = stat ? strrchr(stat, ')') : NULL;
	uint64_t number = 0;

	for (unsigned i = STAT_STATE; space && i <= field; i++)
		space = strchr(space + 1, ' ');
	if (!space)
		return 0;
	if (field == STAT_STATE)
		return (uint8_t)space[1];
	return text_read_number(space + 1, 10, &number) ? number : 0;
}
