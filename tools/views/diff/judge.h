/* Gives a comparison its verdicts, each by the best figure that the runs have. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_JUDGE_H
#define TSCPROF_TOOLS_VIEWS_DIFF_JUDGE_H

#include "views/diff/comparison.h"

/* Once all runs have been read. */
void judge_comparison(struct comparison *comparison);

#endif
