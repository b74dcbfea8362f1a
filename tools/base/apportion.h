/* Divides a whole number in proportion to some shares, so that the parts add up to it exactly. */
#ifndef TSCPROF_TOOLS_BASE_APPORTION_H
#define TSCPROF_TOOLS_BASE_APPORTION_H

#include <math.h>
#include <stdint.h>

/* What is still to be given out, and the sum of the shares that are still to come. */
struct apportioning {
	uint64_t left;
	double shares;
};

/* A sum of shares is this far from exact, so the last one may seem a little less than the rest. */
#define APPORTION_SLACK 1e-9

static inline uint64_t apportion(struct apportioning *whole, double share)
{
	if (!(share > 0))
		return 0;

	double part = round((double)whole->left * share / whole->shares);
	uint64_t given = part < (double)whole->left && share < (1 - APPORTION_SLACK) * whole->shares
				 ? (uint64_t)part
				 : whole->left;

	whole->left -= given;
	whole->shares -= share;
	return given;
}

#endif
