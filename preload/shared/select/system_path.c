#include "shared/select/system_path.h"
#include "shared/text/span.h"

bool path_is_system(const char *path)
{
	/* The first two have no final slash, so that they also match lib64 and libexec. */
	static const char *const prefixes[] = { "/usr/lib", "/lib", "/usr/bin/", "/usr/sbin/",
						"/bin/" };

	for (size_t i = 0; i < sizeof(prefixes) / sizeof(*prefixes); i++)
		if (span_starts_with(span_of(path), prefixes[i]))
			return true;
	return false;
}
