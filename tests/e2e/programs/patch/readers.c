/*
 * Each `reads_` function returns its return address, in its own way. No `plain_` one looks at it.
 */
#include <alloca.h>
#include <stdlib.h>

#ifdef __clang__
#define WHOLE __attribute__((noinline))
#else
#define WHOLE __attribute__((noipa))
#endif
#define RETURN_ADDRESS __builtin_return_address(0)
#define LARGE_FRAME_BYTES 100000

WHOLE static long use(void *memory)
{
	__asm__ volatile("" : "+r"(memory) : : "memory");
	return !memory;
}

WHOLE static void *read_frame(void *const *frame)
{
	return frame[1];
}

WHOLE void *reads_at_once(long choice)
{
	(void)choice;
	return RETURN_ADDRESS;
}

WHOLE void *reads_after_calls(long choice)
{
	char local[40];

	for (long i = 0; i <= choice; i++)
		use(local + use(local));
	return RETURN_ADDRESS;
}

WHOLE void *reads_in_a_case(long choice)
{
	long local = choice;

	switch (choice + use(&local)) {
	case 0:
		return (void *)use("0");
	case 1:
		return (void *)(use("1") + 5);
	case 2:
		return (void *)(use("2") * 7);
	case 3:
		use("3");
		return RETURN_ADDRESS;
	case 4:
		return (void *)(use("4") ^ 9);
	case 5:
		abort();
	default:
		return NULL;
	}
}

WHOLE __attribute__((cold)) static void complain(void)
{
	use(NULL);
}

WHOLE void *reads_on_a_rare_path(long choice)
{
	long local = choice;

	if (choice + use(&local) != 3)
		return NULL;
	complain();
	return RETURN_ADDRESS;
}

WHOLE void *reads_beside_alloca(long choice)
{
	use(alloca(choice));
	return RETURN_ADDRESS;
}

WHOLE void *reads_on_a_realigned_stack(long choice)
{
	_Alignas(64) char local[64];

	use(local + use(alloca(choice)));
	return RETURN_ADDRESS;
}

WHOLE void *reads_above_a_large_frame(long choice)
{
	char local[LARGE_FRAME_BYTES];

	use(local + choice);
	return RETURN_ADDRESS;
}

/* As Free Pascal's get_caller_addr(get_frame) does. */
WHOLE void *reads_through_its_frame(long choice)
{
	void *found = read_frame(__builtin_frame_address(0));

	return (char *)found + use(&choice);
}

/* In an optimised library this is a jump through a slot. */
WHOLE void *reads_by_tail_call(long choice)
{
#ifdef __OPTIMIZE__
	return reads_after_calls(choice);
#else
	return reads_after_calls(choice) ? RETURN_ADDRESS : NULL;
#endif
}

WHOLE long plain_loop(long choice)
{
	long sum = 0;

	for (long i = 0; i < choice; i++)
		sum += use(&sum);
	return sum;
}

WHOLE long plain_switch(long choice)
{
	switch (choice + use(&choice)) {
	case 0:
		abort();
	case 1:
		return use("1") + 5;
	case 2:
		return use("2") * 7;
	case 3:
		return use("3") + choice;
	case 4:
		return use("4") ^ 9;
	default:
		return choice;
	}
}

WHOLE long plain_alloca(long choice)
{
	return use(alloca(choice)) + choice;
}
