/* Streams JSON, so that a document of any length takes no memory. */
#ifndef TSCPROF_TOOLS_TABLE_JSON_H
#define TSCPROF_TOOLS_TABLE_JSON_H

#include "table/table.h"
#include <stdio.h>

struct json_writer {
	FILE *stream;
	bool is_tight; /* no spaces */
	bool needs_comma;
	bool needs_newline;
};

/* A key is one of our own names, or any text; it is NULL inside an array and at the top. */
void json_open(struct json_writer *writer, const char *key, char bracket);
void json_close(struct json_writer *writer, char bracket);
void json_put(struct json_writer *writer, const char *key, struct datum datum);
/* For a number that is text already. */
void json_put_literal(struct json_writer *writer, const char *key, const char *text);

/* Starts the next item on a line of its own. */
void json_break(struct json_writer *writer);

#endif
