/*
 * A full parser would recurse. This one only tells the tokens apart and counts those that an `E`
 * closes, which is exact for types and literals. Expressions, which reach a function's own name
 * only through the signature of an enclosing template, are followed in their common forms.
 */
#include "shared/select/itanium_skip.h"
#include "shared/select/plain_name.h"
#include <stdint.h>

#define MAX_DEPTH 64

enum level {
	LEVEL_TYPES,
	LEVEL_EXPRESSION,
	LEVEL_REQUIREMENTS,
	LEVEL_NAME,
	LEVEL_SCOPES,
	LEVEL_LAMBDA,
};

struct nesting {
	unsigned depth;
	bool awaits_value;
	uint8_t levels[MAX_DEPTH];
};

static void open_level(struct nesting *nesting, enum level level)
{
	nesting->levels[nesting->depth++] = level;
}

static bool is_inside(const struct nesting *nesting, enum level level)
{
	return nesting->levels[nesting->depth - 1] == level;
}

static bool is_base36(char c)
{
	return ascii_is_digit(c) || ascii_is_upper(c);
}

/* The `0_` of `S0_`, `T0_` or `A0_`. Whatever else follows such a letter is left alone. */
static bool take_index(struct span *mangled, bool (*is_digit)(char))
{
	struct span rest = *mangled;

	span_take_while(&rest, is_digit);
	if (!span_take(&rest, "_"))
		return false;
	*mangled = rest;
	return true;
}

static bool is_value_character(char c)
{
	return ascii_is_digit(c) || ascii_is_lower(c) || c == '_';
}

/* A literal's value is digits that are no length. They come last, right before its `E`. */
static bool take_value(struct span *mangled)
{
	struct span rest = *mangled;

	span_take_while(&rest, ascii_is_digit);
	if (span_peek(rest, 0) != 'E')
		return false;
	*mangled = rest;
	return true;
}

static void skip_literal(struct span *mangled, struct nesting *nesting)
{
	bool is_symbol = span_take(mangled, "_Z");

	open_level(nesting, is_symbol ? LEVEL_NAME : LEVEL_TYPES);
	if (is_symbol)
		return;
	if (ascii_is_lower(span_peek(*mangled, 0)))
		span_take_while(mangled, is_value_character);
	else
		nesting->awaits_value = true;
}

static void skip_extended_type(struct span *mangled, struct nesting *nesting)
{
	char kind = span_next(mangled);

	if (kind == 'T' || kind == 't' || kind == 'O' || kind == 'w')
		open_level(nesting, kind == 'w' ? LEVEL_TYPES : LEVEL_EXPRESSION);
	else if (kind == 'F' && !span_is_empty(span_take_while(mangled, ascii_is_digit)))
		span_next(mangled); /* which says the kind of a floating-point type of that size */
	else if (kind == 'v' || kind == 'B' || kind == 'U')
		take_index(mangled, ascii_is_digit);
}

static void skip_operator(struct span *mangled, struct nesting *nesting)
{
	if (span_take(mangled, "cl") || span_take(mangled, "il") || span_take(mangled, "tl") ||
	    span_take(mangled, "nw") || span_take(mangled, "so")) {
		open_level(nesting, LEVEL_EXPRESSION);
	} else if (span_take(mangled, "rq") || span_take(mangled, "rQ")) {
		open_level(nesting, LEVEL_REQUIREMENTS);
	} else if (span_take(mangled, "fp") || span_take(mangled, "fL")) {
		span_skip_past(mangled, '_');
	} else if (span_take(mangled, "sr")) {
		if (ascii_is_digit(span_peek(*mangled, 0)))
			open_level(nesting, LEVEL_TYPES);
	} else {
		mangled->at++;
		if (ascii_is_lower(span_peek(*mangled, 0)) || span_peek(*mangled, 0) == 'Z')
			mangled->at++;
	}
}

/* The second letter of `aS`, for `operator=`, is no substitution. */
static void skip_operator_name(struct span *mangled)
{
	span_next(mangled);
	if (span_peek(*mangled, 0) != 'E')
		span_next(mangled);
}

/* `Ul` starts a lambda's parameters and `Ut` an unnamed type. Either ends in an index. */
static void skip_unnamed(struct span *mangled, struct nesting *nesting)
{
	if (span_take(mangled, "l"))
		open_level(nesting, LEVEL_LAMBDA);
	else if (span_take(mangled, "t"))
		take_index(mangled, ascii_is_digit);
}

/* `T0_` and `TL0_1_` refer to one. `Ty`, `Tk`, `Tn`, `Tp` and `Tt` declare one. */
static void skip_template_parameter(struct span *mangled, struct nesting *nesting)
{
	if (span_take(mangled, "L"))
		take_index(mangled, ascii_is_digit);
	if (span_take(mangled, "t"))
		open_level(nesting, LEVEL_TYPES);
	else
		take_index(mangled, ascii_is_digit);
}

static void skip_marker(struct span *mangled, struct nesting *nesting)
{
	char marker = span_next(mangled);

	switch (marker) {
	case 'E':
		if (is_inside(nesting, LEVEL_LAMBDA))
			take_index(mangled, ascii_is_digit);
		nesting->depth--;
		break;
	case 'F':
	case 'I':
	case 'J':
		open_level(nesting, LEVEL_TYPES);
		break;
	case 'N':
		open_level(nesting, LEVEL_SCOPES);
		break;
	case 'Z':
		open_level(nesting, LEVEL_NAME);
		break;
	case 'X':
		if (!is_inside(nesting, LEVEL_REQUIREMENTS))
			open_level(nesting, LEVEL_EXPRESSION);
		break;
	case 'Q': /* A constraint, which fills the rest of its list. */
		if (is_inside(nesting, LEVEL_TYPES) || is_inside(nesting, LEVEL_NAME))
			nesting->levels[nesting->depth - 1] = LEVEL_EXPRESSION;
		break;
	case 'L':
		/* Within a name it marks internal linkage. */
		if (!is_inside(nesting, LEVEL_NAME) && !is_inside(nesting, LEVEL_SCOPES))
			skip_literal(mangled, nesting);
		break;
	case 'S':
		if (!take_index(mangled, is_base36))
			span_next(mangled);
		break;
	case 'A':
		take_index(mangled, ascii_is_digit);
		break;
	case 'T':
		skip_template_parameter(mangled, nesting);
		break;
	case 'C':
		if (ascii_is_digit(span_peek(*mangled, 0)))
			mangled->at++;
		break;
	case 'D':
		skip_extended_type(mangled, nesting);
		break;
	case 'U':
		skip_unnamed(mangled, nesting);
		break;
	default:
		break;
	}
}

bool itanium_skip_list(struct span *mangled)
{
	struct nesting nesting = { .depth = 1 };

	while (nesting.depth && nesting.depth < MAX_DEPTH && !span_is_empty(*mangled)) {
		char c = *mangled->at;

		if (ascii_is_lower(c) && (is_inside(&nesting, LEVEL_EXPRESSION) ||
					  is_inside(&nesting, LEVEL_REQUIREMENTS)))
			skip_operator(mangled, &nesting);
		else if (ascii_is_lower(c) && is_inside(&nesting, LEVEL_SCOPES))
			skip_operator_name(mangled);
		else if (!ascii_is_digit(c))
			skip_marker(mangled, &nesting);
		else if (nesting.awaits_value && take_value(mangled))
			nesting.awaits_value = false;
		else
			plain_name_take_identifier(mangled);
	}
	return nesting.depth == 0;
}
