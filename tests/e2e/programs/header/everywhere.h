#include <tscprof.h>

int elsewhere(void);

inline int doubled(int value)
{
	TSCPROF_SCOPE("inline");
	TSCPROF_BEGIN("inner");
	value *= 2;
	TSCPROF_END("inner");
	return value;
}
