#include "export/protobuf.h"

#define VARINT_BITS 7
#define VARINT_CONTINUES (1U << VARINT_BITS)
#define WIRE_TYPE_BITS 3
#define WIRE_VARINT 0
#define WIRE_BYTES 2

void protobuf_add_varint(protobuf *message, uint64_t number)
{
	for (; number >= VARINT_CONTINUES; number >>= VARINT_BITS)
		ARRAY_ADD(message, (uint8_t)(number | VARINT_CONTINUES));
	ARRAY_ADD(message, (uint8_t)number);
}

void protobuf_add_number(protobuf *message, unsigned field, uint64_t number)
{
	protobuf_add_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
	protobuf_add_varint(message, number);
}

void protobuf_add_bytes(protobuf *message, unsigned field, const void *bytes, size_t count)
{
	protobuf_add_varint(message, field << WIRE_TYPE_BITS | WIRE_BYTES);
	protobuf_add_varint(message, count);
	for (size_t i = 0; i < count; i++)
		ARRAY_ADD(message, ((const uint8_t *)bytes)[i]);
}

void protobuf_add_nested(protobuf *message, unsigned field, protobuf *nested)
{
	protobuf_add_bytes(message, field, nested->items, nested->count);
	ARRAY_FREE(nested);
}
