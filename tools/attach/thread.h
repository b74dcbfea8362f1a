/*
 * Stops a thread with ptrace, and lets it go on as if nothing had happened. The caller blocks
 * SIGCHLD. No stop is ever consumed, so the thread keeps its signals even if tscprof is killed.
 */
#ifndef TSCPROF_TOOLS_ATTACH_THREAD_H
#define TSCPROF_TOOLS_ATTACH_THREAD_H

#include "attach/timeout.h"
#include "base/now.h"
#include <sys/user.h>

#define SYSCALL_INSTRUCTION_BYTES 2

enum thread_state {
	THREAD_GONE,
	THREAD_RUNNING, /* It is traced, and has not stopped yet. */
	THREAD_HELD,
	THREAD_AT_SYSTEM_CALL, /* only after thread_resume() asked for that */
};

struct held_thread {
	const struct image *image;
	pid_t pid;
	pid_t tid;
	enum thread_state state;
	int resumption; /* the ptrace request that passes a signal on */
	bool is_stop_wanted;
	bool is_group_stopped;	  /* by SIGSTOP or its kin */
	struct timed_sleep sleep; /* as it was seen before the stop */
	struct user_regs_struct registers;
};

/* Traces it. If it has exited that is no error, and its state says so. */
struct error *thread_seize(struct held_thread *thread, const struct image *image, pid_t tid);
void thread_interrupt(struct held_thread *thread);

/* Passes signals on until it stops, exits, or the time has come. Returns its state. */
enum thread_state thread_await(struct held_thread *thread, uint64_t deadline_ns);

/* All three, with an error if it does not stop. */
struct error *thread_hold(struct held_thread *thread, const struct image *image, pid_t tid);
struct error *thread_explain_delay(const struct held_thread *thread);

/* Fails if the thread with this status file has a tracer other than us. */
struct error *thread_check_tracer(const char *status);
/* For a thread that SIGSTOP or its kin has stopped. */
struct error *thread_explain_stop(void);

void thread_resume(struct held_thread *thread, bool stops_at_system_calls);
bool thread_store_registers(const struct held_thread *thread);

/* Whether it was asleep in a system call, which the kernel will make again. */
bool thread_was_asleep(const struct held_thread *thread);
/* The number of the system call that it will make then. */
uint64_t thread_restarted_call(const struct held_thread *thread);

/* The kernel would not abort such a sequence if other code ran in the middle of it. */
bool thread_is_in_restartable_sequence(const struct held_thread *thread);

/* Writes below its red zone, unless the stack ends there. Returns the address, or 0. */
uint64_t thread_push(const struct held_thread *thread, const void *from, size_t bytes);

/* One that has not stopped yet cannot be let go. The second function does that once it has. */
void thread_release(struct held_thread *thread);
void threads_release_latecomers(void);

/* While threads are held, tscprof must not wait for a CPU behind those that it has let go. */
void threads_hurry(bool is_urgent);

#endif
