/*
 * Usage: records PERCENT
 * Formats, sorts and hashes records. The hash covers this share of its usual bytes.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned long hash_bytes(const char *bytes, long count);

enum {
	ROUNDS = 1000,
	KEYS = 16,
	KEY_BYTES = 16,
	HASHED_BYTES = 2000
};

static int compare_keys(const void *left, const void *right)
{
	return strcmp(left, right);
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? HASHED_BYTES * strtol(argv[1], NULL, 10) / 100 : HASHED_BYTES;
	unsigned long hash = 1;

	for (int round = 0; round < ROUNDS; round++) {
		char *page = calloc(1, KEYS * KEY_BYTES + count);

		if (!page)
			return 1;
		for (int key = 0; key < KEYS; key++)
			snprintf(page + key * KEY_BYTES, KEY_BYTES, "%d",
				 (round + 1) * 7919 % (key + 97));
		qsort(page, KEYS, KEY_BYTES, compare_keys);
		hash += hash_bytes(page, count);
		free(page);
	}
	printf("%lx\n", hash);
	return 0;
}
