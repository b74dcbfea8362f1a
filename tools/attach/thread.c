#include "attach/thread.h"
#include "attach/boot.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/rseq.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <sys/xattr.h>

/* The kernel's own results, which it turns into a restart unless a signal handler runs. */
#define ERESTARTSYS 512
#define ERESTARTNOINTR 513
#define ERESTARTNOHAND 514
#define ERESTART_RESTARTBLOCK 516

#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)
/* Linux 5.13 has this request, which older headers lack. */
#define GET_RSEQ_CONFIGURATION 0x420f
#define PROTOCOL_NAME_BYTES 64
#define EVENT_SHIFT 8
#define LOOK_AGAIN_NS (10 * NS_PER_MS)
#define SEIZE_WAIT_US 20000

static ARRAY(struct held_thread) latecomers;

/* ---- Mending the system call that a stop has interrupted ---- */

bool thread_was_asleep(const struct held_thread *thread)
{
	long error = -(long)thread->registers.rax;

	return (long)thread->registers.orig_rax >= 0 &&
	       (error == ERESTARTSYS || error == ERESTARTNOINTR || error == ERESTARTNOHAND ||
		error == ERESTART_RESTARTBLOCK);
}

uint64_t thread_restarted_call(const struct held_thread *thread)
{
	return (long)thread->registers.rax == -ERESTART_RESTARTBLOCK ? SYS_restart_syscall
								     : thread->registers.orig_rax;
}

/*
 * Some calls, such as epoll_wait, fail after a mere stop. This makes them restart, and still fail
 * if a signal has really come.
 */
static void mend_failure(struct held_thread *thread)
{
	struct user_regs_struct *registers = &thread->registers;

	if ((long)registers->orig_rax < 0 || (long)registers->rax != -EINTR ||
	    registers->orig_rax == SYS_close)
		return;
	registers->rax = -ERESTARTNOHAND;
	thread_store_registers(thread);
}

static bool is_stream_socket(const char *path)
{
	char protocol[PROTOCOL_NAME_BYTES] = "";

	getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1);
	return !strncmp(protocol, "TCP", strlen("TCP")) || !strcmp(protocol, "UNIX-STREAM");
}

/* Whether it is a call that would have waited until all of its bytes were moved. */
static bool insists(const struct held_thread *thread)
{
	const struct user_regs_struct *registers = &thread->registers;
	bool receives = registers->orig_rax == SYS_recvfrom;
	uint64_t flags = registers->orig_rax == SYS_write ? 0 : registers->r10;

	if ((!receives && registers->orig_rax != SYS_write && registers->orig_rax != SYS_sendto) ||
	    flags & (MSG_DONTWAIT | MSG_PEEK) || (receives && !(flags & MSG_WAITALL)))
		return false;

	AUTO_FREE char *path = memory_format("/proc/%d/fd/%d", thread->tid, (int)registers->rdi);
	AUTO_FREE char *info = target_file(thread->image->target, NULL, "task/%d/fdinfo/%d",
					   thread->tid, (int)registers->rdi);
	struct stat status;

	return !(strtol(status_field(info, "flags"), NULL, 8) & O_NONBLOCK) &&
	       !stat(path, &status) &&
	       (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode) || is_stream_socket(path));
}

/* A write that has begun returns its count so far. The boot code moves the rest, and adds up. */
static void mend_transfer(struct held_thread *thread)
{
	struct user_regs_struct *registers = &thread->registers;
	uint64_t transferred = boot_transferred_in(thread->image->boot);
	uint64_t done = registers->rax;

	/* If the kernel has just rewound the thread for a restart, rax is the call's number. */
	if (registers->rip != registers->rcx || (long)done <= 0 || done >= registers->rdx ||
	    !insists(thread))
		return;
	if (registers->rip != transferred) {
		struct boot_transfer frame = { registers->rsi, registers->rdx, registers->rip };
		uint64_t address = image_plant_boot(thread->image)
					   ? thread_push(thread, &frame, sizeof(frame))
					   : 0;

		if (!address)
			return;
		registers->rsp = address;
		registers->rip = transferred;
	}
	registers->rsi += done;
	registers->rdx -= done;
	registers->rax = -ERESTARTNOHAND;
	thread_store_registers(thread);
}

/* ---- Stopping ---- */

static bool is_own_thread(const struct held_thread *thread)
{
	AUTO_FREE char *name = memory_format("task/%d", thread->tid);

	return !faccessat(thread->image->target->directory, name, F_OK, 0);
}

/* `tid` is traced by us, or else this does nothing. */
static void add_latecomer(pid_t pid, pid_t tid)
{
	struct held_thread late = {
		.pid = pid, .tid = tid, .state = THREAD_RUNNING, .resumption = PTRACE_CONT
	};

	thread_interrupt(ARRAY_ADD(&latecomers, late));
}

static sigjmp_buf seizing;

static void give_up_seizing(int number)
{
	(void)number;
	siglongjmp(seizing, true);
}

/* Returns 0 or an errno value. The kernel would restart the request after a handler that returns.
 */
static int seize_in_time(pid_t tid)
{
	sigset_t alarm;

	if (sigsetjmp(seizing, true))
		return ETIMEDOUT;
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	signal(SIGALRM, give_up_seizing);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = SEIZE_WAIT_US }, NULL);
	sigprocmask(SIG_UNBLOCK, &alarm, NULL);

	/* Without this option, a thread that we left at a system call would die of SIGTRAP. */
	int failure = ptrace(PTRACE_SEIZE, tid, NULL, PTRACE_O_TRACESYSGOOD) ? errno : 0;

	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	sigprocmask(SIG_BLOCK, &alarm, NULL);
	return failure;
}

static void collect_dead(const struct target *target)
{
	AUTO_ARRAY pid_array tids = { 0 };

	pids_list(target->directory, "task", &tids);
	ARRAY_EACH(tid, &tids)
		if (thread_stat(target, *tid, STAT_STATE) == 'Z')
			waitid(P_PID, *tid, &(siginfo_t){ 0 }, WEXITED | WNOHANG | __WALL);
}

struct error *thread_check_tracer(const char *status)
{
	long tracer = status_number(status, "TracerPid");

	if (!tracer || tracer == getpid())
		return NULL;
	return error_create("process %ld is tracing it; detach that debugger first", tracer);
}

struct error *thread_seize(struct held_thread *thread, const struct image *image, pid_t tid)
{
	*thread = (struct held_thread){ image, image->target->pid, tid, THREAD_GONE,
					.resumption = PTRACE_CONT };
	if (!is_own_thread(thread))
		return NULL;

	int failure;

	/* The request waits for an exec, which waits for us to collect the threads that we trace.
	 */
	while ((failure = seize_in_time(tid)) == ETIMEDOUT)
		collect_dead(image->target);
	if (!failure) {
		thread->state = THREAD_RUNNING;
		return NULL;
	}

	AUTO_FREE char *status = target_file(image->target, NULL, "task/%d/status", tid);

	if (thread_is_dead(thread->image->target, thread->tid))
		return NULL;
	if (status_number(status, "TracerPid") != getpid())
		return thread_check_tracer(status)
			       ?: error_from_errno(failure, "ptrace is refused");
	/* It is a latecomer, and the caller's from now on. */
	ARRAY_EACH(late, &latecomers)
		if (late->tid == tid)
			late->state = THREAD_GONE;
	thread->state = THREAD_RUNNING;
	return NULL;
}

void thread_interrupt(struct held_thread *thread)
{
	thread->is_stop_wanted = true;
	if (thread->state != THREAD_GONE)
		ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
}

static void take_stop(struct held_thread *thread, int status)
{
	int number = status & ((1 << EVENT_SHIFT) - 1);

	if (ptrace(PTRACE_GETREGS, thread->tid, NULL, &thread->registers))
		return;
	if (number == SYSTEM_CALL_STOP && !thread->is_stop_wanted) {
		thread->state = THREAD_AT_SYSTEM_CALL;
	} else if (status >> EVENT_SHIFT == PTRACE_EVENT_STOP && thread->is_stop_wanted) {
		thread->state = THREAD_HELD;
		thread->is_stop_wanted = false;
		thread->is_group_stopped = number != SIGTRAP;
	} else {
		bool is_signal = number != SYSTEM_CALL_STOP && !(status >> EVENT_SHIFT);

		/* Even a signal that the program ignores interrupts a thread that is traced. */
		if (is_signal)
			mend_failure(thread);
		/* Any stop uses up the request for one. */
		if (thread->is_stop_wanted)
			thread_interrupt(thread);
		ptrace(thread->resumption, thread->tid, NULL, (long)(is_signal ? number : 0));
	}
}

/* Returns false if there was no news. */
static bool look(struct held_thread *thread)
{
	const int options = WEXITED | WSTOPPED | WNOHANG | __WALL;
	siginfo_t news = { 0 };

	if (waitid(P_PID, thread->tid, &news, options | WNOWAIT)) {
		thread->state = THREAD_GONE;
		/* An exec gives a thread the id of its process, and we are still its tracer. */
		if (thread->tid != thread->pid)
			add_latecomer(thread->pid, thread->pid);
	} else if (news.si_code == CLD_TRAPPED) {
		take_stop(thread, news.si_status);
	} else if (news.si_pid) {
		waitid(P_PID, thread->tid, &news, options);
		thread->state = THREAD_GONE;
	}
	return news.si_pid || thread->state == THREAD_GONE;
}

enum thread_state thread_await(struct held_thread *thread, uint64_t deadline_ns)
{
	sigset_t child;

	if (thread->state != THREAD_RUNNING)
		return thread->state;
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	while (thread->state == THREAD_RUNNING) {
		if (look(thread))
			continue;

		uint64_t now = now_ns();

		if (now >= deadline_ns)
			return THREAD_RUNNING;

		uint64_t ns = deadline_ns - now < LOOK_AGAIN_NS ? deadline_ns - now : LOOK_AGAIN_NS;

		/* The kernel keeps quiet about a main thread that exits before the others. */
		if (sigtimedwait(&child, NULL, &(struct timespec){ .tv_nsec = (long)ns }) < 0 &&
		    thread_is_dead(thread->image->target, thread->tid) && !look(thread))
			thread->state = THREAD_GONE;
	}
	if (thread->state != THREAD_HELD || thread->is_group_stopped)
		return thread->state;
	mend_failure(thread);
	/* Until now it could be a new program, or even a stranger who has just got the id. */
	if (!is_own_thread(thread) || target_is_gone(thread->image->target)) {
		thread_release(thread);
		return thread->state;
	}
	mend_transfer(thread);
	if (thread_was_asleep(thread) &&
	    timeout_shorten(thread->image, thread->tid, thread->sleep, &thread->registers))
		thread_store_registers(thread);
	return thread->state;
}

struct error *thread_explain_delay(const struct held_thread *thread)
{
	return error_create("its thread %d does not stop, so it is frozen or stuck in the kernel",
			    thread->tid);
}

struct error *thread_explain_stop(void)
{
	return error_create("it is stopped; `kill -CONT` it first");
}

struct error *thread_hold(struct held_thread *thread, const struct image *image, pid_t tid)
{
	struct timed_sleep sleep = timeout_observe(image->target, tid);

	threads_hurry(true);

	struct error *error = thread_seize(thread, image, tid);

	thread->sleep = sleep;
	thread_interrupt(thread);
	if (error || thread_await(thread, now_ns() + PATIENCE_NS) != THREAD_RUNNING)
		return error;
	return thread_explain_delay(thread);
}

void thread_resume(struct held_thread *thread, bool stops_at_system_calls)
{
	if (thread->state == THREAD_GONE)
		return;
	thread->resumption = stops_at_system_calls ? PTRACE_SYSCALL : PTRACE_CONT;
	thread->state = THREAD_RUNNING;
	ptrace(thread->resumption, thread->tid, NULL, NULL);
}

bool thread_store_registers(const struct held_thread *thread)
{
	return !ptrace(PTRACE_SETREGS, thread->tid, NULL, &thread->registers);
}

bool thread_is_in_restartable_sequence(const struct held_thread *thread)
{
	const struct target *target = thread->image->target;
	struct {
		uint64_t area, sizes_and_flags[2];
	} registration = { 0 };
	struct rseq_cs sequence;
	uint64_t address = 0;

	ptrace(GET_RSEQ_CONFIGURATION, thread->tid, sizeof(registration), &registration);
	return registration.area &&
	       target_read(target, registration.area + offsetof(struct rseq, rseq_cs), &address,
			   sizeof(address)) &&
	       address && target_read(target, address, &sequence, sizeof(sequence)) &&
	       thread->registers.rip - sequence.start_ip < sequence.post_commit_offset;
}

uint64_t thread_push(const struct held_thread *thread, const void *from, size_t bytes)
{
	uint64_t address = thread->registers.rsp - BOOT_RED_ZONE_BYTES - bytes;
	struct iovec here = { (void *)from, bytes };
	struct iovec there = { (void *)address, bytes };

	/* Unlike /proc/PID/mem, this does not write to a guard page. */
	return process_vm_writev(thread->tid, &here, 1, &there, 1, 0) == (ssize_t)bytes ? address
											: 0;
}

void thread_release(struct held_thread *thread)
{
	if (thread->state == THREAD_GONE)
		return;
	if (thread->state == THREAD_RUNNING || ptrace(PTRACE_DETACH, thread->tid, NULL, NULL))
		add_latecomer(thread->pid, thread->tid);
	thread->state = THREAD_GONE;
}

void threads_release_latecomers(void)
{
	size_t kept = 0;

	/* A look may add another. */
	for (size_t i = 0; i < latecomers.count; i++) {
		struct held_thread thread = latecomers.items[i];

		while (thread.state == THREAD_RUNNING && look(&thread))
			continue;
		if (thread.state == THREAD_RUNNING)
			latecomers.items[kept++] = thread;
		if (thread.state != THREAD_HELD)
			continue;
		mend_failure(&thread);
		ptrace(PTRACE_DETACH, thread.tid, NULL, NULL);
	}
	latecomers.count = kept;
}

void threads_hurry(bool is_urgent)
{
	static int usual_policy = -1;
	static struct sched_param usual;

	if (usual_policy < 0 && !sched_getparam(0, &usual))
		usual_policy = sched_getscheduler(0);
	/* Only root may, and others make do. */
	sched_setscheduler(0, is_urgent ? SCHED_FIFO : usual_policy,
			   &(struct sched_param){ usual.sched_priority + is_urgent });
}
