/* Small pieces of English. Each result lives until the end of the expression that made it. */
#ifndef TSCPROF_TOOLS_BASE_WORDS_H
#define TSCPROF_TOOLS_BASE_WORDS_H

#include "base/array.h"
#include <stdbool.h>
#include <stdint.h>

struct words {
	char text[96];
};

/* 1,234,567 */
struct words words_number(uint64_t number);

/* 1 process; 2 processes */
struct words words_count(uint64_t number, const char *singular);

/* 34 ms; 0.17 s; 2.5 h */
struct words words_duration(double ns);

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
