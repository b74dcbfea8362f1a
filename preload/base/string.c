/* Our own copies: libc's may be wrapped or replaced, and they use the vector registers. */
#include <stddef.h>
#include <stdint.h>

typedef uint64_t any_word __attribute__((aligned(1), may_alias));

void *memcpy(void *to, const void *from, size_t bytes)
{
	char *out = to;
	const char *in = from;
	size_t done = 0;

	for (; bytes - done >= sizeof(any_word); done += sizeof(any_word))
		*(any_word *)(out + done) = *(const any_word *)(in + done);
	for (; done < bytes; done++)
		out[done] = in[done];
	return to;
}

void *memmove(void *to, const void *from, size_t bytes)
{
	if ((uintptr_t)to <= (uintptr_t)from)
		return memcpy(to, from, bytes);
	while (bytes--)
		((char *)to)[bytes] = ((const char *)from)[bytes];
	return to;
}

void *memset(void *to, int byte, size_t bytes)
{
	const uint64_t word = UINT64_MAX / UINT8_MAX * (uint8_t)byte;
	char *out = to;
	size_t done = 0;

	for (; bytes - done >= sizeof(any_word); done += sizeof(any_word))
		*(any_word *)(out + done) = word;
	for (; done < bytes; done++)
		out[done] = (char)byte;
	return to;
}

int memcmp(const void *left, const void *right, size_t bytes)
{
	const uint8_t *a = left;
	const uint8_t *b = right;
	size_t i = 0;

	while (bytes - i >= sizeof(any_word) &&
	       *(const any_word *)(a + i) == *(const any_word *)(b + i))
		i += sizeof(any_word);
	for (; i < bytes; i++)
		if (a[i] != b[i])
			return a[i] - b[i];
	return 0;
}

/* clang turns a memcmp that is only compared with 0 into this. */
int bcmp(const void *left, const void *right, size_t bytes)
{
	return memcmp(left, right, bytes);
}

void *memchr(const void *memory, int byte, size_t bytes)
{
	for (const uint8_t *at = memory; bytes--; at++)
		if (*at == (uint8_t)byte)
			return (void *)at;
	return NULL;
}

size_t strlen(const char *string)
{
	size_t length = 0;

	while (string[length])
		length++;
	return length;
}

int strncmp(const char *left, const char *right, size_t bytes)
{
	for (size_t i = 0; i < bytes; i++)
		if (left[i] != right[i] || !left[i])
			return (uint8_t)left[i] - (uint8_t)right[i];
	return 0;
}

int strcmp(const char *left, const char *right)
{
	return left == right ? 0 : strncmp(left, right, SIZE_MAX);
}

char *strchr(const char *string, int character)
{
	for (; *string != (char)character; string++)
		if (!*string)
			return NULL;
	return (char *)string;
}

char *strrchr(const char *string, int character)
{
	const char *last = NULL;

	do {
		if (*string == (char)character)
			last = string;
	} while (*string++);
	return (char *)last;
}
