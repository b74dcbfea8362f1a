/* Small pieces of English. Each result lives until the end of the expression that made it. */
#ifndef TSCPROF_TOOLS_BASE_WORDS_H
#define TSCPROF_TOOLS_BASE_WORDS_H

#include "base/array.h"
#include <stdbool.h>
#include <stdint.h>

struct words {
	char text[96];
};

/* A number from here up has three digits without a fraction. */
#define WORDS_FRACTION_BELOW 99.95

struct words words_format(const char *format, ...) PRINTF_LIKE(1);
/* 1,234,567 */
struct words words_number(uint64_t number);

/* 1 process; 2 processes */
struct words words_count(uint64_t number, const char *singular);

/* Times are put into words only here. In a sentence: 34 ms; 0.17 s; 2.5 h */
struct words words_duration(double ns);
/* With three digits, so that a column lines up: 34.0 ms; 170 ms. A fraction is of nanoseconds. */
struct words words_duration_in_table(double ns, bool shows_fraction);
/* A moment on a profile's time base, in seconds, as --from and --to take it: 0.279857579 */
struct words words_moment(double ns);

/* Appends to a string from the heap, which may be NULL at first. */
void words_append(char **string, const char *format, ...) PRINTF_LIKE(2);

/* The first few of many things: "a, b, c and 17 more". */
struct word_list {
	char *shown;
	size_t count;
};

void word_list_add(struct word_list *list, const char *format, ...) PRINTF_LIKE(2);

/* Whether further items are only counted. */
bool word_list_is_full(const struct word_list *list);

/* The caller frees the text, and the list is empty again. */
char *word_list_take(struct word_list *list);

#endif
