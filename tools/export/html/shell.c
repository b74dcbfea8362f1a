#include "export/html/shell.h"
#include "base/memory.h"
#include <resolv.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

/* Defines a string that holds the files, one after another. */
#define EMBED(name, files)                                               \
	extern const char(name)[] __attribute__((visibility("hidden"))); \
	__asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection\n")
#define FILES_OF_PAGE(names) ".irp name, " names "\n.incbin \"tools/export/page/\\name\"\n.endr\n"

EMBED(page_markup, FILES_OF_PAGE("page.html"));
EMBED(page_style, FILES_OF_PAGE("page.css"));
/* Each comes after those that it imports. */
EMBED(page_script,
      FILES_OF_PAGE("dom.js, data.js, state.js, numbers.js, names.js, glossary.js, order.js, "
		    "table.js, charts.js, flame.js, summary.js, functions.js, pane.js, calls.js, "
		    "details.js, report.js, comparison.js, page.js"));

#define DATA_MARK "@DATA@"
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
/* Higher levels take twice as long to save a tenth. */
#define GZIP_LEVEL 3

/* Writes the markup up to the mark, and returns what follows it. */
static const char *write_until(FILE *stream, const char *markup, const char *mark)
{
	const char *at = strstr(markup, mark);

	fwrite(markup, 1, at - markup, stream);
	return at + strlen(mark);
}

void shell_begin(FILE *stream)
{
	const char *markup = write_until(stream, page_markup, "@STYLE@");

	fputs(page_style, stream);
	write_until(stream, markup, DATA_MARK);
}

/* Only a < can end a script or begin a comment in it, and in JSON it lies inside a string. */
void shell_add_plain(FILE *stream, const char *name, const char *json)
{
	fprintf(stream, "<script type=\"application/json\" id=\"data/%s\">", name);
	for (const char *end; *(end = strchrnul(json, '<')); json = end + 1) {
		fwrite(json, 1, end - json, stream);
		fputs("\\u003c", stream);
	}
	fprintf(stream, "%s</script>\n", json);
}

void shell_add_packed(FILE *stream, const char *name, const char *bytes, size_t count)
{
	z_stream gzip = { .next_in = (const Bytef *)bytes, .avail_in = count };

	if (deflateInit2(&gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		memory_exhausted();

	size_t room = deflateBound(&gzip, count);
	AUTO_FREE Bytef *packed = memory_check(malloc(room));
	AUTO_FREE char *text = memory_check(malloc(2 * room));

	gzip.next_out = packed;
	gzip.avail_out = room;
	deflate(&gzip, Z_FINISH);
	b64_ntop(packed, gzip.total_out, text, 2 * room);
	deflateEnd(&gzip);
	fprintf(stream, "<script type=\"application/gzip\" id=\"data/%s\">%s</script>\n", name,
		text);
}

/* The modules become one, in which whatever they import is in scope already. */
static void write_without_imports(FILE *stream, const char *script)
{
	for (const char *end; (end = strchr(script, '\n')); script = end + 1)
		if (strncmp(script, "import ", strlen("import ")) != 0)
			fwrite(script, 1, end + 1 - script, stream);
}

void shell_end(FILE *stream)
{
	const char *markup = strstr(page_markup, DATA_MARK) + strlen(DATA_MARK);

	markup = write_until(stream, markup, "@SCRIPT@");
	write_without_imports(stream, page_script);
	fputs(markup, stream);
}
