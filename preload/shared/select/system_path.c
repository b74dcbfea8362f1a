#include "shared/select/system_path.h"
#include "shared/text/text.h"
#include <string.h>

bool path_is_system(const char *path)
{
	/* The first two have no final slash, so that they also match lib64 and libexec. */
	static const char *const prefixes[] = { "/usr/lib",   "/lib",  "/usr/bin/",
						"/usr/sbin/", "/bin/", NULL };

	return text_starts_with_any(path, prefixes);
}

bool path_is_glibc(const char *path)
{
	static const char *const files[] = {
		"libc.so.",
		"libm.so.",
		"libmvec.so.",
		"libpthread.so.",
		"libdl.so.",
		"librt.so.",
		"libutil.so.",
		"libresolv.so.",
		"libanl.so.",
		"libnss_files.",
		"libnss_dns.",
		"libnss_compat.",
		"libc_malloc_debug.so.",
		NULL,
	};
	const char *slash = strrchr(path, '/');

	return slash && text_starts_with_any(slash + 1, files);
}

static bool is_in_file_name(char c)
{
	return c != '/';
}

struct span path_simplify(struct span path, char *out)
{
	char *start = out;

	if (span_take(&path, "/"))
		*start++ = '/';

	char *end = start;

	for (; !span_is_empty(path); span_take(&path, "/")) {
		struct span name = span_take_while(&path, is_in_file_name);

		if (span_equals(name, span_of(".."))) {
			while (end > start && *--end != '/')
				;
		} else if (!span_is_empty(name) && !span_equals(name, span_of("."))) {
			if (end > start)
				*end++ = '/';
			while (!span_is_empty(name))
				*end++ = span_next(&name);
		}
	}
	*end = '\0';
	return (struct span){ out, end };
}
