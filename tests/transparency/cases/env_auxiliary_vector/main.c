#include <assert.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

static const unsigned long types[] = { AT_PAGESZ, AT_PHDR, AT_RANDOM };

static unsigned long find(const Elf64_auxv_t *vector, unsigned long type)
{
	for (; vector->a_type != type; vector++)
		assert(vector->a_type != AT_NULL);
	return vector->a_un.a_val;
}

int main(int argc, char **argv, char **envp)
{
	Elf64_auxv_t original[64] = { 0 };
	FILE *file = fopen("/proc/self/auxv", "r");

	assert(file && fread(original, sizeof(*original), 63, file) && envp == argv + argc + 1);
	while (*envp++)
		continue;
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 3; i++) {
			assert(getauxval(types[i]) == find(original, types[i]));
			assert(find((Elf64_auxv_t *)envp, types[i]) == find(original, types[i]));
		}
		assert(unsetenv("UNWANTED") == 0);
	}
	puts("calls getauxval 6\nok");
}
