#include <stdlib.h>

long make_node_calls, round_up_calls;

size_t round_up(size_t size)
{
	round_up_calls++;
	return (size + 15) & ~(size_t)15;
}

long *make_node(long value)
{
	long *node = malloc(sizeof *node);
	make_node_calls++;
	*node = value;
	return node;
}
