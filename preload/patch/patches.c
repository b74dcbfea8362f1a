#include "patch/patches.h"
#include "arch/moved_code.h"
#include "base/memory.h"
#include "base/sys.h"
#include "choose/patch_policy.h"
#include "elf/caller_reading.h"
#include "elf/objects.h"
#include "patch/module/edits.h"
#include "patch/module_loading.h"
#include "patch/patch_findings.h"
#include "patch/patch_rules.h"
#include "record/pacing.h"
#include "run/identity.h"
#include "run/run.h"
#include "shared/select/pattern.h"
#include <string.h>

/* The directory of a process's threads has two links, and one for each thread. */
#define LINKS_WITH_ONE_THREAD 3

/* Any instruction that a patch overwrites ends within this much of a function. */
#define HIDDEN_BYTES 16

struct patched_function {
	struct definition definition;
	struct wrapper *wrapper;
	struct patched_function *next;
};

static bool has_other_threads(void)
{
	struct stat status;

	return sys_stat("/proc/self/task", 0, &status) || status.st_nlink != LINKS_WITH_ONE_THREAD;
}

static struct wrapper *add_function(struct object *object, const struct patch_target *target,
				    uintptr_t body)
{
	const char *name = target->symbol.name;
	struct patched_function *function = memory_keep(sizeof(*function));

	if (!function)
		return NULL;

	struct definition *definition = &function->definition;

	/* Any hook stays with the slots, which lead here afterwards. */
	*definition = (struct definition){ name,
					   target->symbol.address,
					   object,
					   .patch_rules = &patch_rules,
					   .patched_bytes = target->symbol.bytes,
					   .flags = DEFINITION_PATCHED };
	definition_describe(definition);
	/*
	 * The rest is read at its first call, but by then the patch hides any jump that comes
	 * first.
	 */
	if (code_jumps_to_caller_reader(object, definition->address,
					definition->address + (target->symbol.bytes < HIDDEN_BYTES
								       ? target->symbol.bytes
								       : HIDDEN_BYTES)))
		definition->reads_caller = true;
	if (!(function->wrapper = wrapper_add(definition, ROLE_TIMED, body)))
		return NULL;
	function->next = object->patches->functions;
	object->patches->functions = function;
	return function->wrapper;
}

static uintptr_t make_stub(void *context, const struct patch_target *target, uintptr_t body)
{
	const struct candidates *candidates = context;
	struct wrapper *wrapper = candidates->details[target - candidates->targets].wrapper;

	if (wrapper)
		sites_set_target(wrapper, body);
	else
		wrapper = add_function(candidates->object, target, body);
	return wrapper ? wrapper_stub(wrapper) : 0;
}

static void find_earlier_wrappers(const struct patches *patches, struct candidates *candidates)
{
	for (const struct patched_function *at = patches->functions; at; at = at->next) {
		const struct patch_target *target =
			candidates_at(candidates, at->definition.address);

		if (target)
			candidates->details[target - candidates->targets].wrapper = at->wrapper;
	}
}

static struct patch_request request_for(struct object *object, const struct elf_file *file)
{
	return (struct patch_request){
		.load_bias = object->load_bias,
		.segments = object->segments,
		.segment_count = object->segment_count,
		.page_bytes = page_bytes,
		.system_call = sys_call,
		.file = file->fd,
		.may_be_running = object->is_late && has_other_threads(),
		.only_plans = run.is_attaching,
		.has_shadow_stack = !arch_can_return_elsewhere(),
		.stubs = (uintptr_t)arch_wrapper_stubs,
		.moved_code = (uintptr_t)arch_moved_code,
	};
}

/* Labels count too: hand-written code may be entered there. */
static size_t list_code_symbols(const struct symbols *symbols, struct code_symbol *list)
{
	size_t count = 0;

	for (struct symbol symbol = { 0 }; symbols_next(symbols, &symbol);)
		if (object_holds_code(symbols->object, symbol.address) &&
		    (symbol_is_function(symbol.entry) ||
		     (ELF64_ST_TYPE(symbol.entry->st_info) == STT_NOTYPE && symbol.name[0] != '$')))
			list[count++] = (struct code_symbol){ symbol.address, symbol.entry->st_size,
							      symbol.name };
	return count;
}

/* Each load of an object has the same names, and writes them to the same place. */
static bool keep_names(struct patches *patches, struct candidates *candidates)
{
	size_t bytes = 0;

	for (size_t i = 0; i < candidates->count; i++)
		bytes += strlen(candidates->targets[i].symbol.name) + 1;

	char *at = bytes == patches->names_bytes ? patches->names : memory_keep(bytes);

	if (!at)
		return false;
	patches->names = at;
	patches->names_bytes = bytes;
	for (size_t i = 0; i < candidates->count; i++, at += bytes) {
		const char **name = &candidates->targets[i].symbol.name;

		bytes = strlen(*name) + 1;
		*name = memcpy(at, *name, bytes);
	}
	return true;
}

static void refuse_all(struct candidates *candidates, const char *refusal)
{
	for (struct patch_target *at = candidates->targets;
	     at < candidates->targets + candidates->count; at++) {
		if (at->is_wanted && !at->refusal) {
			at->refusal = refusal;
			at->is_refused_here = true;
		}
	}
}

static void patch(struct candidates *candidates, const struct symbols *symbols)
{
	const char *refusal;
	const struct patch_module *module = patch_module_load(&refusal);
	struct object *object = candidates->object;
	struct patch_request request = request_for(object, &symbols->file);
	size_t list_bytes = candidates->capacity * sizeof(struct code_symbol);
	struct code_symbol *list = memory_map(list_bytes);

	if (!object->patches)
		object->patches = memory_keep(sizeof(struct patches));
	if (module && list && object->patches && keep_names(object->patches, candidates)) {
		find_earlier_wrappers(object->patches, candidates);
		request.symbols = list;
		request.symbol_count = list_code_symbols(symbols, list);
		request.targets = candidates->targets;
		request.target_count = candidates->count;
		request.make_stub = make_stub;
		request.context = candidates;
		object->patches->candidates = *candidates;
		object->patches->result = module->patch(&request);
	} else {
		refuse_all(candidates, module ? "there was no memory to patch it" : refusal);
	}
	memory_unmap(list, list_bytes);
}

/* The library was reloaded in the same place before we saw it go, so even its code serves again. */
static bool patch_again(struct object *object)
{
	const char *refusal;
	struct elf_file file;

	if (run.is_attaching || (object->patches->listed && *run.awaits_edits))
		return true;
	object_file_open(&file, object);

	struct patch_request request = request_for(object, &file);
	bool is_patched =
		patch_module_load(&refusal)->patch_again(&request, object->patches->result.edits);

	elf_file_close(&file);
	return is_patched;
}

static void release(struct patches *patches)
{
	struct patch_result result = patches->result;
	const char *refusal;

	for (size_t i = 0; patches->listed && i < result.edits->count; i++)
		patches->listed[i].bytes = 0;
	patches->listed = NULL;
	patches->result = (struct patch_result){ 0 };
	patch_module_load(&refusal)->release(&result);
	candidates_deinit(&patches->candidates);
	word_table_deinit(&patches->split, &memory_scratch);
	patches->knows_split = false;
}

void patches_add(struct object *object)
{
	struct symbols symbols;
	struct candidates candidates;

	if (patches_of(object) && patch_again(object))
		return;
	if (patches_of(object))
		release(object->patches);
	if (!policy_needs_symbols(object))
		return;
	symbols_init(&symbols, object);
	if (candidates_init(&candidates, object, &symbols)) {
		if (candidates.wanted_count)
			patch(&candidates, &symbols);
		else if (symbols.file.header && object->is_new_to_run)
			identity_set_no_patch(object);
		patch_findings_write(&candidates, &symbols);
	} else {
		run_count_loss(LOSS_DEFINITIONS, 1);
	}
	if (!patches_of(object))
		candidates_deinit(&candidates);
	else if (run.may_skip)
		patch_rules_list_split(object->patches);
	symbols_deinit(&symbols);
}

bool patches_are_in(const struct object *object, const struct object *now)
{
	return patches_of(object) && edits_are_applied(object->patches->result.edits, now);
}

void patches_withdraw(struct object *object)
{
	if (!object->patches)
		return;
	for (const struct patched_function *at = object->patches->functions; at; at = at->next)
		pacing_withdraw(&at->definition);
	if (patches_of(object))
		release(object->patches);
}

void patches_restore(struct object *object, uintptr_t distance)
{
	if (!object->patches)
		return;
	for (struct patched_function *at = object->patches->functions; at; at = at->next) {
		at->definition.address += distance;
		pacing_restore(&at->definition);
	}
}

bool patches_cover(const struct object *definer, const char *name, uintptr_t address)
{
	const struct patch_target *target =
		patches_of(definer) ? candidates_at(&definer->patches->candidates, address) : NULL;

	if (!target || !target->is_wanted || target->refusal)
		return false;

	/* An indirect function and the one that it chose have a row each. */
	const Elf64_Sym *symbol = dynamic_find_function(&definer->dynamic, name, address);

	return !symbol || !symbol_is_indirect(symbol);
}
