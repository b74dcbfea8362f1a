/*
 * Usage: signatures SEED. Writes random.c, a program that calls functions with random signatures.
 * Prints some of the values that it passes, each as `FUNCTION:NAME VALUE`.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS 40
#define MOST_PARAMETERS 14
#define MOST_VALUES 8
#define MOST_PARTS 5
#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

/* A part is a letter for its kind, and then its path. */
static const struct shape {
	const char *type;
	const char *parts[MOST_PARTS];
} shapes[] = {
	{ "signed char", { "s" } },
	{ "unsigned short", { "u" } },
	{ "int", { "s" } },
	{ "long", { "s" } },
	{ "float", { "f" } },
	{ "double", { "f" } },
	{ "double", { "f" } },
	{ "struct { int a, b; }", { "s.a", "s.b" } },
	{ "struct { long a; double b; }", { "s.a", "f.b" } },
	{ "struct { double a; short b; char c; }", { "f.a", "s.b", "u.c" } },
	{ "struct { float a, b, c; }", { "f.a", "f.b", "f.c" } },
	{ "struct { float a; int b; }", { "f.a", "s.b" } },
	{ "struct { double a[2][2]; }", { "f.a[0][0]", "f.a[0][1]", "f.a[1][0]", "f.a[1][1]" } },
	{ "struct { long a, b; }", { "s.a", "s.b" } },
	{ "struct { long a; struct { int b, c; } d; float e; }",
	  { "s.a", "s.d.b", "s.d.c", "f.e" } },
	{ "struct { unsigned a : 7; int b : 9; long c : 40; }", { "u.a", "s.b", "s.c" } },
	{ "struct { char a[3]; }", { "u.a[0]", "u.a[1]", "u.a[2]" } },
};

static FILE *source;

static unsigned below(size_t limit)
{
	return lrand48() % limit;
}

/* Half of the values are constants, which invites the compiler to drop their parameters. */
static void write_argument(int function, unsigned parameter, unsigned shape, unsigned *listed)
{
	fprintf(source, "\tt%u f%d_%u;\n", shape, function, parameter);
	for (const char *const *part = shapes[shape].parts; *part; part++) {
		const bool is_float = **part == 'f';
		const double value = (1 + below(100) + (is_float ? 0.5 : 0)) *
				     (**part != 'u' && below(2) ? -1 : 1);

		fprintf(source, "\tf%d_%u%s = %g%s;\n", function, parameter, *part + 1, value,
			below(2) ? " + zero" : "");
		if (below(2) && ++*listed <= MOST_VALUES)
			printf("f%d:p%u%s %g\n", function, parameter, *part + 1, value);
	}
}

static void write_function(int function)
{
	const unsigned count = 1 + below(MOST_PARAMETERS);
	const unsigned result = below(COUNT_OF(shapes));
	unsigned chosen[MOST_PARAMETERS];
	unsigned listed = 0;

	fprintf(source, "LINKAGE __attribute__((noinline)) t%u f%d(", result, function);
	for (unsigned i = 0; i < count; i++)
		fprintf(source, "%st%u p%u", i ? ", " : "", chosen[i] = below(COUNT_OF(shapes)), i);
	fprintf(source, ")\n{\n\tstatic t%u result;\n\tsink = zero;\n", result);
	for (unsigned i = 0; i < count; i++) {
		if (below(4))
			fprintf(source, "\tsink += p%u%s;\n", i, shapes[chosen[i]].parts[0] + 1);
		if (!below(4))
			fprintf(source, "\tescaped = &p%u;\n", i);
	}
	fprintf(source, "\treturn result;\n}\nstatic void call%d(void)\n{\n", function);
	for (unsigned i = 0; i < count; i++)
		write_argument(function, i, chosen[i], &listed);
	fprintf(source, "\tf%d(", function);
	for (unsigned i = 0; i < count; i++)
		fprintf(source, "%sf%d_%u", i ? ", " : "", function, i);
	fputs(");\n}\n", source);
}

int main(int argc, char **argv)
{
	if (argc != 2 || !(source = fopen("random.c", "w")))
		return EXIT_FAILURE;
	srand48(strtol(argv[1], NULL, 10));
	fputs("volatile int zero;\nvolatile double sink;\nvoid *volatile escaped;\n", source);
	for (size_t i = 0; i < COUNT_OF(shapes); i++)
		fprintf(source, "typedef %s t%zu;\n", shapes[i].type, i);
	for (int i = 0; i < FUNCTIONS; i++)
		write_function(i);
	fputs("int main(void)\n{\n", source);
	for (int i = 0; i < FUNCTIONS; i++)
		fprintf(source, "\tcall%d();\n", i);
	fputs("}\n", source);
	return fclose(source);
}
