/* The two wire types of protocol buffers that pprof's format uses. All zeros is empty. */
#ifndef TSCPROF_TOOLS_EXPORT_PROTOBUF_H
#define TSCPROF_TOOLS_EXPORT_PROTOBUF_H

#include "base/array.h"
#include <stdint.h>

typedef ARRAY(uint8_t) protobuf;

/* Without a field number, for the items of a packed list. */
void protobuf_add_varint(protobuf *message, uint64_t number);

void protobuf_add_number(protobuf *message, unsigned field, uint64_t number);
void protobuf_add_bytes(protobuf *message, unsigned field, const void *bytes, size_t count);

/* Adds a message or a packed list, and frees it. */
void protobuf_add_nested(protobuf *message, unsigned field, protobuf *nested);

#endif
