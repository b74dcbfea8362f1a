#include "shared/settings/config_file.h"
#include "shared/settings/config_line.h"
#include "shared/settings/setting_table.h"
#include <errno.h>

#define MAX_SHOWN_PATH_BYTES 160

struct config_file {
	const struct settings_host *host;
	const char *path;
	size_t bytes;
	struct settings *settings;
	struct text lists[SETTING_ID_COUNT];
};

static void add_place(struct text *text, const char *path, size_t line_number)
{
	size_t bytes = strlen(path);

	if (bytes > MAX_SHOWN_PATH_BYTES) {
		text_add(text, "...");
		path += bytes - MAX_SHOWN_PATH_BYTES;
	}
	text_add_printable(text, path, strlen(path));
	if (line_number) {
		text_add(text, ":");
		text_add_decimal(text, line_number);
	}
	text_add(text, ": ");
}

static bool extend_list(struct config_file *file, const struct setting *setting, const char *value,
			struct text *fault)
{
	struct text *list = &file->lists[setting - setting_table];
	struct settings trial;

	if (!setting_assign(setting, value, &trial, fault))
		return false;
	if (!list->chars) {
		/* Each comma takes the place of a line's end, so no list outgrows the file. */
		char *room = file->host->allocate(file->host->context, file->bytes + 1);

		if (!room) {
			text_add_error(fault, ENOMEM);
			return false;
		}
		*list = text_over(room, file->bytes + 1);
	}
	if (list->length)
		text_add(list, ",");
	text_add(list, value);
	*(const char **)((char *)file->settings + setting->offset) = list->chars;
	return true;
}

/* Taken as two patterns, `sample 64` would quietly change what is timed. */
static const struct setting *setting_without_sign(const char *bare_line)
{
	struct span rest = span_of(bare_line);
	const struct setting *setting = setting_find(span_take_while(&rest, ascii_is_word));
	struct settings trial;
	char ignored[1];
	struct text fault = text_over(ignored, sizeof(ignored));

	if (!setting || !ascii_is_space(span_peek(rest, 0)))
		return NULL;
	return setting_assign(setting, rest.at, &trial, &fault) ? setting : NULL;
}

static bool apply_bare_line(struct config_file *file, const char *value, struct text *fault)
{
	const struct setting *meant = setting_without_sign(value);

	if (!meant)
		return extend_list(file, &setting_table[SETTING_ID_symbols], value, fault);
	text_add(fault, "expected '=' after ");
	setting_add_quoted(fault, span_of(meant->key));
	return false;
}

static void describe_unknown_key(struct span key, struct text *fault)
{
	const struct setting *nearest = setting_nearest(key);

	text_add(fault, "unknown key ");
	setting_add_quoted(fault, key);
	if (nearest) {
		text_add(fault, "; did you mean ");
		setting_add_quoted(fault, span_of(nearest->key));
		text_add(fault, "?");
	}
}

static bool apply_line(struct config_file *file, const struct config_line *line, struct text *fault)
{
	if (span_is_empty(line->key))
		return apply_bare_line(file, line->value, fault);

	const struct setting *setting = setting_find(line->key);

	if (!setting) {
		describe_unknown_key(line->key, fault);
		return false;
	}
	if (!*line->value)
		return true;
	text_add(fault, setting->key);
	text_add(fault, ": ");
	if (setting == &setting_table[SETTING_ID_config]) {
		text_add(fault, "one config file cannot name another");
		return false;
	}
	if (setting->type == SETTING_LIST)
		return extend_list(file, setting, line->value, fault);
	return setting_assign(setting, line->value, file->settings, fault);
}

static char *read_text(struct config_file *file, struct text *fault)
{
	char *text = NULL;
	int status = file->host->read_file(file->host->context, file->path, &text, &file->bytes);

	if (status == 0 && !memchr(text, '\0', file->bytes))
		return text;
	add_place(fault, file->path, 0);
	text_add(fault, "cannot read the config file: ");
	if (status)
		text_add_error(fault, -status);
	else
		text_add(fault, "it holds NUL bytes; save it as UTF-8 text");
	return NULL;
}

void config_file_apply(const struct settings_host *host, const char *path,
		       struct settings *settings)
{
	struct config_file file = { .host = host, .path = path, .settings = settings };
	char complaint[SETTING_MAX_COMPLAINT_BYTES];
	struct text fault = text_over(complaint, sizeof(complaint));
	struct config_reader reader = config_reader_over(read_text(&file, &fault));

	if (!reader.at) {
		host->complain(host->context, complaint);
		return;
	}
	for (struct config_line line; config_read_line(&reader, &line);) {
		fault = text_over(complaint, sizeof(complaint));
		add_place(&fault, path, line.number);
		if (!apply_line(&file, &line, &fault))
			host->complain(host->context, complaint);
	}
}
