#include "shared/text/text.h"
#include <errno.h>
#include <string.h>

#define MAX_DIGITS 20
#define DELETE_CHARACTER 0x7f

static const char digit_characters[] = "0123456789abcdef";

struct text text_over(char *buffer, size_t capacity)
{
	buffer[0] = '\0';
	return (struct text){ .chars = buffer, .capacity = capacity };
}

void text_add_bytes(struct text *text, const char *bytes, size_t count)
{
	size_t room = text->capacity - 1 - text->length;

	if (count > room) {
		count = room;
		text->overflowed = true;
	}
	memcpy(text->chars + text->length, bytes, count);
	text->length += count;
	text->chars[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
	text_add_bytes(text, string, strlen(string));
}

void text_add_printable(struct text *text, const char *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		bool is_control = (unsigned char)bytes[i] < ' ' || bytes[i] == DELETE_CHARACTER;

		text_add_bytes(text, is_control ? "?" : &bytes[i], 1);
	}
}

static void add_number(struct text *text, uint64_t number, unsigned base)
{
	char digits[MAX_DIGITS];
	size_t first = sizeof(digits);

	do {
		digits[--first] = digit_characters[number % base];
		number /= base;
	} while (number);
	text_add_bytes(text, digits + first, sizeof(digits) - first);
}

void text_add_decimal(struct text *text, uint64_t number)
{
	add_number(text, number, 10);
}

void text_add_hex(struct text *text, uint64_t number)
{
	add_number(text, number, 16);
}

void text_add_error(struct text *text, int error)
{
	/* strerror() may allocate and load a locale, which a guest in the program must not. */
	static const char *const messages[] = {
		[EPERM] = "operation not permitted",
		[ENOENT] = "no such file or directory",
		[EIO] = "input/output error",
		[ENOMEM] = "out of memory",
		[EACCES] = "permission denied",
		[EEXIST] = "file exists",
		[ENODEV] = "the file system cannot map files",
		[ENOTDIR] = "not a directory",
		[EISDIR] = "is a directory",
		[EINVAL] = "invalid argument",
		[ENFILE] = "too many open files in the system",
		[EMFILE] = "too many open files",
		[EFBIG] = "file too large",
		[ENOSPC] = "no space left on device",
		[EROFS] = "read-only file system",
		[ENAMETOOLONG] = "file name too long",
		[ELOOP] = "too many levels of symbolic links",
		[EDQUOT] = "disk quota exceeded",
	};

	if ((unsigned)error < sizeof(messages) / sizeof(*messages) && messages[error]) {
		text_add(text, messages[error]);
		return;
	}
	text_add(text, "error ");
	text_add_decimal(text, (unsigned)error);
}

const char *text_read_number(const char *digits, unsigned base, uint64_t *number)
{
	const char *at = digits;

	*number = 0;
	for (;; at++) {
		int lower = *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at;
		const char *digit = memchr(digit_characters, lower, base);

		if (!digit)
			return at == digits ? NULL : at;
		if (__builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit - digit_characters, number))
			return NULL;
	}
}

uint64_t text_hash(uint64_t seed, const void *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		seed = (seed ^ ((const uint8_t *)bytes)[i]) * TEXT_HASH_PRIME;
	return seed;
}

bool text_starts_with_any(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
			return true;
	return false;
}
