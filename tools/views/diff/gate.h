/* --fail-above: whether a comparison lets the new side pass, and whether it can tell yet. */
#ifndef TSCPROF_TOOLS_VIEWS_DIFF_GATE_H
#define TSCPROF_TOOLS_VIEWS_DIFF_GATE_H

#include "table/document.h"
#include "views/diff/comparison.h"

struct gate {
	double limit; /* a share; NAN if no gate was asked for. The caller zeroes the rest. */

	string_array reasons; /* for failing, as sentences */
	size_t undecided;     /* figures that neither fail nor are shown to be within the limit */
	char *undecided_names;
	size_t ignored; /* minor functions that would have failed */
};

void gate_apply(struct gate *gate, const struct comparison *comparison);

/* Whether more runs would add little, to the verdicts that matter or to the gate. */
bool gate_is_clear(const struct gate *gate, const struct comparison *comparison);

/* A gate that had no function to look at must not pass. This prints the warnings, and returns the
 * error. */
struct error *gate_refuse_empty(const struct gate *gate, const struct comparison *comparison);

/* Returns the exit status. Without a gate, it prints nothing. */
int gate_print(const struct gate *gate, struct document *document);

void gate_deinit(struct gate *gate);

#endif
