#ifdef __aarch64__
#define VECTOR_CONVENTION __attribute__((aarch64_vector_pcs))
#else
#define VECTOR_CONVENTION
#endif

typedef double lanes __attribute__((vector_size(16)));

extern int halve_calls;
VECTOR_CONVENTION lanes halve_lanes(lanes values);
double halve(double value);
