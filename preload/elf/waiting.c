#include "elf/waiting.h"
#include "elf/objects.h"
#include "elf/unwind_table.h"
#include "shared/select/glob.h"

/* A call in a larger function is too likely to be on a path that never runs. */
#define MAX_READ_BYTES 2048
/* So is one in a helper that is further away. */
#define MAX_FUNCTIONS_READ 12

/* Names as glibc exports them. All lists leave out leading underscores. */
static const char *const waiting_names[] = { "pthread_*lock",
					     "pthread_*wait",
					     "pthread_*join*",
					     "mtx_*lock",
					     "cnd_*wait",
					     "sem_*wait",
					     "sem*op",
					     "flock",
					     "lockf*",
					     "*sleep",
					     "pause",
					     "swapcontext",
					     "*_yield",
					     "sig*wait*",
					     "sigsuspend",
					     "wait",
					     "wait[pi34]*",
					     "syscall",
					     "*poll",
					     "*poll_chk",
					     "*select",
					     "epoll_*wait*",
					     "aio_suspend*",
					     "io_getevents",
					     "read",
					     "read_chk",
					     "readv",
					     "pread*",
					     "write",
					     "writev",
					     "pwrite*",
					     "recv*",
					     "send*",
					     "accept*",
					     "connect",
					     "splice",
					     "copy_file_range",
					     "msg[rs][cn][vd]",
					     "mq_*receive",
					     "mq_*send",
					     "eventfd_*",
					     "getrandom",
					     "getaddrinfo",
					     "ioctl",
					     "fcntl*",
					     "open",
					     "open[6_]*",
					     "openat*",
					     "close",
					     "f*sync",
					     "msync",
					     "*stat",
					     "*stat64",
					     "statx",
					     "fstatat*",
					     "readdir*",
					     "getdents*",
					     "unlink*",
					     "rename*",
					     "*truncate*",
					     "*fallocate*",
					     NULL };

/* These wait when their buffer is full or empty. */
static const char *const buffered_names[] = {
	"fget[cs]*",	  "fputc*",  "fread*",	 "fflush*",  "fopen*",
	"fclose",	  "fseek*",  "getc",	 "putc",     "[gp][eu]tc_unlocked",
	"[gp][eu]tchar*", "getline", "getdelim", "overflow", "uflow",
	"*[_f]scanf",	  "scanf",   NULL
};

/* So do these. But much code names them only to report errors, and is not taken to wait itself. */
static const char *const reporting_names[] = { "fputs*",       "fwrite*",      "puts",	  "printf*",
					       "[vfd]printf*", "v[fd]printf*", "syslog*", NULL };

/* Those of other libraries whose waits lie too deep for code_waits() to find. */
static const char *const runtime_names[] = { "MPI_*",
					     "omp_set_*lock",
					     "GOMP_barrier",
					     "GOMP_*_start",
					     "ZNS[io]*",
					     "ZSt16__ostream_insert*",
					     "ZSt7getline*",
					     "ZNSt18condition_variable4wait*",
					     "ZNSt6thread4join*",
					     NULL };

static bool is_listed(const char *const *globs, const char *name)
{
	while (*name == '_')
		name++;
	for (; *globs; globs++)
		if (glob_matches(span_of(*globs), span_of(name)))
			return true;
	return false;
}

static bool is_in_libc(const char *name)
{
	objects_for_each(object)
		if (object->is_permanent && dynamic_find_function(&object->dynamic, name, 0) &&
		    object_is_glibc(object))
			return true;
	return false;
}

/* Unlocking and trying look like locking to the globs above. */
static bool names_a_wait(const char *name)
{
	static const char *const lookalikes[] = { "*unlock", "*try*", NULL };

	return is_in_libc(name) &&
	       (is_listed(buffered_names, name) ||
		(is_listed(waiting_names, name) && !is_listed(lookalikes, name)));
}

static bool slot_leads_to_a_wait(const struct dynamic *dynamic, uintptr_t slot,
				 const struct pattern_list *excused)
{
	const char *name = dynamic_slot_name(dynamic, slot);

	return name && names_a_wait(name) &&
	       !(excused && pattern_list_next_match(excused, NULL, name, NULL));
}

/* A function and its helpers, nearest first. */
struct search {
	const struct object *object;
	uintptr_t functions[MAX_FUNCTIONS_READ];
	unsigned count;
};

static void add_helper(struct search *search, uintptr_t address)
{
	if (search->count == MAX_FUNCTIONS_READ ||
	    !object_code_around(search->object, address).start)
		return;
	for (unsigned i = 0; i < search->count; i++)
		if (search->functions[i] == address)
			return;
	search->functions[search->count++] = address;
}

/*
 * Any bytes that could be a call count as one. A false find would need a slot at just that place.
 */
static bool code_waits(struct search *search, uintptr_t function,
		       const struct pattern_list *excused)
{
	const struct object *object = search->object;
	struct unwind_table table = unwind_table_of(object);
	struct frame_rules rules;

	if (unwind_table_find(&table, function, &rules) != function ||
	    rules.code_bytes > MAX_READ_BYTES)
		return false;
	for (uintptr_t at = function, end = function + rules.code_bytes; at < end; at++) {
		struct arch_branch branch = arch_branch_at(at, end);
		uintptr_t slot =
			branch.target || branch.slot ? object_slot_behind(object, branch) : 0;

		if (arch_is_system_call(at, end) ||
		    (slot && slot_leads_to_a_wait(&object->dynamic, slot, excused)))
			return true;
		if (!slot && branch.target && branch.target - function >= rules.code_bytes)
			add_helper(search, branch.target);
	}
	return false;
}

bool function_can_wait(const struct object *object, const char *name, uintptr_t address,
		       bool is_patched, const struct pattern_list *selection)
{
	if (names_a_wait(name) || is_listed(runtime_names, name) ||
	    (is_in_libc(name) && is_listed(reporting_names, name)))
		return true;
	/* glibc's allocator takes locks too, but hardly ever has to wait for one. */
	if (!object || object_is_glibc(object))
		return false;

	struct search search = { .object = object };

	add_helper(&search, address);
	for (unsigned i = 0; i < search.count && (!i || !is_patched); i++)
		if (code_waits(&search, search.functions[i], i ? selection : NULL))
			return true;
	return false;
}
