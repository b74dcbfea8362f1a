/* Like a virtual machine, it finds the return address of a call that its generated code made. */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define CALLS 10

/* mov %rdi, %rax; lea -16(%rsp), %rdi; push %rax; call *%rax; pop %rdx; ret */
static const uint8_t code[] = { 0x48, 0x89, 0xf8, 0x48, 0x8d, 0x7c, 0x24,
				0xf0, 0x50, 0xff, 0xd0, 0x5a, 0xc3 };

typedef uintptr_t runtime_function(const uintptr_t *return_slot);

__attribute__((noinline)) static uintptr_t runtime_entry(const uintptr_t *return_slot)
{
	return *return_slot;
}

int main(void)
{
	void *page = mmap(NULL, sizeof(code), PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uintptr_t (*generated)(runtime_function *) = page;

	memcpy(page, code, sizeof(code));
	mprotect(page, sizeof(code), PROT_READ | PROT_EXEC);
	for (int i = 0; i < CALLS; i++)
		if (generated(runtime_entry) - (uintptr_t)page >= sizeof(code))
			return 1;
	return 0;
}
