/* tscprof's half of what boot.S does. */
#include "attach/errand.h"
#include "attach/boot.h"
#include "attach/handout.h"
#include "attach/safe_point.h"
#include "shared/format/kernel.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define DIRECTION_FLAG 0x400
/* What glibc's private dlopen, before 2.34, wants in its mode. */
#define RTLD_FROM_LIBC 0x80000000
/* All but glibc's signal for setuid(), as in boot.S. */
#define BLOCKED_SIGNALS (~(1ULL << 32))

/* Patching all of a large program takes seconds. */
#define WORK_NS (120 * NS_PER_SECOND)
#define POLL_US 100
#define NO_ERRAND UINT64_MAX

struct visit {
	struct image *image;
	const struct errand_kit *kit;
	struct held_thread thread;
	struct user_regs_struct original;
	uint64_t signal_mask;
	struct boot_block block;
	uint64_t block_address;
	int socket;
	int files[ATTACH_FILE_COUNT];
};

/* ---- The orders ---- */

static void find_functions(const struct image *image, struct boot_block *block)
{
	struct range pending_error = image_libc_symbol(image, "__libc_dlerror_result");
	uint64_t private_dlopen = image_libc_symbol(image, "__libc_dlopen_mode").start;

	block->errno_location = image_libc_symbol(image, "__errno_location").start;
	block->thread_create = image_libc_symbol(image, "pthread_create").start;
	block->thread_detach = image_libc_symbol(image, "pthread_detach").start;
	/* Later libraries must find __gmon_start__ in it. */
	block->dlopen_mode = RTLD_NOW | RTLD_GLOBAL | (private_dlopen ? RTLD_FROM_LIBC : 0);
	block->dlopen = private_dlopen ?: image_libc_symbol(image, "dlopen").start;
	block->dlsym = image_libc_symbol(image, private_dlopen ? "__libc_dlsym" : "dlsym").start;
	block->dlerror = private_dlopen ? 0 : image_libc_symbol(image, "dlerror").start;
	if (pending_error.bytes)
		block->dlerror_distance =
			(int64_t)(pending_error.start - image_libc_symbol(image, "errno").start);
}

/* A debugger can follow the real path, so it is best if the process sees the same file there. */
static void name_library(struct visit *visit)
{
	AUTO_FREE char *rooted = memory_format("root%s", visit->kit->library_path);
	struct stat ours;
	struct stat theirs;
	bool is_visible = !fstat(visit->kit->files[ATTACH_LIBRARY], &ours) &&
			  !fstatat(visit->image->target->directory, rooted, &theirs, 0) &&
			  ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;

	snprintf(visit->block.paths[0], BOOT_PATH_BYTES, ATTACH_PATH_PREFIX "%s",
		 is_visible ? visit->kit->library_path : "");
	strcpy(visit->block.paths[1], ATTACH_PATH_PREFIX);
}

static void prepare_block(struct visit *visit, enum attach_errand errand, uint64_t turn)
{
	struct boot_block *block = &visit->block;
	size_t bytes = 0;
	AUTO_FREE char *command = target_file(visit->image->target, &bytes, "cmdline");
	const size_t most = sizeof(block->request.command) - 2;

	block->serial = now_ns();
	block->attachment = visit->image->attachment;
	find_functions(visit->image, block);
	strcpy(block->symbol, ATTACHMENT_SYMBOL);
	name_library(visit);
	memset(block->request.files, -1, sizeof(block->request.files));
	block->request.turn = turn;
	block->request.errand = errand;
	block->request.owner = visit->kit->owner;
	if (command)
		memcpy(block->request.command, command, bytes < most ? bytes : most);
}

/* What depends on the thread, and on how many others there are now that it is held. */
static void finish_block(struct visit *visit)
{
	const struct target *target = visit->image->target;
	AUTO_ARRAY pid_array tids = { 0 };

	target_threads(target, &tids);
	/* A first thread would make malloc and stdio take locks for good. Alone, it needs none. */
	if (tids.count == 1)
		visit->block.thread_create = 0;
	visit->block.request.main_thread_pointer = visit->original.fs_base +
						   thread_robust_list(target->pid) -
						   thread_robust_list(visit->thread.tid);
}

static void *in_block(const struct visit *visit, size_t offset)
{
	return (void *)(visit->block_address + offset);
}

static struct error *send_files(struct visit *visit)
{
	size_t bytes =
		(visit->block.request.errand == ATTACH_START ? ATTACH_FILE_COUNT : 0) * sizeof(int);
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(visit->files))];
	} control = { .header = { CMSG_LEN(bytes), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = &(struct iovec){ "", 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = bytes ? CMSG_SPACE(bytes) : 0 };

	memcpy(CMSG_DATA(&control.header), visit->files, bytes);
	if (sendmsg(visit->socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
		return error_from_errno(errno, "it cannot be given the trace");
	return NULL;
}

/* The thread has made its sockets. */
static struct error *give_orders(struct visit *visit)
{
	const struct target *target = visit->image->target;
	struct boot_block *block = &visit->block;

	block->payload = (struct iovec){ in_block(visit, BOOT_COMPLAINT), 1 };
	block->message = (struct msghdr){
		.msg_iov = in_block(visit, offsetof(struct boot_block, payload)),
		.msg_iovlen = 1,
		.msg_control = in_block(visit, offsetof(struct boot_block, control)),
		.msg_controllen = CMSG_SPACE(sizeof(block->request.files)),
	};
	if (!target_read(target, visit->block_address, block->sockets, sizeof(block->sockets)) ||
	    !target_write(target, visit->block_address, block, sizeof(*block)))
		return error_create("its memory cannot be written");
	visit->socket = (int)syscall(SYS_pidfd_getfd, target->handle, block->sockets[0], 0);
	if (visit->socket < 0)
		return error_from_errno(errno, "pidfd_getfd, of Linux 5.6 and later, failed");
	return send_files(visit);
}

/* The thread has its files. If some did not fit, it is told to close the others and no more. */
static struct error *name_descriptor(struct visit *visit)
{
	const struct target *target = visit->image->target;
	struct boot_block *block = &visit->block;

	if (block->request.errand != ATTACH_START)
		return NULL;
	target_read(target, visit->block_address + BOOT_REQUEST, block->request.files,
		    sizeof(block->request.files));

	bool has_all = block->request.files[ATTACH_FILE_COUNT - 1] >= 0;

	if (has_all)
		snprintf(block->paths[1], BOOT_PATH_BYTES, ATTACH_PATH_PREFIX "proc/self/fd/%d",
			 block->request.files[ATTACH_LIBRARY]);
	else
		block->request.turn = NO_ERRAND;
	if (!has_all)
		memcpy(block->paths[0], block->paths[1], BOOT_PATH_BYTES);
	target_write(target, visit->block_address + BOOT_PATHS, block->paths,
		     offsetof(struct boot_block, request.errand) - BOOT_PATHS);
	return has_all ? NULL : error_create("it has too few free descriptors; it needs five");
}

/* ---- The borrowed thread ---- */

/* Once its registers are stored, the thread needs tscprof no more. */
static struct error *divert(struct visit *visit)
{
	struct held_thread *thread = &visit->thread;
	const struct user_regs_struct *r = &visit->original;
	bool restarts = thread_was_asleep(thread);

	if (ptrace(PTRACE_GETSIGMASK, thread->tid, sizeof(uint64_t), &visit->signal_mask))
		return error_from_errno(errno, "its signal mask cannot be read");

	struct boot_context context = {
		visit->signal_mask,
		r->r15,
		r->r14,
		r->r13,
		r->r12,
		r->rbp,
		r->rbx,
		r->r11,
		r->r10,
		r->r9,
		r->r8,
		restarts ? thread_restarted_call(thread) : r->rax,
		r->rcx,
		r->rdx,
		r->rsi,
		r->rdi,
		r->eflags,
		r->rip - (restarts ? SYSCALL_INSTRUCTION_BYTES : 0),
	};

	if (!image_plant_boot(visit->image))
		return error_create("its code has no spare room, or cannot be changed");
	if (!(thread->registers.rsp = thread_push(thread, &context, sizeof(context))))
		return error_create("the stack of its thread %d is full", thread->tid);
	thread->registers.rip = visit->image->boot;
	thread->registers.orig_rax = -1;
	thread->registers.eflags &= ~DIRECTION_FLAG;
	if (!thread_store_registers(thread))
		return error_create("it has exited");
	ptrace(PTRACE_SETSIGMASK, thread->tid, sizeof(uint64_t), &(uint64_t){ BLOCKED_SIGNALS });
	return NULL;
}

/* Runs the thread until it has made this system call, and returns the result or -ESRCH. */
static long run_through(struct held_thread *thread, uint64_t number)
{
	/* It stops as it enters the call, and again as it leaves. */
	for (int stops = 0; stops < 2; stops += thread->registers.orig_rax == number) {
		thread_resume(thread, true);
		if (thread_await(thread, now_ns() + WORK_NS) != THREAD_AT_SYSTEM_CALL)
			return -ESRCH;
	}
	return (long)thread->registers.rax;
}

/* Lets it run at full speed until it says that it is done, and stops it again. */
static bool run_freely(struct visit *visit)
{
	struct held_thread *thread = &visit->thread;
	uint64_t deadline_ns = now_ns() + WORK_NS;

	thread_resume(thread, false);
	while (!poll(&(struct pollfd){ visit->socket, POLLIN, 0 }, 1, 1))
		if (thread_await(thread, 0) != THREAD_RUNNING || now_ns() > deadline_ns)
			return false;
	thread_interrupt(thread);
	if (thread_await(thread, deadline_ns) != THREAD_HELD)
		return false;
	send(visit->socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
	/* After a long wait it has gone back by itself. */
	return range_holds(
		(struct range){ visit->block_address + BOOT_BLOCK_BYTES, BOOT_STACK_BYTES },
		thread->registers.rsp);
}

/*
 * The kernel restarts a system call, or fails it for a signal that has come meanwhile, only from a
 * stop of this kind.
 */
static void put_back(struct visit *visit)
{
	struct held_thread *thread = &visit->thread;

	if (thread->state != THREAD_AT_SYSTEM_CALL)
		return;
	thread_interrupt(thread);
	thread_resume(thread, false);
	if (thread_await(thread, now_ns() + PATIENCE_NS) != THREAD_HELD)
		return;
	ptrace(PTRACE_SETSIGMASK, thread->tid, sizeof(uint64_t), &visit->signal_mask);
	thread->registers = visit->original;
	thread_store_registers(thread);
}

/* Reads the first fields back, and returns false if the block has been unmapped. */
static bool read_progress(struct visit *visit)
{
	struct boot_block now;

	if (!target_read(visit->image->target, visit->block_address, &now, BOOT_PATHS) ||
	    now.serial != visit->block.serial)
		return false;
	memcpy(&visit->block, &now, BOOT_PATHS);
	return true;
}

static struct error *escort(struct visit *visit)
{
	struct held_thread *thread = &visit->thread;
	long result = run_through(thread, SYS_mmap);
	struct error *error = NULL;

	if (result < 0)
		return error_from_errno((int)-result, "it cannot map memory");
	visit->block_address = result;
	if ((result = run_through(thread, SYS_socketpair)) < 0)
		error = error_from_errno((int)-result, "it cannot make a socket");
	else
		error = give_orders(visit);
	if (!error && (result = run_through(thread, SYS_recvmsg)) <= 0)
		error = error_from_errno((int)-result, "it cannot receive the trace");
	if (!error) {
		error = name_descriptor(visit);
		if (!run_freely(visit))
			return error ?: error_create("its thread %d did not answer", thread->tid);
		read_progress(visit);
	}
	run_through(thread, SYS_munmap);
	return error;
}

/* ---- The outcome ---- */

static struct error *await_work(struct visit *visit)
{
	struct boot_block *block = &visit->block;

	for (uint64_t start_ns = now_ns(); !block->failure && read_progress(visit);
	     usleep(POLL_US)) {
		if (now_ns() - start_ns < (block->attachment ? WORK_NS : PATIENCE_NS))
			continue;
		target_write(visit->image->target,
			     visit->block_address + offsetof(struct boot_block, request.turn),
			     &(uint64_t){ NO_ERRAND }, sizeof(uint64_t));
		return error_create("one of its threads keeps the loader locked; try again later");
	}
	block->complaint[sizeof(block->complaint) - 1] = '\0';
	if (block->failure == BOOT_NOT_LOADED)
		return error_create(
			"it cannot load libtscprof.so, which it must be allowed to read, by its path or through /proc: %s",
			block->complaint);
	return block->failure ? error_from_errno((int)block->failure, "it cannot start a thread")
			      : NULL;
}

/* The id that the thread itself knows is the last in this field. */
static bool has_own_id(const struct target *target, pid_t tid, uint64_t own_id)
{
	AUTO_FREE char *status = target_file(target, NULL, "task/%d/status", tid);
	const char *ids = status_field(status, "NSpid");
	const char *last = memrchr(ids, '\t', strcspn(ids, "\n"));

	return strtoull(last ?: ids, NULL, 10) == own_id;
}

/* As it exits, our thread calls free(), which must not be counted. */
static void await_exit(const struct target *target, uint64_t own_id)
{
	AUTO_ARRAY pid_array tids = { 0 };
	uint64_t deadline_ns = now_ns() + PATIENCE_NS;

	target_threads(target, &tids);
	ARRAY_EACH(tid, &tids)
		while (has_own_id(target, *tid, own_id) && now_ns() < deadline_ns)
			usleep(POLL_US);
}

static struct error *read_outcome(struct visit *visit)
{
	struct image *image = visit->image;
	struct error *error = image->attachment ? NULL : image_read(image, image->target);
	struct attachment attachment;

	if (error)
		return error;
	if (!image_attachment(image, &attachment))
		return error_create("it did not load libtscprof.so");
	if (attachment.turn != visit->block.request.turn + 2 ||
	    memcmp(&attachment.owner, &visit->kit->owner, sizeof(attachment.owner)) != 0)
		return error_create("another tscprof came between; try again");
	if (visit->block.thread_create && visit->block.request.errand == ATTACH_START)
		await_exit(image->target, attachment.server_id);
	return *attachment.complaint ? error_create("%s", attachment.complaint) : NULL;
}

struct error *errand_run(struct image *image, const struct errand_kit *kit,
			 enum attach_errand errand, uint64_t turn)
{
	struct visit visit = { .image = image, .kit = kit, .socket = -1 };
	struct error *error =
		errand == ATTACH_START ? handout_choose(image, kit->files, visit.files) : NULL;

	prepare_block(&visit, errand, turn);
	error = error ?: safe_point_borrow(image, &visit.thread);
	if (!error) {
		visit.original = visit.thread.registers;
		finish_block(&visit);
		error = divert(&visit) ?: escort(&visit);
		put_back(&visit);
	}
	thread_release(&visit.thread);
	threads_hurry(false);
	cleanup_descriptor(&visit.socket);
	return error ?: await_work(&visit) ?: read_outcome(&visit);
}
