/* Student's t distribution. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_STUDENT_H
#define TSCPROF_TOOLS_VIEWS_DIFF_STUDENT_H

#include <stddef.h>

/* The value that |t| exceeds with probability `risk`. A `freedom` of 0 means infinity. */
double student_critical_value(double risk, size_t freedom);

#endif
