#include "shared/select/punycode.h"
#include "shared/select/plain_name.h"

/* The parameters of section 5. */
#define BASE 36
#define LEAST_THRESHOLD 1
#define MOST_THRESHOLD 26
#define SKEW 38
#define FIRST_DAMPING 700
#define FIRST_BIAS 72
#define FIRST_CODE 0x80

static uint32_t take_delta(struct span *digits, uint32_t bias)
{
	uint32_t delta = 0;

	for (uint32_t weight = 1, k = BASE; !span_is_empty(*digits); k += BASE) {
		char c = span_next(digits);
		uint32_t digit = ascii_is_digit(c) ? c - '0' + MOST_THRESHOLD : c - 'a';
		uint32_t threshold = k <= bias			  ? LEAST_THRESHOLD
				     : k >= bias + MOST_THRESHOLD ? MOST_THRESHOLD
								  : k - bias;

		delta += digit * weight;
		if (digit < threshold)
			break;
		weight *= BASE - threshold;
	}
	return delta;
}

static uint32_t adapted_bias(uint32_t delta, uint32_t characters, bool is_first)
{
	uint32_t k = 0;

	delta /= is_first ? FIRST_DAMPING : 2;
	for (delta += delta / characters; delta > (BASE - LEAST_THRESHOLD) * MOST_THRESHOLD / 2;
	     k += BASE)
		delta /= BASE - LEAST_THRESHOLD;
	return k + BASE * delta / (delta + SKEW);
}

/* Puts a character before the one with this index, counted from the byte `start`. */
static void insert(struct text *text, size_t start, uint32_t index, uint32_t code)
{
	size_t end = text->length;
	size_t at = start;
	char bytes[sizeof(code)];

	for (; at < end && index; index--)
		while (++at < end && ascii_is_continuation(text->chars[at]))
			;
	plain_name_add_character(text, code);

	size_t count = text->length - end;

	memcpy(bytes, text->chars + end, count);
	memmove(text->chars + at + count, text->chars + at, end - at);
	memcpy(text->chars + at, bytes, count);
}

void punycode_decode(struct span encoded, struct text *text)
{
	struct span digits = { encoded.end, encoded.end };
	size_t start = text->length;

	while (digits.at > encoded.at && digits.at[-1] != '_')
		digits.at--;

	uint32_t characters = digits.at > encoded.at ? digits.at - encoded.at - 1 : 0;

	text_add_bytes(text, encoded.at, characters);
	for (uint32_t code = FIRST_CODE, bias = FIRST_BIAS, index = 0; !span_is_empty(digits);
	     index++) {
		uint32_t delta = take_delta(&digits, bias);

		bias = adapted_bias(delta, ++characters, !index);
		code += (index + delta) / characters;
		index = (index + delta) % characters;
		insert(text, start, index, code);
	}
}
