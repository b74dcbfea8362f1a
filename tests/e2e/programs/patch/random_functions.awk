# Writes `count` functions of one number, made of random instructions, branches and short loops,
# packed with random padding. Each may only call or jump to an earlier one.
function pick(n) { return int(rand() * n) }
function earlier() { return "random_" pick(number) }
function put(text) { gsub(/; /, "\n\t", text); print "\t" text }

function step(kind) {
	if (kind == 0) put("inc %edi")
	if (kind == 1) put("bswap %rdi")
	if (kind == 2) put("imul $" pick(100000) ", %rdi, %rdi")
	if (kind == 3) put("add constant(%rip), %rdi")
	if (kind == 4) put("xor %dil, state(%rip)")
	if (kind == 5) put("lea constant(%rip), %r10; add (%r10), %rdi")
	if (kind == 6) put("lea constant(%rip), %ecx; lea constant(%rip), %edx; sub %edx, %ecx; add %rcx, %rdi")
	if (kind == 7) put("cmpb $" pick(256) ", state(%rip); adc $0, %rdi")
	if (kind == 8) put("mov %edi, -" 4 * (1 + pick(32)) "(%rsp); rolq $3, state(%rip); not %edi")
	if (kind == 9) put("test %edi, %edi; js 1f; neg %rdi; 1:")
	if (kind == 10) put("1: inc %edi; test $3, %dil; jnz 1b")
	if (kind == 11) put("shr %edi; jnc 1f; " counted "; xchg %eax, %edi; ret; 1:")
	if (kind == 12) put("cvtsi2sdl constant(%rip), %xmm2; cvttsd2si %xmm2, %eax; add %eax, %edi")
	if (kind == 13) put(pick(2) ? "nop" : "mov %edi, %ecx; and $1, %ecx; jrcxz 1f; inc %edi; 1:")
	if (kind == 14) put("call " earlier() "; mov %rax, %rdi")
	if (kind == 15) put("shr %edi; jnc 1f; " counted "; jmp " earlier() "; 1:")
	if (kind == 16) put("call *functions+" 8 * pick(number) "(%rip); mov %rax, %rdi")
	if (kind == 17) put("push %rbx; GROW 8; call " earlier() "; pop %rbx; GROW -8; xchg %rax, %rdi")
}

BEGIN {
	srand(seed)
	print "#include \"functions.inc\""
	for (number = 0; number < count; number++) {
		print "FUNCTION random_" number ", " 2 ^ pick(5)
		if (!pick(4))
			put("endbr64")
		counted = "incq counts+" 8 * number "(%rip)"
		for (steps = pick(4); steps > 0; steps--)
			step(pick(number ? 18 : 14))
		put(counted)
		put(number && !pick(4) ? "jmp " earlier() : "mov %rdi, %rax; ret")
		print "END random_" number
	}
	print "\t.data\n\t.globl functions, counts, state\n\t.hidden functions, counts, state"
	print "constant: .quad 12345\nstate: .quad 0\ncounts: .zero " 8 * count "\nfunctions:"
	for (number = 0; number < count; number++)
		put(".quad random_" number)
	put(".quad 0")
}
