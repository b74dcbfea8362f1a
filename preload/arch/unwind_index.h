/* An object's .eh_frame_hdr, which lists the functions that have unwind rules. */
#ifndef TSCPROF_ARCH_UNWIND_INDEX_H
#define TSCPROF_ARCH_UNWIND_INDEX_H

#include <stdint.h>
#include <string.h>

struct unwind_index {
	uint8_t form[4];
	int32_t table;
	uint32_t count;
	struct {
		int32_t code;
		int32_t description;
	} functions[];
};

struct unwind_description {
	uint32_t bytes;
	uint32_t common_distance;
	int32_t code;
	uint32_t code_bytes;
	uint8_t augmentation_bytes;
	uint8_t rules[];
};

/* 0 for NULL, or for an unfamiliar form. */
static inline uint32_t unwind_index_count(const struct unwind_index *index)
{
	/* Version 1, with the encodings that every linker uses. */
	static const uint8_t usual[] = { 1, 0x1b, 0x03, 0x3b };

	return index && memcmp(index->form, usual, sizeof(usual)) == 0 ? index->count : 0;
}

static inline const struct unwind_description *unwind_index_at(const struct unwind_index *index,
							       uint32_t position)
{
	return (const void *)((const char *)index + index->functions[position].description);
}

#endif
