#include "symbols/named_value.h"
#include "base/words.h"
#include "shared/select/value_plan.h"
#include "symbols/parameters.h"
#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>

#define SPAN_FORMAT "%.*s"
#define SPAN_WORDS(span) (int)span_bytes(span), (span).at

/* What the steps so far have led to. */
struct walk {
	struct span taken; /* those steps, as typed */
	struct type type;
	char *address; /* of the memory that holds it, as an expression; NULL for registers */
	struct piece pieces[PARAMETER_MAX_PIECES];
	uint64_t first_bit; /* within either */
	unsigned bit_count; /* 0 unless it is a bit-field */
	bool is_result;
};

static void walk_deinit(struct walk *walk)
{
	free(walk->address);
}

/* Returns the register that holds the value, and makes `first_bit` count within that. */
static const struct piece *find_piece(struct walk *walk)
{
	for (struct piece *at = walk->pieces; at < walk->pieces + PARAMETER_MAX_PIECES; at++) {
		if (walk->first_bit < (uint64_t)at->bytes * CHAR_BIT)
			return at->number && walk->first_bit < CHAR_BIT * WORD_BYTES ? at : NULL;
		walk->first_bit -= (uint64_t)at->bytes * CHAR_BIT;
	}
	return NULL;
}

/* The expression for the word that the value begins in. */
static struct error *read_word(struct walk *walk, char **word)
{
	if (walk->address) {
		*word = memory_format("%s->%" PRIu64, walk->address, walk->first_bit / CHAR_BIT);
		walk->first_bit %= CHAR_BIT;
		return NULL;
	}

	const struct piece *piece = find_piece(walk);

	if (!piece)
		return error_create("is not passed " SPAN_FORMAT ": it was optimised out",
				    SPAN_WORDS(walk->taken));
	if (piece->is_float && walk->type.kind != TYPE_FLOAT)
		return error_create("gets " SPAN_FORMAT " in a floating-point register",
				    SPAN_WORDS(walk->taken));
	*word = walk->is_result ? memory_copy_string("ret")
				: memory_format(piece->is_float ? "arg%u" : "@%u", piece->number);
	return NULL;
}

static struct error *follow_pointer(struct walk *walk)
{
	char *word = NULL;

	if (walk->type.kind != TYPE_POINTER && walk->type.kind != TYPE_REFERENCE)
		return error_create("has " SPAN_FORMAT ", which is no pointer",
				    SPAN_WORDS(walk->taken));

	struct error *error = read_word(walk, &word);

	free(walk->address);
	walk->address = word;
	walk->type = type_target(walk->type);
	return error;
}

/* ---- The base ---- */

/* Counts as argN does, so it gives only a parameter that has an integer register to itself. */
static bool is_argument(const struct parameter *parameter, unsigned number)
{
	return parameter->passing == PASSED_IN_REGISTERS && !parameter->pieces[0].is_float &&
	       parameter->pieces[0].number == number && !parameter->pieces[1].bytes;
}

static struct error *begin_at_parameter(struct walk *walk, const struct parameter *parameter)
{
	if (parameter->passing == PASSED_UNKNOWN)
		return error_create("gets " SPAN_FORMAT " in an unknown place, or not at all",
				    SPAN_WORDS(walk->taken));
	memcpy(walk->pieces, parameter->pieces, sizeof(walk->pieces));
	if (parameter->passing == PASSED_ON_STACK) {
		walk->address = memory_copy_string("@");
		walk->first_bit = parameter->stack_offset * CHAR_BIT;
	}

	char *word = NULL;
	struct error *error = parameter->is_indirect ? read_word(walk, &word) : NULL;

	if (word) {
		free(walk->address);
		walk->address = word;
	}
	walk->type = parameter->type;
	return error;
}

static struct error *begin_at_result(struct walk *walk, struct type type)
{
	walk->is_result = true;
	walk->type = type;
	walk->pieces[0] = (struct piece){ WORD_BYTES, 1, type.kind == TYPE_FLOAT };
	if (type.kind == TYPE_VOID)
		return error_create("returns nothing");
	return type.kind == TYPE_STRUCT ? error_create("returns a struct, which cannot be recorded")
					: NULL;
}

static struct error *begin_among(struct walk *walk, const parameter_array *parameters,
				 unsigned source)
{
	AUTO_FREE char *names = NULL;

	ARRAY_EACH(parameter, parameters) {
		if (source ? is_argument(parameter, source)
			   : span_equals(span_of(parameter->name ?: ""), walk->taken))
			return begin_at_parameter(walk, parameter);
		if (parameter->name)
			words_append(&names, "%s%s", names ? ", " : "; it has ", parameter->name);
	}
	return error_create("has no parameter " SPAN_FORMAT "%s", SPAN_WORDS(walk->taken),
			    names ?: "");
}

/* ---- Steps ---- */

/* A struct's own members hide those of its bases. `names` gains those that were passed over. */
static bool enter_member(struct walk *walk, struct span name, char **names, unsigned depth)
{
	AUTO_ARRAY member_array members = { 0 };
	const struct walk outer = *walk;

	if (walk->type.kind == TYPE_STRUCT && depth < TYPE_MAX_DEPTH)
		type_list_members(walk->type, &members);
	for (int wants_name = 1; wants_name >= 0; wants_name--) {
		ARRAY_EACH(member, &members) {
			if ((member->name != NULL) != wants_name)
				continue;
			walk->type = member->type;
			walk->first_bit = outer.first_bit + member->first_bit;
			walk->bit_count = member->bit_count;
			if (member->name ? span_equals(span_of(member->name), name)
					 : enter_member(walk, name, names, depth + 1))
				return true;
			if (member->name)
				words_append(names, "%s%s", *names ? ", " : "; it has ",
					     member->name);
		}
	}
	*walk = outer;
	return false;
}

static struct error *check_known(const struct walk *walk)
{
	if (walk->type.kind != TYPE_UNKNOWN && walk->type.kind != TYPE_VOID)
		return NULL;
	return error_create("has no full description of the type%s%s that " SPAN_FORMAT " leads to",
			    type_name(walk->type) ? " " : "", type_name(walk->type) ?: "",
			    SPAN_WORDS(walk->taken));
}

/* As in a debugger, `.` and `->` may stand for each other. */
static struct error *take_field(struct walk *walk, struct span name)
{
	AUTO_FREE char *names = NULL;
	struct error *error = walk->type.kind == TYPE_POINTER ? follow_pointer(walk) : NULL;

	if (error || (error = check_known(walk)) || enter_member(walk, name, &names, 0))
		return error;
	return error_create("has no field " SPAN_FORMAT " in " SPAN_FORMAT "%s", SPAN_WORDS(name),
			    SPAN_WORDS(walk->taken), names ?: "");
}

static struct error *take_element(struct walk *walk, uint64_t index)
{
	struct error *error = NULL;

	if (walk->type.kind == TYPE_ARRAY)
		walk->type = type_target(walk->type);
	else
		error = follow_pointer(walk);
	walk->first_bit += index * walk->type.bytes * CHAR_BIT;
	if (error || !index || (error = check_known(walk)) || walk->type.bytes)
		return error;
	return error_create("has " SPAN_FORMAT " with a shape that only the run decides",
			    SPAN_WORDS(walk->taken));
}

static struct error *follow_reference(struct walk *walk)
{
	return walk->type.kind == TYPE_REFERENCE ? follow_pointer(walk) : NULL;
}

static struct error *take_step(struct walk *walk, struct span *rest)
{
	const bool is_index = span_take(rest, "[");
	const bool is_field = !is_index && (span_take(rest, "->") || span_take(rest, "."));
	const struct span word = span_take_while(rest, ascii_is_word);

	if (is_index && span_take(rest, "]"))
		return take_element(walk, strtoull(word.at, NULL, 10));
	if (is_field && !ascii_is_digit(*word.at))
		return take_field(walk, word);
	return error_create("cannot be given both names and offsets");
}

/* ---- The value ---- */

/* Whoever names a std::string means its characters. This is where libstdc++ has them. */
static void enter_string(struct walk *walk)
{
	AUTO_FREE char *names = NULL;

	if (span_starts_with(span_of(type_name(walk->type) ?: ""), "basic_string<char,") &&
	    enter_member(walk, span_of("_M_dataplus"), &names, 0))
		enter_member(walk, span_of("_M_p"), &names, 0);
}

/* Empty if it has none. */
static struct words natural_type(struct type type, bool may_be_text)
{
	const unsigned bits = type.bytes * CHAR_BIT;
	const bool is_text = may_be_text &&
			     (type.kind == TYPE_POINTER || type.kind == TYPE_ARRAY) &&
			     type_target(type).is_character;

	switch (type.kind) {
	case TYPE_INTEGER:
		return words_format("%c%u", type.is_unsigned ? 'u' : 'i', bits);
	case TYPE_ENUM:
		return words_format("id");
	case TYPE_FLOAT:
		return words_format("f%u", bits);
	case TYPE_ARRAY:
		if (is_text && type.bytes && type.bytes <= VALUE_USUAL_STRING_BYTES)
			return words_format("char%u", (unsigned)type.bytes);
		return words_format("%s", is_text ? "str" : "ptr");
	case TYPE_POINTER:
	case TYPE_STRUCT:
		return words_format("%s", is_text ? "str" : "ptr");
	default:
		return (struct words){ "" };
	}
}

static struct error *write_address(struct walk *walk, const struct value_recipe *recipe,
				   char **expression)
{
	if (!walk->address || (recipe->kind != FIELD_POINTER && recipe->kind != FIELD_STRING))
		return error_create("has " SPAN_FORMAT
				    ", which is not one value; name a part of it",
				    SPAN_WORDS(walk->taken));
	*expression = memory_format("%s+%" PRIu64, walk->address, walk->first_bit / CHAR_BIT);
	return NULL;
}

static struct error *write_number(struct walk *walk, const struct value_recipe *recipe,
				  char **expression)
{
	const uint64_t bits = walk->bit_count ?: walk->type.bytes * CHAR_BIT;

	if ((recipe->kind == FIELD_FLOAT) != (walk->type.kind == TYPE_FLOAT) ||
	    (recipe->kind == FIELD_FLOAT && recipe->bytes != walk->type.bytes))
		return error_create("has " SPAN_FORMAT " as another kind of number",
				    SPAN_WORDS(walk->taken));

	struct error *error = read_word(walk, expression);

	if (!error && (walk->first_bit || (bits < CHAR_BIT * WORD_BYTES &&
					   bits != (uint64_t)recipe->bytes * CHAR_BIT)))
		words_append(expression, "%%%" PRIu64 "%%%" PRIu64, walk->first_bit, bits);
	return error;
}

static struct error *write_value(struct walk *walk, const struct value_item *item,
				 char **expression)
{
	if (item->recipe.kind != FIELD_POINTER)
		enter_string(walk);

	/* Nobody expects that `ret` alone puts text into a trace. */
	const struct words natural = natural_type(walk->type, item->has_names);
	struct span type = span_is_empty(item->type) ? span_of(natural.text) : item->type;
	struct value_recipe recipe = { 0 };

	if (!value_spec_set_type(&recipe, type))
		return error_create("has " SPAN_FORMAT " as a type that cannot be recorded",
				    SPAN_WORDS(walk->taken));

	/* An id has the width and the sign that the program gave it. */
	if (recipe.kind == FIELD_ID)
		value_spec_set_type(&recipe, type = span_of(walk->type.is_unsigned ? "uid" : "id"));

	struct error *error = (walk->type.kind >= TYPE_STRUCT ? write_address : write_number)(
		walk, &recipe, expression);

	if (!error)
		words_append(expression, "/" SPAN_FORMAT, SPAN_WORDS(type));
	return error;
}

/* ---- The whole item ---- */

static struct error *walk_item(const struct value_item *item, struct type result,
			       const parameter_array *parameters, char **expression)
{
	const unsigned source = item->recipe.source;
	struct span rest = item->label;
	unsigned stars = 0;

	while (span_take(&rest, "*"))
		stars++;

	CLEANUP(walk_deinit) struct walk walk = { .taken = span_take_while(&rest, ascii_is_word) };
	struct error *error = source == VALUE_SOURCE_RETURN
				      ? begin_at_result(&walk, result)
				      : begin_among(&walk, parameters, source);

	error = error ?: follow_reference(&walk);
	while (!error && !span_is_empty(rest)) {
		error = take_step(&walk, &rest) ?: follow_reference(&walk);
		walk.taken.end = rest.at;
	}
	for (; !error && stars--; walk.taken.at--)
		error = take_element(&walk, 0);
	return error ?: write_value(&walk, item, expression);
}

/* An assembler, or a compiler under -g1, describes a function without its signature. */
static bool lacks_types(Dwarf_Die *function, struct type result, const parameter_array *parameters)
{
	return (result.kind == TYPE_VOID || result.kind == TYPE_UNKNOWN) && !parameters->count &&
	       !die_flag(function, DW_AT_prototyped);
}

struct error *named_value_resolve(struct binary *binary, const struct code_symbol *symbol,
				  const struct value_item *item, char **expression)
{
	const struct value_recipe *recipe = &item->recipe;
	AUTO_ARRAY parameter_array parameters = { 0 };
	Dwarf_Die function;
	Dwarf_Addr entry;

	if (symbol->is_indirect ||
	    !debug_info_function(binary_debug_info(binary), symbol, &function, &entry))
		return item->has_names ? error_create("%s", binary_debug_fault(binary)
								    ?: "has no debug information")
				       : NULL;
	parameters_list(binary, symbol, &function, entry, &parameters);

	const struct type result = type_of(binary, &function);

	if (recipe->source == VALUE_SOURCE_RETURN && parameters_may_lack_result(symbol, &function))
		return error_create(VALUE_MAY_LACK_RESULT);
	if (recipe->source != VALUE_SOURCE_RETURN &&
	    parameters_may_have_left(&parameters, recipe->source,
				     recipe->kind == FIELD_FLOAT && !recipe->read_count))
		return error_create(
			"may have had its arguments moved by the optimiser; name the parameter");
	if (value_item_is_by_position(item) ||
	    (!item->has_names && lacks_types(&function, result, &parameters)))
		return NULL;
	return walk_item(item, result, &parameters, expression);
}
