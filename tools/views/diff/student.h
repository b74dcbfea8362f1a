/* Student's t distribution. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_STUDENT_H
#define TSCPROF_TOOLS_VIEWS_DIFF_STUDENT_H

#include <stddef.h>

/* The value that |t| exceeds with probability `risk`. No degrees of freedom means infinitely many.
 */
double student_critical_value(double risk, size_t freedom);

#endif
