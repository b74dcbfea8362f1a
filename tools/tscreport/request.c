#include "tscreport/command.h"

#define DEFAULT_TRACE "trace.bin"

void request_default_operands(struct request *request)
{
	if (!request->operands.count)
		ARRAY_ADD(&request->operands, DEFAULT_TRACE);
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
