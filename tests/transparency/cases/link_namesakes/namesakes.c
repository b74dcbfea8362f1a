#define NAMESAKE(name)                                 \
	long name(long first, long second, long third) \
	{                                              \
		return first + second + third;         \
	}

NAMESAKE(clone)
NAMESAKE(longjmp)
NAMESAKE(mlockall)
NAMESAKE(prctl)
