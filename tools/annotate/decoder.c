#include "annotate/decoder.h"
#include <elf.h>
#include <inttypes.h>

/* Far above any compiler's functions, and so most likely data under a function's name. */
#define MAX_FUNCTION_MIB 4

const struct decoder *decoder_for(unsigned machine)
{
	if (machine == EM_X86_64)
		return &decoder_x86_64;
	return machine == EM_AARCH64 ? &decoder_aarch64 : NULL;
}

struct error *decode_range(const struct binary *binary, unsigned machine, uint64_t start,
			   uint64_t end, decoded_array *instructions)
{
	const struct decoder *decoder = decoder_for(machine);
	const uint8_t *code = binary_bytes(binary, start, end - start);

	if (!decoder || binary_machine(binary) != machine)
		return error_create("its file is not for the x86-64 or aarch64 CPU of the trace");
	if (!decoder->decode)
		return error_create("this tscprof was built without %s, the decoder for its CPU",
				    decoder->library);
	if (!code)
		return error_create("its file has no code at %#" PRIx64, start);
	if (end - start > MAX_FUNCTION_MIB << 20)
		return error_create("it is larger than %d MiB", MAX_FUNCTION_MIB);
	return decoder->decode(code, end - start, start, instructions);
}
