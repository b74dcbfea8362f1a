enum {
	LANES = 4
};
typedef double vec __attribute__((vector_size(8 * LANES)));

extern long weigh_calls;
vec weigh(vec a, vec b, vec c, vec d, vec e, vec f, vec g, vec h);
