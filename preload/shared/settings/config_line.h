/* The syntax of a config file, as people type it. */
#ifndef TSCPROF_SHARED_SETTINGS_CONFIG_LINE_H
#define TSCPROF_SHARED_SETTINGS_CONFIG_LINE_H

#include "shared/text/span.h"

struct config_reader {
	char *at; /* The text is rewritten as it is read. A NUL ends it. */
	size_t lines_read;
};

struct config_line {
	size_t number;
	struct span key;   /* without any TSCPROF_; empty on a bare line */
	const char *value; /* without quotes or a comment */
};

struct config_reader config_reader_over(char *text);

/* Passes over blank lines, comments and section headings. Returns false at the end. */
bool config_read_line(struct config_reader *reader, struct config_line *line);

#endif
