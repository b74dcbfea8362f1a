/*
 * Runs the commands in its arguments, or else those on stdin, which it answers with "done". Each
 * is a word and a number, such as outer=3.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void outer(void);
void leaf(void);
void rest(long ms);
void spin(long turns);
void touch(long pages);
int echo_int(int value);
long echo_long(long value);
/* Declared wider than it is defined, so that its ints can be given an upper half. */
long take(long first, long second, long c, long d, long e, long f, long seventh, long eighth);

#define RUBBISH 0x1234567800000000
#define SPINS 300

static void call_outer(long count)
{
	while (count--)
		outer();
}

static void call_leaf(long count)
{
	while (count--)
		leaf();
}

static void call_rest(long ms)
{
	rest(ms); /* site: rest */
	fflush(stdout);
}

static void call_spin(long turns)
{
	for (int i = 0; i < SPINS; i++)
		spin(turns);
}

static void call_touch(long pages)
{
	touch(pages);
}

static void call_take(long value)
{
	take(value, RUBBISH | (unsigned)value, 0, 0, 0, 0, RUBBISH | (unsigned)value, value);
}

static void call_echoes(long value)
{
	echo_int((int)value);
	echo_long(value);
}

static void call_in_range(long count)
{
	for (long value = 0; value < count; value++)
		echo_long(value);
}

static void *run_thread(void *count)
{
	pthread_setname_np(pthread_self(), "helper");
	call_outer(*(long *)count);
	return NULL;
}

static void call_in_thread(long count)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run_thread, &count))
		abort();
	pthread_join(thread, NULL);
}

static void call_in_child(long count)
{
	if (!fork()) {
		call_outer(count);
		exit(0);
	}
	wait(NULL);
}

static const struct {
	const char *word;
	void (*run)(long number);
} commands[] = {
	{ "outer=", call_outer },    { "leaf=", call_leaf },	  { "rest=", call_rest },
	{ "spin=", call_spin },	     { "take=", call_take },	  { "echo=", call_echoes },
	{ "touch=", call_touch },    { "range=", call_in_range }, { "thread=", call_in_thread },
	{ "child=", call_in_child },
};

static void obey(const char *command)
{
	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
		size_t bytes = strlen(commands[i].word);

		if (!strncmp(command, commands[i].word, bytes)) {
			commands[i].run(strtol(command + bytes, NULL, 10));
			return;
		}
	}
	abort();
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		obey(argv[i]);
	for (char line[BUFSIZ]; argc == 1 && fgets(line, sizeof(line), stdin); fflush(stdout)) {
		obey(line);
		puts("done");
	}
	return 0;
}
