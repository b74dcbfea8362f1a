#include <assert.h>

#include "shapes.h"

#ifndef RUN
#define RUN run_in_program
#endif

#define DECLARE(name) long name(long number);
EACH_SHAPE(DECLARE)

#define CHECK(name) assert(name(number) == number + 1);

void RUN(long number)
{
	EACH_SHAPE(CHECK)
}
