#include "shared/settings/rank.h"
#include "shared/text/text.h"
#include <string.h>

struct placeholders {
	uint32_t rank;
	uint32_t pid;
	const char *host;
	bool tells_ranks_apart;
};

/* The extension's dot, or else the end of the name. */
static const char *extension_of(const char *name)
{
	const char *slash = strrchr(name, '/');
	const char *base = slash ? slash + 1 : name;
	const char *dot = strrchr(base, '.');

	return dot && dot != base ? dot : base + strlen(base);
}

static bool expand_placeholder(struct text *name, char letter, struct placeholders *values)
{
	if (letter == 'p' || letter == 'r') {
		text_add_decimal(name, letter == 'p' ? values->pid : values->rank);
		values->tells_ranks_apart = true;
	} else if (letter == 'h') {
		text_add(name, values->host);
	} else if (letter == '%') {
		text_add(name, "%");
	} else {
		return false;
	}
	return true;
}

static void expand(struct text *name, const char *at, const char *end, struct placeholders *values)
{
	for (; at < end; at++) {
		if (*at == '%' && expand_placeholder(name, at[1], values))
			at++;
		else
			text_add_bytes(name, at, 1);
	}
}

bool rank_trace_name(const char *output, const struct rank *rank, uint32_t pid, const char *host,
		     char *name, size_t capacity)
{
	struct placeholders values = { rank->rank < 0 ? 0 : rank->rank, pid, host, false };
	struct text text = text_over(name, capacity);
	size_t bytes = strlen(output);

	if (!bytes || output[bytes - 1] == '/') {
		expand(&text, output, output + bytes, &values);
		output = RANK_DEFAULT_TRACE;
	}

	const char *extension = extension_of(output);

	expand(&text, output, extension, &values);

	size_t stem_bytes = text.length;

	expand(&text, extension, extension + strlen(extension), &values);
	if (rank->rank >= 0 && !values.tells_ranks_apart) {
		text.length = stem_bytes;
		text_add(&text, ".");
		text_add_decimal(&text, values.rank);
		expand(&text, extension, extension + strlen(extension), &values);
	}
	return !text.overflowed;
}

void rank_add_other_name(struct text *text, const char *name, uint32_t pid, unsigned attempt)
{
	const char *extension = extension_of(name);

	text_add_bytes(text, name, extension - name);
	text_add(text, ".");
	text_add_decimal(text, pid);
	if (attempt > 1) {
		text_add(text, "-");
		text_add_decimal(text, attempt);
	}
	text_add(text, extension);
}
