/* Prints the functions of readers.c that did not find their true caller. */
#include <stdio.h>

#define CHOICE 3

extern char __executable_start[], etext[]; /* NOLINT(bugprone-reserved-identifier) */

#define ASK(name)                                                  \
	do {                                                       \
		void *name(long);                                  \
		char *caller = name(CHOICE);                       \
                                                                   \
		if (caller < __executable_start || caller > etext) \
			puts(#name);                               \
	} while (0)

long plain_loop(long choice);
long plain_switch(long choice);
long plain_alloca(long choice);

int main(void)
{
	ASK(reads_at_once);
	ASK(reads_after_calls);
	ASK(reads_in_a_case);
	ASK(reads_on_a_rare_path);
	ASK(reads_beside_alloca);
	ASK(reads_on_a_realigned_stack);
	ASK(reads_above_a_large_frame);
	ASK(reads_through_its_frame);
	ASK(reads_by_tail_call);
	return plain_loop(CHOICE) + plain_switch(CHOICE) + plain_alloca(CHOICE) != 2 * CHOICE;
}
