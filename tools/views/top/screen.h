/* Takes over the terminal on stdout for a view that redraws itself, and gives it back. */
#ifndef TSCPROF_TOOLS_VIEWS_TOP_SCREEN_H
#define TSCPROF_TOOLS_VIEWS_TOP_SCREEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <termios.h>

struct screen {
	bool is_taken; /* Without a terminal, a screen only waits. */
	bool has_keys;
	struct termios saved;
	int signals;
};

/* What screen_wait() returns, besides a key. */
enum {
	SCREEN_TIME_UP = -1,
	SCREEN_REDRAW = -2,
	SCREEN_QUIT = -3,
};

/* The signals that would end or stop the program are held from here on. */
void screen_open(struct screen *screen, bool wants_terminal);
void screen_close(struct screen *screen);

size_t screen_height(void);

/* Shows as many of the text's lines as fit. */
void screen_show(const char *text);

/* Waits until now_ns() reaches the deadline, at the latest. */
int screen_wait(struct screen *screen, uint64_t deadline_ns);

#endif
