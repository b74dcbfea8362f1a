#include "views/top/screen.h"
#include "base/memory.h"
#include "base/now.h"
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>

#define USUAL_HEIGHT 24
/* The alternate screen, without a cursor and without wrapping. */
#define ANSI_ENTER "\033[?1049h\033[?25l\033[?7l"
#define ANSI_LEAVE "\033[?7h\033[?25h\033[?1049l"
#define ANSI_HOME "\033[H"
#define ANSI_CLEAR_LINE "\033[K"
#define ANSI_CLEAR_BELOW "\033[J"

static void take(struct screen *screen)
{
	screen->is_taken = true;
	screen->has_keys = !tcgetattr(STDIN_FILENO, &screen->saved);

	struct termios keys = screen->saved;

	keys.c_lflag &= ~(ICANON | ECHO);
	keys.c_cc[VMIN] = 1;
	if (screen->has_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &keys);
	fputs(ANSI_ENTER, stdout);
}

static void give_back(struct screen *screen)
{
	if (screen->is_taken)
		fputs(ANSI_LEAVE, stdout);
	fflush(stdout);
	if (screen->has_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &screen->saved);
	screen->is_taken = screen->has_keys = false;
}

void screen_open(struct screen *screen, bool wants_terminal)
{
	const char *terminal = getenv("TERM");
	sigset_t held;

	*screen = (struct screen){ .signals = -1 };
	if (!wants_terminal || !isatty(STDOUT_FILENO) || !terminal || !strcmp(terminal, "dumb"))
		return;
	sigemptyset(&held);
	for (const int *number = (const int[]){ SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH, 0 };
	     *number; number++)
		sigaddset(&held, *number);
	screen->signals = signalfd(-1, &held, SFD_CLOEXEC);
	if (screen->signals < 0)
		return;
	sigprocmask(SIG_BLOCK, &held, NULL);
	take(screen);
}

void screen_close(struct screen *screen)
{
	give_back(screen);
	cleanup_descriptor(&screen->signals);
}

size_t screen_height(void)
{
	struct winsize size;

	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row ? USUAL_HEIGHT : size.ws_row;
}

void screen_show(const char *text)
{
	size_t room = screen_height();

	fputs(ANSI_HOME, stdout);
	while (*text && room) {
		int bytes = (int)strcspn(text, "\n");

		printf(ANSI_CLEAR_LINE "%.*s%s", bytes, text, --room ? "\n" : "");
		text += bytes + (text[bytes] == '\n');
	}
	if (room)
		fputs(ANSI_CLEAR_BELOW, stdout);
	fflush(stdout);
}

static int take_signal(struct screen *screen)
{
	struct signalfd_siginfo signal;

	if (read(screen->signals, &signal, sizeof(signal)) != sizeof(signal))
		return SCREEN_QUIT;
	if (signal.ssi_signo != SIGTSTP)
		return signal.ssi_signo == SIGWINCH ? SCREEN_REDRAW : SCREEN_QUIT;
	give_back(screen);
	raise(SIGSTOP);
	take(screen);
	return SCREEN_REDRAW;
}

int screen_wait(struct screen *screen, uint64_t deadline_ns)
{
	for (uint64_t now; (now = now_ns()) < deadline_ns;) {
		struct pollfd sources[] = {
			{ .fd = screen->signals, .events = POLLIN },
			{ .fd = screen->has_keys ? STDIN_FILENO : -1, .events = POLLIN },
		};
		struct timespec left = { (deadline_ns - now) / NS_PER_SECOND,
					 (deadline_ns - now) % NS_PER_SECOND };
		unsigned char key;

		if (ppoll(sources, sizeof(sources) / sizeof(*sources), &left, NULL) <= 0)
			continue;
		if (sources[0].revents)
			return take_signal(screen);
		return read(STDIN_FILENO, &key, 1) == 1 ? key : SCREEN_QUIT;
	}
	return SCREEN_TIME_UP;
}
