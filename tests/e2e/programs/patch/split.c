/* Named as gcc names the half of `check` that it does not inline. */
static volatile int checked;

static void check_rest(void) __asm__("check.part.0");

__attribute__((noinline)) static void check_rest(void)
{
	checked++;
}

int main(void)
{
	check_rest();
	return checked != 1;
}
