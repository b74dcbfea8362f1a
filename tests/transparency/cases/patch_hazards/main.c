#include <assert.h>
#include <stdio.h>

#define ROUNDS 100

typedef long function(long number);
function hazard_shared_body, near_entrant, hazard_far_entry, far_entrant, hazard_long_loop,
	hazard_cold_loop, hazard_table, flag_giver, flag_taker, red_zone_giver, faller,
	inline_data_giver, thunk_user;

int main(void)
{
	static function *const functions[] = {
		hazard_shared_body, near_entrant,     hazard_far_entry, far_entrant,
		hazard_long_loop,   hazard_cold_loop, hazard_table,	flag_giver,
		flag_taker,	    red_zone_giver,   faller,		inline_data_giver,
		thunk_user,
	};

	for (long number = 0; number < ROUNDS; number++)
		for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++)
			assert(functions[i](number) == number + 1);
	printf("calls plain %d\ncalls hazard_shared_body %d\nok\n", ROUNDS, ROUNDS);
}
