#include "chains.h"

#define DEFINE_CHAIN(kind, cycles)                                              \
	__attribute__((noinline, aligned(64))) long kind##_##cycles(long value) \
	{                                                                       \
		RUN_CHAIN(kind, cycles, value);                                 \
		return value;                                                   \
	}

#define DEFINE_FAMILY(cycles, child_cycles)                  \
	DEFINE_CHAIN(child, child_cycles)                    \
	long parent_##cycles(long value)                     \
	{                                                    \
		for (int i = 0; i < 10; i++)                 \
			value = child_##child_cycles(value); \
		return value;                                \
	}

EACH_CHAIN(DEFINE_CHAIN)
EACH_FAMILY(DEFINE_FAMILY)
