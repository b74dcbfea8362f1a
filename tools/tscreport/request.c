#include "tscreport/command.h"
#include <glob.h>

#define DEFAULT_TRACE "trace.bin"
#define FIRST_RANK_TRACE "trace.0.bin"
#define RANK_TRACES "trace.[0-9]*.bin"

void request_default_operands(struct request *request)
{
	static glob_t ranks;

	if (request->operands.count)
		return;
	if (!access(DEFAULT_TRACE, F_OK) || access(FIRST_RANK_TRACE, F_OK) ||
	    glob(RANK_TRACES, 0, NULL, &ranks))
		ARRAY_ADD(&request->operands, DEFAULT_TRACE);
	for (size_t i = 0; i < ranks.gl_pathc; i++)
		ARRAY_ADD(&request->operands, ranks.gl_pathv[i]);
}

struct error *request_load(struct request *request, struct profile **profile)
{
	request_default_operands(request);
	return profile_load(request->operands.items, request->operands.count, &request->profile,
			    profile);
}

void request_begin_document(const struct request *request, const struct profile *profile,
			    struct document *document)
{
	document_begin(document, request->format, stdout, profile->unit);
}

struct error *request_end_document(const struct profile *profile, struct document *document)
{
	return document_end(document, profile->warnings.items, profile->warnings.count);
}
