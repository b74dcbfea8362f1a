#include "tscreport/command.h"
#include "load/load.h"
#include "trace/file_names.h"

void request_default_operands(void)
{
	if (request.operands.count)
		return;
	for (char *const *path = trace_default_paths(); *path; path++)
		ARRAY_ADD(&request.operands, *path);
}

void request_take_function(const char *operand)
{
	bool looks_like_file =
		strpbrk(operand, "./") && !strpbrk(operand, "(@<") && !strstr(operand, "::");

	if (request.function || request.operands.count || looks_like_file ||
	    !access(operand, F_OK)) {
		ARRAY_ADD(&request.operands, operand);
	} else {
		request.function = operand;
		selection_add(&request.selection, operand);
	}
}

struct error *request_load(struct profile **profile)
{
	request_default_operands();

	struct error *error = profile_load(request.operands.items, request.operands.count,
					   &request.profile, profile);

	/* It may have been meant as a trace. */
	if (!error && request.function && !profile_has_selected_calls(*profile))
		return error_create("%s: no such file, and no function that was called",
				    request.function);
	return error;
}

void request_begin_document(const struct profile *profile, struct document *document)
{
	document_begin(document, request.format, stdout, profile->unit);
}

struct error *request_end_document(const struct profile *profile, struct document *document)
{
	return document_end(document, profile->warnings.items, profile->warnings.count);
}
