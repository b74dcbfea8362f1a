#include "views/diff/student.h"
#include <math.h>

#define BISECTIONS 52

/* The chance that |t| exceeds sqrt(freedom) * tan(angle): a finite series for whole degrees. */
static double tail(double angle, size_t freedom)
{
	if (!freedom)
		return erfc(tan(angle) / M_SQRT2);

	double cosine = cos(angle);
	double term = freedom % 2 ? cosine : 1;
	double sum = 0;

	for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return 1 - (freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

double student_critical_value(double risk, size_t freedom)
{
	double low = 0;
	double high = M_PI_2;

	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;

		if (tail(middle, freedom) > risk)
			low = middle;
		else
			high = middle;
	}
	return tan(high) * (freedom ? sqrt((double)freedom) : 1);
}
