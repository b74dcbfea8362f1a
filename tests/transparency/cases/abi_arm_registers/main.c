#include <assert.h>
#include <stdio.h>

enum {
	WORDS = 2 * 32 + 17,
	CALLS = 50000
};

unsigned long registers[WORDS];
void call_with_registers(void);

int main(void)
{
	int call = 0;

	for (; call < CALLS; call++) {
		unsigned long seed = 0x9e3779b97f4a7c15 * (call + 1);

		for (int i = 0; i < WORDS; i++)
			registers[i] = seed + i;
		call_with_registers();
		for (int i = 0; i < WORDS; i++)
			assert(registers[i] == 2 * (seed + i));
	}
	printf("calls double_all %d\nok\n", call);
}
