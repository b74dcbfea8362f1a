#include "subjects.h"
#include <errno.h>
#include <unistd.h>

#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

char buckets[4096];

int lookup(const char *key, long microseconds)
{
	USE(key);
	return microseconds ? usleep(microseconds) : 0;
}

void around(const char *key, void (*work)(long), long argument)
{
	work(argument);
	USE(key);
}

double scale(int times, double factor, float shift)
{
	return times * factor + shift;
}

float halve(float number)
{
	return number / 2;
}

void multiply(const int *size, const double *alpha)
{
	USE(size);
	USE(alpha);
}

void touch(const void *pointer)
{
	USE(pointer);
}

void *fail_with(int error)
{
	if (!error)
		return buckets;
	errno = error;
	return NULL;
}

long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j)
{
	return a + b + c + d + e + f + g + h + i + j;
}

int handle(double deadline, const struct request *request, size_t count)
{
	USE(request);
	return deadline > 0 ? (int)count : -1;
}

int by_value(struct request request, int after)
{
	return (int)request.length + after;
}
