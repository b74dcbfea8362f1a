#include "tscprof/flags.h"
#include "base/array.h"
#include "tscprof/commands.h"

#define HELP_COLUMN 28
#define HELP_WIDTH 80

const struct flag launcher_flags[] = {
#define SETTING(key, type, default_value, letter, value_name, help) \
	{ #key, value_name, help, &setting_table[SETTING_ID_##key], FLAG_SETTING, letter },
#include "shared/settings/settings.def"
#undef SETTING
#define FLAG(name, letter, value_name, action, help) \
	{ name, value_name, help, NULL, action, letter },
#include "tscprof/flags.def"
#undef FLAG
};

const size_t launcher_flag_count = COUNT_OF(launcher_flags);

/* Fills the right-hand column, on a line that is already `column` wide. */
static void print_description(int column, const char *words)
{
	bool starts_line = true;

	for (; *words; words += strspn(words, " ")) {
		int width = (int)strcspn(words, " ");

		if (starts_line ? column + 2 > HELP_COLUMN : column + 1 + width > HELP_WIDTH) {
			putchar('\n');
			column = 0;
		}
		column += printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "",
				 width, words);
		starts_line = false;
		words += width;
	}
	putchar('\n');
}

static void print_flag(const struct flag *flag)
{
	int column = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");
	const char *default_value = flag->setting ? flag->setting->default_value : "";
	AUTO_FREE char *help = memory_format(*default_value ? "%s (default: %s)" : "%s%s",
					     flag->help, default_value);

	column += printf("--%s", flag->name);
	if (flag->value_name)
		column += printf(flag_is_switch(flag) ? "[=%s]" : "=%s", flag->value_name);
	print_description(column, help);
}

void flags_print_help(void)
{
	puts("Usage: tscprof [FLAG...] [--] PROGRAM [ARGUMENT...]\n"
	     "       tscprof COMMAND [OPERAND...]\n"
	     "Runs a program, times its calls, and prints the report on standard error.\n"
	     "\nCommands:");
	for (const struct launcher_command *each = launcher_commands; each->name; each++)
		print_description(printf("  %s %s", each->name, each->operands), each->summary);
	puts("\nRecording (--sample=64 is TSCPROF_SAMPLE=64, and sample = 64 in a config file):");
	for (size_t i = 0; i < launcher_flag_count; i++) {
		if (i == SETTING_ID_COUNT)
			puts("\nSampling, reporting and help:");
		print_flag(&launcher_flags[i]);
	}
	puts("\nExample: tscprof -e 'malloc,sqlite3_*' -- ./app\n"
	     "The exit status is the program's own. tscreport shows other views of the trace.");
}
