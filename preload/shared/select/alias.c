#include "shared/select/alias.h"

/*
 * What glibc's headers rename for large files, by putting `64` somewhere in the name. Only a list
 * can tell these from a program's own crc64 or base64.
 */
static const char large_file_names[][sizeof("posix_fallocate")] = {
	"aio_cancel",	 "aio_error",
	"aio_fsync",	 "aio_read",
	"aio_return",	 "aio_suspend",
	"aio_write",	 "alphasort",
	"creat",	 "fallocate",
	"fcntl",	 "fgetpos",
	"fopen",	 "freopen",
	"fseeko",	 "fsetpos",
	"fstat",	 "fstatat",
	"fstatfs",	 "fstatvfs",
	"ftello",	 "ftruncate",
	"fts_children",	 "fts_close",
	"fts_open",	 "fts_read",
	"fts_set",	 "ftw",
	"getdirentries", "getrlimit",
	"glob",		 "globfree",
	"lio_listio",	 "lockf",
	"lseek",	 "lstat",
	"mkostemp",	 "mkostemps",
	"mkstemp",	 "mkstemps",
	"mmap",		 "nftw",
	"open",		 "openat",
	"posix_fadvise", "posix_fallocate",
	"pread",	 "preadv",
	"preadv2",	 "prlimit",
	"pwrite",	 "pwritev",
	"pwritev2",	 "readdir",
	"readdir_r",	 "scandir",
	"scandirat",	 "sendfile",
	"setrlimit",	 "stat",
	"statfs",	 "statvfs",
	"tmpfile",	 "truncate",
	"versionsort",
};

/* Each follows `__`, and marks the behaviour of one standard. */
static const char standards[][sizeof("isoc99_")] = { "isoc99_", "isoc23_", "xpg_", "sysv_" };

/* These follow no rule. Those with an `x` are from before glibc 2.33, and take a version first. */
static const struct {
	char linked[sizeof("__fxstatat64")];
	char written[sizeof("sigsetjmp")];
} irregulars[] = {
	{ "__sigsetjmp", "sigsetjmp" }, { "_setjmp", "setjmp" },     { "preadv64v2", "preadv2" },
	{ "pwritev64v2", "pwritev2" },	{ "__xstat", "stat" },	     { "__xstat64", "stat" },
	{ "__fxstat", "fstat" },	{ "__fxstat64", "fstat" },   { "__lxstat", "lstat" },
	{ "__lxstat64", "lstat" },	{ "__fxstatat", "fstatat" }, { "__fxstatat64", "fstatat" },
};

/* Returns the first place that holds the part, or NULL. */
static const char *find(struct span text, const char *part)
{
	for (; !span_is_empty(text); text.at++)
		if (*text.at == *part && span_starts_with(text, part))
			return text.at;
	return NULL;
}

static struct span without_variant_marks(struct span symbol)
{
	struct span inner = symbol;

	if (!span_take(&inner, "__"))
		return symbol;
	for (size_t i = 0; i < sizeof(standards) / sizeof(*standards); i++)
		if (span_take(&inner, standards[i]))
			return inner;
	return span_take_suffix(&inner, "_chk") || span_take_suffix(&inner, "_2") ? inner : symbol;
}

static struct span without_large_file_mark(struct span name)
{
	const char *mark = find(name, "64");

	for (size_t i = 0; mark && i < sizeof(large_file_names) / sizeof(*large_file_names); i++) {
		struct span listed = span_of(large_file_names[i]);
		size_t before = mark - name.at;

		if (span_bytes(listed) + strlen("64") == span_bytes(name) &&
		    !memcmp(listed.at, name.at, before) &&
		    !memcmp(listed.at + before, mark + strlen("64"), span_bytes(listed) - before))
			return listed;
	}
	return name;
}

static bool is_in_fortran_name(char c)
{
	return ascii_is_lower(c) || ascii_is_digit(c) || c == '_';
}

/* An external procedure gains an underscore, and a contained one a number, as does a nested C one.
 */
static struct span without_fortran_marks(struct span symbol)
{
	if (span_is_empty(symbol) || (symbol.end[-1] != '_' && !ascii_is_digit(symbol.end[-1])))
		return symbol;

	struct span rest = symbol;
	struct span name = span_take_while(&rest, is_in_fortran_name);

	if (!ascii_is_lower(span_peek(name, 0)))
		return symbol;
	if (span_is_empty(rest))
		span_take_suffix(&name, "_");
	else if (!span_take(&rest, ".") || span_is_empty(span_take_while(&rest, ascii_is_digit)))
		return symbol;
	return span_is_empty(rest) ? name : symbol;
}

bool alias_split_fortran(struct span symbol, struct span *module, struct span *procedure)
{
	const char *mark = span_take(&symbol, "__") ? find(symbol, "_MOD_") : NULL;

	if (!mark || mark == symbol.at || mark + strlen("_MOD_") == symbol.end)
		return false;
	*module = (struct span){ symbol.at, mark };
	*procedure = (struct span){ mark + strlen("_MOD_"), symbol.end };
	return true;
}

struct span alias_of(struct span symbol)
{
	struct span module;
	struct span procedure;
	bool may_be_irregular = span_starts_with(symbol, "_") || span_starts_with(symbol, "p");

	if (alias_split_fortran(symbol, &module, &procedure))
		return procedure;
	for (size_t i = 0; may_be_irregular && i < sizeof(irregulars) / sizeof(*irregulars); i++)
		if (span_peek(symbol, 2) == irregulars[i].linked[2] &&
		    span_equals(symbol, span_of(irregulars[i].linked)))
			return span_of(irregulars[i].written);
	return without_fortran_marks(without_large_file_mark(without_variant_marks(symbol)));
}

bool alias_moves_arguments(struct span symbol)
{
	static const char parts[][sizeof("printf_chk")] = { "printf_chk", "syslog_chk", "__fget",
							    "__fread",	  "__recv",	"xstat" };

	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
		if (find(symbol, parts[i]))
			return true;
	return false;
}
