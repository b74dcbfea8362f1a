#include "annotate/body.h"
#include "shared/select/plain_name.h"
#include "symbols/demangle.h"
#include <inttypes.h>

bool body_at(struct sampled_file *file, uint64_t address, struct body *body)
{
	*body = (struct body){ .file = file };
	if (!binary_function_at(file->binary, address, &body->code))
		return false;
	body->weight = sampled_file_sum(file, body->code.start, body->code.end).weights[0];
	return true;
}

size_t code_stem_bytes(const char *symbol)
{
	return span_bytes(
		plain_name_strip_clone(span_over(symbol, code_bytes_before_cold(symbol))));
}

char *code_name(const struct code_symbol *code)
{
	if (!code->name)
		return memory_format("%#" PRIx64, code->start);

	AUTO_FREE char *stem = memory_copy_prefix(code->name, code_stem_bytes(code->name));

	return demangle(stem);
}
