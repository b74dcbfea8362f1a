#include "shared/select/system_path.h"
#include "shared/text/text.h"

bool path_is_system(const char *path)
{
	/* The first two have no final slash, so that they also match lib64 and libexec. */
	static const char *const prefixes[] = { "/usr/lib",   "/lib",  "/usr/bin/",
						"/usr/sbin/", "/bin/", NULL };

	return text_starts_with_any(path, prefixes);
}
