#include "everywhere.h"

#ifdef __cplusplus
template <typename Number> static Number generic(Number value)
#else
static int generic(int value)
#endif
{
	TSCPROF_SCOPE("generic");
	return value;
}

int elsewhere(void)
{
	return doubled(generic(2));
}
