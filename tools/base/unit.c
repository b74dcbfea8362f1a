#include "base/unit.h"

const char *const unit_names[UNIT_COUNT] = { "cycles", "ns", "ticks" };
