/* Times as logs have them. Each is in nanoseconds since 1970, and is local unless it says
 * otherwise. */
#ifndef TSCPROF_TOOLS_BASE_WALL_TIME_H
#define TSCPROF_TOOLS_BASE_WALL_TIME_H

#include "base/words.h"

/* "2027-01-02 16:04:12.345", with a T or without seconds, and with any Z, UTC or +01:00; or
 * @SECONDS. */
bool wall_time_read(const char *text, int64_t *wall_ns);

/* "16:04" or "16:04:12.345", as the nanoseconds that a clock shows since midnight. */
bool wall_time_read_clock(const char *text, int64_t *clock_ns);

/* When local clocks showed that, so many days after the day of `wall_ns`. */
int64_t wall_time_on_day(int64_t wall_ns, int days, int64_t clock_ns);

/* 16:04:12.345, with so many digits of the fraction */
struct words wall_time_clock(int64_t wall_ns, int digits);
/* 2027-01-02 16:04:12.345 */
struct words wall_time_dated(int64_t wall_ns, int digits);
/* 2027-01-02T16:04:12.345678+01:00, for programs */
struct words wall_time_iso(int64_t wall_ns);

#endif
