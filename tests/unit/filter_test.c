/* The preload's seccomp interpreter, with the kernel's own as the reference. */
#include "support/random.h"
#include "support/unit.h"
#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The tools' archive does not hold it. */
#include "../../preload/base/filter.c" /* NOLINT(bugprone-suspicious-include) */

#define PROGRAMS 300
#define RANDOM_STEPS 24
#define MEMORY_WORDS 2
#define VERDICT_MASK 0x7ff
#define NOT_INSTALLED (-1)
#define PICK(random, list) (list)[random_below(random, sizeof(list) / sizeof(*(list)))]
#define STEP(code, k) ((struct sock_filter)BPF_STMT(code, k))

struct program {
	struct sock_filter steps[2 * RANDOM_STEPS];
	unsigned short count;
};

static struct sock_filter random_step(struct random *random, unsigned steps_left)
{
	static const uint16_t sums[] = { BPF_ADD, BPF_SUB, BPF_MUL, BPF_AND, BPF_OR, BPF_XOR };
	static const uint16_t scalings[] = { BPF_DIV, BPF_LSH, BPF_RSH };
	static const uint16_t tests[] = { BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET };
	static const uint16_t sources[] = { BPF_K, BPF_X };
	uint32_t number = random_magnitude(random);
	uint32_t cell = random_below(random, MEMORY_WORDS);
	const struct sock_filter choices[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, args) + 4 * random_below(random, 12)),
		BPF_STMT(BPF_LDX | BPF_IMM, number),
		BPF_STMT(BPF_LDX | BPF_W | BPF_LEN, 0),
		BPF_STMT(BPF_LD | BPF_MEM, cell),
		BPF_STMT(BPF_ST, cell),
		BPF_STMT(BPF_STX, cell),
		BPF_STMT(BPF_MISC | BPF_TAX, 0),
		BPF_STMT(BPF_MISC | BPF_TXA, 0),
		BPF_STMT(BPF_ALU | BPF_NEG, 0),
		BPF_STMT(BPF_ALU | PICK(random, sums) | PICK(random, sources), number),
		BPF_STMT(BPF_ALU | PICK(random, scalings) | BPF_K, 1 + number % 7),
		BPF_STMT(BPF_JMP | BPF_JA, random_below(random, steps_left) / 4),
		BPF_JUMP(BPF_JMP | PICK(random, tests) | PICK(random, sources), number,
			 random_below(random, steps_left), random_below(random, steps_left) / 4),
	};

	return PICK(random, choices);
}

/* It fails getppid with an errno that shows what it computed, and allows all else. */
static struct program random_program(struct random *random)
{
	struct program program = {
		.steps = {
			BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
			BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 1, 0),
			BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		},
		.count = 3,
	};

	for (unsigned cell = 0; cell < MEMORY_WORDS; cell++)
		program.steps[program.count++] = STEP(BPF_ST, cell);
	for (unsigned left = RANDOM_STEPS; left; left--)
		program.steps[program.count++] = random_step(random, left);
	program.steps[program.count++] = STEP(BPF_ALU | BPF_AND | BPF_K, VERDICT_MASK);
	program.steps[program.count++] = STEP(BPF_ALU | BPF_OR | BPF_K, SECCOMP_RET_ERRNO);
	program.steps[program.count++] = STEP(BPF_RET | BPF_A, 0);
	return program;
}

static void ask_kernel(struct program *program, const __u64 *args, int *error)
{
	struct sock_fprog filter = { program->count, program->steps };

	*error = NOT_INSTALLED;
	if (!fork()) {
		if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
		    !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) {
			errno = 0;
			syscall(SYS_getppid, args[0], args[1], args[2], args[3], args[4], args[5]);
			*error = errno;
		}
		_exit(0);
	}
	assert_true(wait(NULL) > 0);
}

static void verdicts_are_the_kernels(void **state)
{
	struct random random = random_seeded(1);
	int *error = mmap(NULL, sizeof(*error), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			  -1, 0);

	(void)state;
	assert_true(error != MAP_FAILED);
	for (int i = 0; i < PROGRAMS; i++) {
		struct program program = random_program(&random);
		struct seccomp_data call = { .nr = SYS_getppid };

		random_fill(&random, call.args, sizeof(call.args));
		ask_kernel(&program, call.args, error);
		if (!i && *error == NOT_INSTALLED)
			skip();
		assert_int_equal(filter_run(program.steps, program.count, &call),
				 SECCOMP_RET_ERRNO | *error);
	}
}

static void an_unsound_program_kills(void **state)
{
	const struct sock_filter by_zero[] = {
		BPF_STMT(BPF_ALU | BPF_DIV | BPF_X, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_filter past_end[] = { BPF_STMT(BPF_JMP | BPF_JA, UINT32_MAX) };
	const struct seccomp_data call = { 0 };

	(void)state;
	assert_int_equal(filter_run(by_zero, 2, &call), SECCOMP_RET_KILL);
	assert_int_equal(filter_run(past_end, 1, &call), SECCOMP_RET_KILL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(verdicts_are_the_kernels),
		cmocka_unit_test(an_unsound_program_kills),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
