#include <assert.h>
#include <stdio.h>

enum {
	REGISTERS = 14,
	CALLS = 50000
};

unsigned long registers[REGISTERS];
void call_with_registers(void);

static unsigned long pattern(int index)
{
	return 0x9e3779b97f4a7c15 * (index + 1);
}

int main(void)
{
	for (int i = 0; i < REGISTERS; i++)
		registers[i] = pattern(i);
	for (int call = 1; call <= CALLS; call++) {
		call_with_registers();
		for (int i = 0; i < REGISTERS; i++)
			assert(registers[i] == pattern(i) + call);
	}
	printf("calls increment_all %lu\nok\n", registers[0] - pattern(0));
}
