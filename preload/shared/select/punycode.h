/* Punycode (RFC 3492), in which Rust's v0 symbols hold identifiers that are not ASCII. */
#ifndef TSCPROF_SHARED_SELECT_PUNYCODE_H
#define TSCPROF_SHARED_SELECT_PUNYCODE_H

#include "shared/text/span.h"
#include "shared/text/text.h"

/* Adds the identifier in UTF-8. Rust's delimiter is `_`. Any bytes are safe. */
void punycode_decode(struct span encoded, struct text *text);

#endif
