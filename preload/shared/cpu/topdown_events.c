/* The codes and model numbers are those of the tables in Linux's tools/perf/pmu-events. */
#include "shared/cpu/topdown_events.h"

enum {
	SANDY_BRIDGE,
	SKYLAKE,
	ICE_LAKE,
	SAPPHIRE_RAPIDS,
	ZEN_4,
	ZEN_5,
};

#define CYCLES \
	[TOPDOWN_TOTAL] = { COUNTER_CYCLES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, NULL }
#define RAW(role, name, code) [TOPDOWN_##role] = { "topdown-" name, PERF_TYPE_RAW, code, NULL }

#define BEFORE_ICE_LAKE(cpu, recovery_code)                            \
	{                                                              \
		CYCLES, RAW(RETIRED, cpu "-retired", 0x02c2),          \
			RAW(FRONT_END, cpu "-front-end", 0x019c),      \
			RAW(ISSUED, cpu "-issued", 0x010e),            \
			RAW(RECOVERY, cpu "-recovery", recovery_code), \
	}

/* Slots lost to the sibling thread are the rest, which leaves one of six counters free. */
#define ZEN(cpu)                                                       \
	{                                                              \
		CYCLES, RAW(RETIRED, cpu "-retired", 0xc1),            \
			RAW(FRONT_END, cpu "-front-end", 0x1000001a0), \
			RAW(BACK_END, cpu "-back-end", 0x100001ea0),   \
			RAW(ISSUED, cpu "-issued", 0x07aa),            \
	}

/* Ordinary counters: the metrics register has 8 bits a share, too few to take differences of. */
#define SINCE_ICE_LAKE(cpu, dropped_code)                                               \
	{                                                                               \
		RAW(TOTAL, cpu "-slots", 0x01a4), RAW(RETIRED, cpu "-retired", 0x02c2), \
			RAW(FRONT_END, cpu "-front-end", 0x019c),                       \
			RAW(BACK_END, cpu "-back-end", 0x02a4),                         \
			RAW(DROPPED, cpu "-dropped", dropped_code),                     \
	}

const struct topdown_method topdown_methods[TOPDOWN_METHOD_COUNT] = {
	[SANDY_BRIDGE] = { 4, BEFORE_ICE_LAKE("snb", 0x0100030d) },
	[SKYLAKE] = { 4, BEFORE_ICE_LAKE("skl", 0x010d) },
	[ICE_LAKE] = { 1, SINCE_ICE_LAKE("icl", 0x100d) },
	[SAPPHIRE_RAPIDS] = { 1, SINCE_ICE_LAKE("spr", 0x10ad) },
	[ZEN_4] = { 6, ZEN("zen4") },
	[ZEN_5] = { 8, ZEN("zen5") },
};

#define INTEL_CORE_FAMILY 6

/* Each list ends with 0. */
static const uint8_t *const intel_models[] = {
	/* to Broadwell */
	[SANDY_BRIDGE] = (const uint8_t[]){ 0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d,
					    0x47, 0x4f, 0x56, 0 },
	/* to Comet Lake and Cooper Lake */
	[SKYLAKE] = (const uint8_t[]){ 0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6, 0 },
	/* to Tiger Lake and Rocket Lake */
	[ICE_LAKE] = (const uint8_t[]){ 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7, 0 },
	/* to Granite Rapids, and the performance cores of Alder, Raptor and Meteor Lake */
	[SAPPHIRE_RAPIDS] = (const uint8_t[]){ 0x8f, 0xcf, 0xad, 0xae, 0x97, 0x9a, 0xb7, 0xba, 0xbf,
					       0xaa, 0xac, 0 },
};

static const struct {
	uint8_t family;
	uint8_t first_model;
	uint8_t last_model;
	uint8_t method;
} amd_models[] = {
	{ 0x19, 0x10, 0x1f, ZEN_4 }, { 0x19, 0x60, 0xaf, ZEN_4 }, { 0x1a, 0x00, 0x2f, ZEN_5 },
	{ 0x1a, 0x40, 0x4f, ZEN_5 }, { 0x1a, 0x60, 0x7f, ZEN_5 },
};

static const struct topdown_method *intel_method(unsigned model)
{
	for (size_t method = 0; method < sizeof(intel_models) / sizeof(*intel_models); method++)
		for (const uint8_t *known = intel_models[method]; *known; known++)
			if (*known == model)
				return &topdown_methods[method];
	return NULL;
}

static const struct topdown_method *amd_method(struct cpu_model cpu)
{
	for (size_t i = 0; i < sizeof(amd_models) / sizeof(*amd_models); i++)
		if (cpu.family == amd_models[i].family && cpu.model >= amd_models[i].first_model &&
		    cpu.model <= amd_models[i].last_model)
			return &topdown_methods[amd_models[i].method];
	return NULL;
}

const struct topdown_method *topdown_method_for(struct cpu_model cpu)
{
	if (cpu.vendor == CPU_VENDOR_INTEL && cpu.family == INTEL_CORE_FAMILY)
		return intel_method(cpu.model);
	return cpu.vendor == CPU_VENDOR_AMD ? amd_method(cpu) : NULL;
}
