#include <assert.h>
#include <stdio.h>

#define CALLS 1000

/* Without padding, its loop would lead back to its first byte. */
__attribute__((noinline)) static const char *skip_spaces(const char *text)
{
	while (*(const volatile char *)text == ' ')
		text++;
	return text;
}

__attribute__((noinline)) static void nothing(void)
{
	__asm__ volatile("");
}

int main(void)
{
	static const char *volatile text = "   x";

	for (int i = 0; i < CALLS; i++) {
		assert(*skip_spaces(text) == 'x');
		nothing();
	}
	printf("calls main 1\ncalls skip_spaces %d\ncalls nothing %d\nok\n", CALLS, CALLS);
}
