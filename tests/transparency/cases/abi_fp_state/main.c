#include "lib.h"
#include <assert.h>
#include <stdio.h>

static int same(struct fp_state a, struct fp_state b)
{
	return a.mxcsr == b.mxcsr && a.x87 == b.x87;
}

int main(void)
{
	const struct fp_state initial = { 0x1f80, 0x037f };
	const struct fp_state up_trapping = { 0xc040, 0x0a40 }; /* also flush-to-zero, 53 bits */
	const struct fp_state down_masked = { 0x3f80, 0x077f };

	assert(same(get_state(), initial)); /* no sticky flag was raised before main */
	for (int i = 0; i < 25000; i++) {
		set_state(up_trapping);
		assert(same(exchange_state(down_masked), up_trapping));
		assert(same(exchange_state(up_trapping), down_masked));
		assert(same(get_state(), up_trapping));
	}
	set_state(initial);
	printf("calls exchange_state %ld\nok\n", exchange_state_calls);
}
