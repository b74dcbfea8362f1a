/* An x86-64 function of known layout, whose loop PADDING bytes of nops move. */
#include "burn.h"

#ifndef PADDING
#define PADDING 2
#endif

#define QUOTE(text) #text
#define TEXT(macro) QUOTE(macro)

void placed(long rounds);

__asm__(".text\n"
	".p2align 6\n"
	".type placed, @function\n"
	"placed:\n"
	"	.cfi_startproc\n"
	"	mov %rdi, %rax\n"
	"	xor %edx, %edx\n"
	"	test %rax, %rax\n"
	"	{disp32} js placed.cold\n" /* ends at byte 14 */
	"1:	.nops " TEXT(
		PADDING) "\n"
			 "2:	add %rax, %rdx\n"
			 "	sub $1, %rax\n"
			 "	jnz 2b\n" /* a loop of 9 bytes */
			 "	ret\n"
			 "3:	neg %rax\n" /* out of line: it branches back, and is no loop */
			 "	jmp 1b\n"
			 "	.cfi_endproc\n"
			 ".size placed, . - placed\n"
			 ".p2align 6\n"
			 ".type placed.cold, @function\n"
			 "placed.cold:\n"
			 "	jmp 3b\n"
			 ".size placed.cold, . - placed.cold\n");

int main(void)
{
	FOR_MS(2 * BURN_MS)
	placed(200000);
}
