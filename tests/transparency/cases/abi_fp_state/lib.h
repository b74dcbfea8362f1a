struct fp_state {
	unsigned mxcsr;
	unsigned short x87;
};

static inline struct fp_state get_state(void)
{
	struct fp_state s;
	__asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(s.mxcsr), "=m"(s.x87));
	return s;
}

static inline void set_state(struct fp_state s)
{
	__asm__ volatile("fnclex; ldmxcsr %0; fldcw %1" : : "m"(s.mxcsr), "m"(s.x87));
}

extern long exchange_state_calls;
struct fp_state exchange_state(struct fp_state next);
