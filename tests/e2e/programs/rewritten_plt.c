/*
 * A library that stands in for a linker with `-z mark-plt` and a loader that rewrites PLTs. The
 * resolver of its indirect function runs once its slots are filled and before any constructor,
 * which is when glibc does that. With -DJMPABS it writes the jump that only CPUs with APX can run.
 */
#include <link.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define PAGE_BYTES 4096
#define ENTRY_BYTES 16
#define DIRECT_JUMP_BYTES 5
#define INT3 0xcc

extern char __ehdr_start[]
	__attribute__((visibility("hidden"))); /* NOLINT(bugprone-reserved-identifier) */
long labs(long value);

static int was_rewritten;

static void protect(const void *address, long access)
{
	long number = SYS_mprotect;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"((uintptr_t)address & -PAGE_BYTES), "S"(PAGE_BYTES), "d"(access)
			 : "rcx", "r11", "memory");
}

static void write_jump(volatile uint8_t *entry, uintptr_t target)
{
#ifdef JMPABS
	const uint8_t opcode[] = { 0xd5, 0x00, 0xa1 };
	uint64_t operand = target;
#else
	const uint8_t opcode[] = { 0xe9 };
	uint32_t operand = target - (uintptr_t)entry - DIRECT_JUMP_BYTES;
#endif

	for (size_t i = 0; i < ENTRY_BYTES; i++)
		entry[i] = i < sizeof(opcode) ? opcode[i] : INT3;
	for (size_t i = 0; i < sizeof(operand); i++)
		entry[sizeof(opcode) + i] = operand >> 8 * i;
}

/* labs() has the only slot with a name, and that comes first. */
static void rewrite(void)
{
	const Elf64_Dyn *tag = _DYNAMIC;
	uint8_t *entry;

	while (tag->d_tag != DT_JMPREL)
		tag++;
	__asm__("lea labs@PLT(%%rip), %0" : "=r"(entry));

	Elf64_Rela *relocation = (void *)tag->d_un.d_ptr;
	uint8_t *jump = entry;

	while (*jump != 0xff && *jump != 0xf2)
		jump++;
	protect(relocation, PROT_READ | PROT_WRITE);
	relocation->r_addend = jump - (uint8_t *)__ehdr_start;
	protect(entry, PROT_READ | PROT_WRITE | PROT_EXEC);
	write_jump(entry, *(uintptr_t *)(__ehdr_start + relocation->r_offset));
	protect(entry, PROT_READ | PROT_EXEC);
	was_rewritten = 1;
}

static int check(void)
{
	return was_rewritten;
}

__attribute__((used)) static int (*resolve(void))(void)
{
	rewrite();
	return check;
}

static int has_rewritten(void) __attribute__((ifunc("resolve")));

long walk(long steps)
{
	long sum = 0;

	while (steps--)
		sum += labs(-1);
	return has_rewritten() ? sum : 0;
}
