#include "shared/select/value_plan.h"
#include "shared/format/value_type.h"
#include "shared/select/pattern.h"
#include "shared/select/plain_name.h"
#include "shared/select/prototypes.h"

/* Beyond this, an argument's place on the stack is not read without asking whether it exists. */
#define MAX_PLAIN_ARGUMENT 8

static bool is_same(const struct value_recipe *left, const struct value_recipe *right)
{
	return left->source == right->source && left->kind == right->kind &&
	       left->read_count == right->read_count && left->first_bit == right->first_bit &&
	       left->is_in_integer_register == right->is_in_integer_register &&
	       !memcmp(left->offsets, right->offsets, sizeof(left->offsets));
}

static unsigned stage_of(const struct value_recipe *recipe)
{
	return !value_recipe_is_argument(recipe) + (recipe->source == VALUE_SOURCE_ERRNO);
}

static void add(struct value_plan *plan, struct value_recipe recipe)
{
	if (recipe.source == VALUE_SOURCE_ERRNO)
		recipe.kind = FIELD_ERRNO;
	for (unsigned i = 0; i < plan->count; i++)
		if (is_same(&plan->recipes[i], &recipe))
			return;

	unsigned at = plan->count++;

	for (; at && stage_of(&plan->recipes[at - 1]) > stage_of(&recipe); at--)
		plan->recipes[at] = plan->recipes[at - 1];
	plan->recipes[at] = recipe;
	plan->argument_count += !stage_of(&recipe);
}

static uint32_t source_of(const struct value_plan *plan)
{
	const struct value_recipe *only = plan->recipes;

	if (!plan->count)
		return VALUE_SOURCE_NONE;

	/* A tuple that tells only one size is kept as that size, and so needs the sign too. */
	const uint32_t sign = only->is_unsigned ? VALUE_IS_UNSIGNED : 0;

	if (plan->count > 1 || only->kind != FIELD_SIZE || !value_recipe_is_direct(only) ||
	    (only->source > MAX_PLAIN_ARGUMENT && only->source != VALUE_SOURCE_RETURN))
		return VALUE_SOURCE_TUPLE | sign;
	return only->source | only->bytes << VALUE_BYTES_SHIFT | sign;
}

const char *value_plan_obstacle(const struct value_item *item, const struct value_subject *subject)
{
	const struct value_recipe *recipe = &item->recipe;
	const char *symbol = subject->symbol;
	const bool is_untyped = span_is_empty(item->type);

	if (item->member_key || recipe->is_in_integer_register ||
	    recipe->source == VALUE_SOURCE_ERRNO)
		return NULL;
	if (subject->is_patched && value_item_is_by_position(item) &&
	    symbol[pattern_symbol_bytes(symbol)])
		return "is a clone, whose arguments the optimiser may have moved; name the parameter";
	if (subject->is_patched && recipe->source == VALUE_SOURCE_RETURN &&
	    (is_untyped || item->has_names) && plain_name_may_lack_result(span_of(symbol)))
		return VALUE_MAY_LACK_RESULT;
	if (subject->is_glibc && is_untyped && !item->has_names && value_recipe_is_direct(recipe) &&
	    prototype_denies_integer(symbol, subject->object_path, recipe->source))
		return "has no known type for it; give one unless it is a long double or complex";
	return NULL;
}

uint32_t value_plan_make(const char *list, struct value_subject subject, struct value_plan *plan)
{
	struct span rest = span_of(list);
	struct value_item item;
	bool has_result = false;
	bool has_member = false; /* It replaces the item that it stands before. */

	*plan = (struct value_plan){ .result.source = VALUE_SOURCE_RETURN };
	for (uint16_t place = 0; plan->count < TUPLE_MAX_FIELDS && value_spec_take(&rest, &item);
	     place++) {
		struct value_recipe *recipe = &item.recipe;
		bool applies = !has_member && !item.fault && !item.has_names &&
			       value_item_matches(&item, &subject);

		has_member = item.member_key && (has_member || applies);
		if (!applies || recipe->source == VALUE_SOURCE_NONE ||
		    value_plan_obstacle(&item, &subject))
			continue;
		recipe->item = place;
		if (subject.is_glibc && span_is_empty(item.type) && value_recipe_is_direct(recipe))
			prototype_apply(subject.symbol, recipe);
		if (recipe->source == VALUE_SOURCE_RETURN && value_recipe_is_direct(recipe)) {
			plan->result = *recipe;
			has_result = true;
		}
		add(plan, *recipe);
	}

	uint32_t source = source_of(plan);

	if (value_is_tuple(source) && subject.is_glibc &&
	    prototype_apply(subject.symbol, &plan->result) && has_result &&
	    prototype_sets_errno(subject.symbol))
		add(plan,
		    (struct value_recipe){ .item = FIELD_NO_ITEM, .source = VALUE_SOURCE_ERRNO });
	return source;
}
