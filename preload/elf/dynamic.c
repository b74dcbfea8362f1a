#include "elf/dynamic.h"
#include <string.h>

/* Older elf.h files lack these. */
#define TAG_RELR_BYTES 35
#define TAG_RELR 36
#define WORD_BITS 64

struct gnu_hash {
	uint32_t bucket_count;
	uint32_t first_symbol;
	uint32_t bloom_words;
	uint32_t bloom_shift;
	uint64_t bloom[];
};

struct sysv_hash {
	uint32_t bucket_count;
	uint32_t symbol_count;
	uint32_t buckets[]; /* The chains follow. */
};

struct query {
	const char *name;
	uintptr_t address;
	bool any_type;
};

static void parse_entry(struct dynamic *dynamic, Elf64_Dyn *entry)
{
	uintptr_t value = entry->d_un.d_val;
	/* The loader adds the bias in place, unless the section is read-only. */
	void *pointer = (void *)(value < dynamic->load_bias ? value + dynamic->load_bias : value);

	switch (entry->d_tag) {
	case DT_SYMTAB:
		dynamic->symbols = pointer;
		break;
	case DT_STRTAB:
		dynamic->strings = pointer;
		break;
	case DT_GNU_HASH:
		dynamic->gnu_hash = pointer;
		break;
	case DT_HASH:
		dynamic->sysv_hash = pointer;
		break;
	case DT_PLTGOT:
		dynamic->plt_got = pointer;
		break;
	case DT_RELA:
		dynamic->relocations = pointer;
		break;
	case DT_RELASZ:
		dynamic->relocation_count = value / sizeof(Elf64_Rela);
		break;
	case DT_RELACOUNT:
		dynamic->relative_count = value;
		break;
	case TAG_RELR:
		dynamic->packed_relocations = pointer;
		break;
	case TAG_RELR_BYTES:
		dynamic->packed_count = value / sizeof(uint64_t);
		break;
	case DT_JMPREL:
		dynamic->call_relocations = pointer;
		dynamic->call_relocations_tag = entry;
		break;
	case DT_PLTRELSZ:
		dynamic->call_count = value / sizeof(Elf64_Rela);
		break;
	default:
		break;
	}
}

void dynamic_parse(struct dynamic *dynamic, uintptr_t load_bias, Elf64_Dyn *section)
{
	*dynamic = (struct dynamic){ .load_bias = load_bias };
	for (; section && section->d_tag != DT_NULL; section++)
		parse_entry(dynamic, section);
}

static bool answers(const struct dynamic *dynamic, uint32_t index, const struct query *query)
{
	const Elf64_Sym *symbol = &dynamic->symbols[index];

	if (symbol->st_shndx == SHN_UNDEF || !(query->any_type || symbol_is_function(symbol)))
		return false;
	if (query->address && !symbol_is_indirect(symbol) &&
	    dynamic->load_bias + symbol->st_value != query->address)
		return false;
	return strcmp(dynamic_name(dynamic, symbol), query->name) == 0;
}

static const uint32_t *gnu_buckets(const struct gnu_hash *table)
{
	return (const uint32_t *)(table->bloom + table->bloom_words);
}

/* A symbol's hash, in which the lowest bit marks the end of a chain. */
static uint32_t gnu_chain_entry(const struct gnu_hash *table, uint32_t index)
{
	return gnu_buckets(table)[table->bucket_count + index - table->first_symbol];
}

static uint32_t find_by_gnu_hash(const struct dynamic *dynamic, const struct query *query)
{
	const struct gnu_hash *table = (const struct gnu_hash *)dynamic->gnu_hash;
	uint32_t hash = 5381;

	for (const char *at = query->name; *at; at++)
		hash = hash * 33 + (uint8_t)*at;
	for (uint32_t i = gnu_buckets(table)[hash % table->bucket_count]; i; i++) {
		if ((gnu_chain_entry(table, i) | 1) == (hash | 1) && answers(dynamic, i, query))
			return i;
		if (gnu_chain_entry(table, i) & 1)
			break;
	}
	return 0;
}

static uint32_t find_by_sysv_hash(const struct dynamic *dynamic, const struct query *query)
{
	const struct sysv_hash *table = (const struct sysv_hash *)dynamic->sysv_hash;
	uint32_t hash = 0;

	for (const char *at = query->name; *at; at++) {
		hash = (hash << 4) + (uint8_t)*at;
		hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
	}

	uint32_t i = table->buckets[hash % table->bucket_count];

	while (i && !answers(dynamic, i, query))
		i = table->buckets[table->bucket_count + i];
	return i;
}

static const Elf64_Sym *find(const struct dynamic *dynamic, struct query query)
{
	uint32_t index = 0;

	if (dynamic->gnu_hash && dynamic->gnu_hash[0])
		index = find_by_gnu_hash(dynamic, &query);
	else if (dynamic->sysv_hash && dynamic->sysv_hash[0])
		index = find_by_sysv_hash(dynamic, &query);
	return index ? &dynamic->symbols[index] : NULL;
}

const Elf64_Sym *dynamic_find_function(const struct dynamic *dynamic, const char *name,
				       uintptr_t address)
{
	return find(dynamic, (struct query){ .name = name, .address = address });
}

void *dynamic_find_address(const struct dynamic *dynamic, const char *name)
{
	const Elf64_Sym *symbol = find(dynamic, (struct query){ .name = name, .any_type = true });

	return symbol ? (void *)(dynamic->load_bias + symbol->st_value) : NULL;
}

/*
 * A PLT's relocations are in the order of its slots, so the search begins where that would put it.
 */
static const char *name_among(const struct dynamic *dynamic, const Elf64_Rela *relocations,
			      size_t count, uintptr_t slot)
{
	uintptr_t offset = slot - dynamic->load_bias;
	size_t at = count ? (offset - relocations->r_offset) / sizeof(uintptr_t) % count : 0;

	for (size_t left = count; left; left--, at = at + 1 < count ? at + 1 : 0)
		if (relocations[at].r_offset == offset)
			return dynamic_name(dynamic, dynamic_symbol_of(dynamic, &relocations[at]));
	return NULL;
}

const char *dynamic_slot_name(const struct dynamic *dynamic, uintptr_t slot)
{
	return name_among(dynamic, dynamic->call_relocations, dynamic->call_count, slot)
		       ?: name_among(dynamic, dynamic->relocations + dynamic->relative_count,
				     dynamic->relocation_count - dynamic->relative_count, slot);
}

size_t dynamic_symbol_count(const struct dynamic *dynamic)
{
	if (dynamic->sysv_hash)
		return ((const struct sysv_hash *)dynamic->sysv_hash)->symbol_count;
	if (!dynamic->gnu_hash)
		return 0;

	const struct gnu_hash *table = (const struct gnu_hash *)dynamic->gnu_hash;
	uint32_t last = 0;

	for (uint32_t i = table->bucket_count; i-- && !last;)
		last = gnu_buckets(table)[i];
	if (!last)
		return table->first_symbol;
	while (!(gnu_chain_entry(table, last) & 1))
		last++;
	return last + 1;
}

/* An even entry is the address of a word; an odd one is a bitmap of the 63 words that follow. */
void dynamic_visit_packed(const struct dynamic *dynamic,
			  void (*visit)(void *context, uintptr_t *word), void *context)
{
	uintptr_t *word = NULL;

	for (size_t i = 0; i < dynamic->packed_count; i++) {
		uint64_t entry = dynamic->packed_relocations[i];

		if (!(entry & 1)) {
			word = (uintptr_t *)(dynamic->load_bias + entry);
			visit(context, word++);
		} else if (word) {
			for (uint64_t bits = entry >> 1; bits; bits &= bits - 1)
				visit(context, word + __builtin_ctzll(bits));
			word += WORD_BITS - 1;
		}
	}
}
