/* Whether a filter might punish a call, with the preload's interpreter as the reference. */
#include "support/random.h"
#include "support/unit.h"

#ifdef __x86_64__

#include "attach/seccomp.h"
#include <linux/audit.h>

/* The tools' archive does not hold it. */
#include "../../preload/base/filter.c" /* NOLINT(bugprone-suspicious-include) */

#define PROGRAMS 3000
#define STEPS 12
/* Numbers, arguments and constants are all below this, so that they often meet. */
#define VALUES 4

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)

static struct sock_filter random_step(struct random *random, unsigned steps_left)
{
	static const uint16_t tests[] = { BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET };
	uint32_t value = random_below(random, VALUES);
	uint16_t test = BPF_JMP | tests[random_below(random, COUNT_OF(tests))];
	uint8_t near = random_below(random, steps_left);
	uint8_t far = random_below(random, steps_left);
	const struct sock_filter choices[] = {
		LOAD(nr),
		LOAD(nr),
		LOAD(args[0]),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, value),
		BPF_STMT(BPF_ALU | BPF_ADD | BPF_K, value),
		BPF_STMT(BPF_MISC | BPF_TAX, 0),
		BPF_STMT(BPF_JMP | BPF_JA, near),
		BPF_JUMP(test | BPF_K, value, near, far),
		BPF_JUMP(test | BPF_K, value, near, far),
		BPF_JUMP(test | BPF_X, 0, near, far),
		RETURN(SECCOMP_RET_ALLOW),
		RETURN(SECCOMP_RET_TRAP),
	};

	return choices[random_below(random, COUNT_OF(choices))];
}

static void no_punishment_is_overlooked(void **state)
{
	struct random random = random_seeded(15);
	unsigned cleared = 0;

	(void)state;
	for (int round = 0; round < PROGRAMS; round++) {
		struct sock_filter program[STEPS + 1] = { [STEPS] = RETURN(SECCOMP_RET_ALLOW) };
		struct seccomp_data call = {
			(int)random_below(&random, VALUES), AUDIT_ARCH_X86_64, 0, { 0 }
		};

		for (unsigned i = 0; i < STEPS; i++)
			program[i] = random_step(&random, STEPS - i);
		if (seccomp_may_punish(program, COUNT_OF(program), call.nr))
			continue;
		cleared++;
		for (; call.args[0] < VALUES; call.args[0]++)
			assert_int_equal(filter_run(program, COUNT_OF(program), &call),
					 SECCOMP_RET_ALLOW);
	}
	assert_true(cleared > PROGRAMS / 4);
}

static void a_filter_that_kills_only_other_calls_and_cpus_is_harmless(void **state)
{
	const struct sock_filter program[] = {
		LOAD(arch),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 0, 3),
		LOAD(nr),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 7, 1, 0),
		RETURN(SECCOMP_RET_ERRNO | 1),
		RETURN(SECCOMP_RET_KILL_PROCESS),
	};

	(void)state;
	assert_false(seccomp_may_punish(program, COUNT_OF(program), 6));
	assert_true(seccomp_may_punish(program, COUNT_OF(program), 7));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_punishment_is_overlooked),
		cmocka_unit_test(a_filter_that_kills_only_other_calls_and_cpus_is_harmless),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

static void only_x86_64_attaches(void **state)
{
	(void)state;
	skip();
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(only_x86_64_attaches) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
