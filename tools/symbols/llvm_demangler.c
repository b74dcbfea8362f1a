/*
 * LLVM sets no limit on its recursion or its output, and a symbol may come from any trace. So it
 * runs in a process of its own, which a crafted name can only end.
 */
#include "symbols/llvm_demangler.h"
#include "base/memory.h"
#include "base/words.h"
#include "shared/select/plain_name.h"
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

/* Releases to try. The class has kept its interface through all that exist. */
#define NEWEST_RELEASE 40
#define OLDEST_RELEASE 11

#define MAX_NAME_BYTES (16 << 10)
#define MAX_CPU_MICROSECONDS 200000
#define MAX_STARTS 3

#define METHOD(name) "_ZN4llvm23ItaniumPartialDemangler" name
#define CONST_METHOD(name) "_ZNK4llvm23ItaniumPartialDemangler" name

/* llvm::ItaniumPartialDemangler, which holds two pointers, and its methods. */
struct demangler {
	void *object[8];
	void (*construct)(void *object);
	bool (*fails_to_parse)(void *object, const char *symbol);
	char *(*name)(void *object, char *buffer, size_t *bytes);
	char *(*parameters)(void *object, char *buffer, size_t *bytes);
};

static void *open_newest_library(void)
{
	void *library = NULL;

	for (int release = NEWEST_RELEASE; release >= OLDEST_RELEASE && !library; release--) {
		AUTO_FREE char *newer_style = memory_format("libLLVM.so.%d.1", release);
		AUTO_FREE char *older_style = memory_format("libLLVM-%d.so.1", release);

		library = dlopen(newer_style, RTLD_LAZY) ?: dlopen(older_style, RTLD_LAZY);
	}
	return library;
}

static bool demangler_init(struct demangler *demangler)
{
	void *library = open_newest_library();

	if (!library || !(demangler->construct = dlsym(library, METHOD("C1Ev"))) ||
	    !(demangler->fails_to_parse = dlsym(library, METHOD("15partialDemangleEPKc"))) ||
	    !(demangler->name = dlsym(library, CONST_METHOD("15getFunctionNameEPcPm"))) ||
	    !(demangler->parameters = dlsym(library, CONST_METHOD("21getFunctionParametersEPcPm"))))
		return false;
	demangler->construct(demangler->object);
	return true;
}

static void print_qualifiers(FILE *out, struct span symbol)
{
	if (!span_take(&symbol, "_ZN"))
		return;

	bool is_volatile = span_take(&symbol, "V");

	fputs(span_take(&symbol, "K") ? " const" : "", out);
	fputs(is_volatile ? " volatile" : "", out);
	fputs(span_take(&symbol, "R") ? " &" : span_take(&symbol, "O") ? " &&" : "", out);
}

/* libiberty writes `> >`, and one function must have one name whichever compiler built it. */
static void print_spaced(FILE *out, struct span text)
{
	while (!span_is_empty(text)) {
		if (span_take(&text, "operator>>"))
			fputs("operator>>", out);
		else if (span_starts_with(text, ">>"))
			fprintf(out, "%c ", span_next(&text));
		else
			fputc(span_next(&text), out);
	}
}

/* LLVM writes 'lambda'(int) for {lambda(int)#1}, and 'lambda0'<typename $T>($T) for the next. */
static void print_lambda(FILE *out, struct span *name)
{
	struct span index = span_take_while(name, ascii_is_digit);

	span_take(name, "'");
	while (!span_is_empty(*name) && *name->at != '(')
		plain_name_take_piece(name);

	const char *parameters = name->at;

	plain_name_take_piece(name);
	fprintf(out, "{lambda%.*s#%lu}", (int)(name->at - parameters), parameters,
		span_is_empty(index) ? 1 : strtoul(index.at, NULL, 10) + 2);
}

/* Constraints tell no two functions of a program apart that their arguments do not. */
static void print_scopes(FILE *out, struct span name)
{
	while (!span_is_empty(name)) {
		const char *start = name.at;

		if (span_take(&name, "'lambda")) {
			print_lambda(out, &name);
		} else if (span_take(&name, " requires ")) {
			while (!span_is_empty(name) && !span_starts_with(name, "::'") &&
			       !span_starts_with(name, "::$"))
				name.at++;
		} else if (!span_take(&name, "friend ")) {
			plain_name_take_piece(&name);
			print_spaced(out, (struct span){ start, name.at });
		}
	}
}

/* Leaves the name empty if there is none. */
static void answer(struct demangler *demangler, const char *symbol, char name[MAX_NAME_BYTES])
{
	bool is_parsed = !demangler->fails_to_parse(demangler->object, symbol);
	AUTO_FREE char *scopes = is_parsed ? demangler->name(demangler->object, NULL, NULL) : NULL;
	AUTO_FREE char *parameters =
		scopes ? demangler->parameters(demangler->object, NULL, NULL) : NULL;
	FILE *out = memory_check(fmemopen(name, MAX_NAME_BYTES, "w"));

	if (parameters) {
		print_scopes(out, span_of(scopes));
		print_spaced(out, span_of(parameters));
		print_qualifiers(out, span_of(symbol));
	}
	if (fclose(out) || !parameters)
		*name = '\0';
}

static _Noreturn void serve(int channel)
{
	static const struct itimerval limit = { .it_value.tv_usec = MAX_CPU_MICROSECONDS };
	static char symbol[MAX_NAME_BYTES];
	static char name[MAX_NAME_BYTES + 1];
	struct demangler demangler;
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPROF, SIG_DFL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	/* Whoever reads our output must not wait for this process too. */
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		if (stream != channel)
			close(stream);
	if (!demangler_init(&demangler))
		_exit(EXIT_FAILURE);
	while (recv(channel, symbol, sizeof(symbol), 0) > 0) {
		setitimer(ITIMER_PROF, &limit, NULL);
		answer(&demangler, symbol, name);
		send(channel, name, strlen(name) + 1, MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

static struct {
	pthread_mutex_t lock;
	pid_t pid; /* 0 while there is none */
	int channel;
	unsigned starts;
} server = { .lock = PTHREAD_MUTEX_INITIALIZER };

static bool start_server(void)
{
	int ends[2];

	if (server.starts == MAX_STARTS ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	server.starts++;

	pid_t pid = fork();

	close(ends[pid ? 1 : 0]);
	if (!pid)
		serve(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return false;
	}
	server.pid = pid;
	server.channel = ends[0];
	return true;
}

static char *ask(const char *symbol)
{
	static char name[MAX_NAME_BYTES + 1];

	if (!server.pid && !start_server())
		return NULL;
	if (send(server.channel, symbol, strlen(symbol) + 1, MSG_NOSIGNAL) > 0 &&
	    TEMP_FAILURE_RETRY(recv(server.channel, name, MAX_NAME_BYTES, 0)) > 0)
		return *name ? memory_copy_string(name) : NULL;
	close(server.channel);
	waitpid(server.pid, NULL, 0);
	server.pid = 0;
	return NULL;
}

char *llvm_demangle(const char *symbol)
{
	AUTO_FREE char *whole = memory_copy_prefix(symbol, strcspn(symbol, "."));
	const char *suffix = symbol + strlen(whole);

	pthread_mutex_lock(&server.lock);

	char *name = strlen(whole) < MAX_NAME_BYTES ? ask(whole) : NULL;

	pthread_mutex_unlock(&server.lock);
	if (name && *suffix)
		words_append(&name, " [clone %s]", suffix);
	return name;
}
