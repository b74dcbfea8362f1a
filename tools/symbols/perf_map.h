/* The names that a runtime such as node or java gives its generated code, in /tmp/perf-PID.map. */
#ifndef TSCPROF_TOOLS_SYMBOLS_PERF_MAP_H
#define TSCPROF_TOOLS_SYMBOLS_PERF_MAP_H

#include <stdint.h>

struct perf_map;

/*
 * It is empty if the file is missing, or is older than the process and so describes another that
 * had its pid.
 */
struct perf_map *perf_map_open(uint32_t pid, uint64_t start_realtime_ns);
void perf_map_close(struct perf_map *map);

/* Returns NULL for an address that no line covers. The name belongs to the map. */
const char *perf_map_find(const struct perf_map *map, uint64_t address);

#endif
