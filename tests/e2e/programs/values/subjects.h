/* Functions whose values are recorded. */
#include <stddef.h>
#include <stdint.h>

struct header {
	uint16_t port;
	unsigned urgent : 1;
};

struct request {
	long serial;
	struct header header;
	uint32_t length;
	const char *path;
	char method[4];
	double weight;
	struct request *next;
	union {
		int code;
		float share;
	};
};

extern char buckets[4096];

/* It takes about so many microseconds. */
int lookup(const char *key, long microseconds);
void around(const char *key, void (*work)(long), long argument);
double scale(int times, double factor, float shift);
float halve(float number);
void multiply(const int *size, const double *alpha);
void touch(const void *pointer);
void *fail_with(int error);
long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j);
int handle(double deadline, const struct request *request, size_t count);
int by_value(struct request request, int after);
