#include "attach/whereabouts.h"
#include "attach/boot.h"
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FRAMES 1024
#define CACHED_PAGES 4
#define DWARF_STACK_POINTER 7
#define DWARF_REGISTERS 17

/* Beyond enum whereabouts. */
#define IN_WAITING_CALL (1 << 16)

struct zone {
	struct range range;
	unsigned whereabouts;
};

struct walker {
	const struct image *image;
	Dwfl *dwfl;
	ARRAY(struct zone) zones;
	struct range site_stubs;
	bool program_allocates;

	/* The walk in progress. */
	struct user_regs_struct registers;
	bool knows_all_registers;
	unsigned found;
	unsigned depth;
	bool is_in_interrupted_libc;
	uint64_t unknown_address;
	struct {
		uint64_t address;
		char bytes[PAGE_SIZE];
	} pages[CACHED_PAGES];
};

/* ---- What the addresses mean ---- */

static const char *const allocating_functions[] = {
	"malloc",	 "calloc",	   "realloc",	"free",		"memalign",
	"aligned_alloc", "posix_memalign", "valloc",	"pvalloc",	"malloc_trim",
	"mallopt",	 "mallinfo",	   "mallinfo2", "malloc_stats", "malloc_info",
};

static const char *const locking_functions[] = {
	"fork",	   "exit",     "pthread_create", "dl_iterate_phdr", "dlopen",
	"dlmopen", "dlclose",  "dlsym",		 "dlerror",	    "__lll_lock_wait_private",
	"setuid",  "seteuid",  "setreuid",	 "setresuid",	    "setgid",
	"setegid", "setregid", "setresgid",	 "setgroups",
};

static const char *const waiting_functions[] = {
	"select",	   "pselect",	"poll",	      "ppoll",		 "epoll_wait",
	"epoll_pwait",	   "pause",	"sigsuspend", "pthread_sigmask", "sigprocmask",
	"clock_nanosleep", "nanosleep", "read",	      "wait4",		 "accept",
	"accept4",	   "kill",	"raise",
};

static void add_zone(struct walker *walker, struct range range, unsigned whereabouts)
{
	if (range.bytes)
		ARRAY_ADD(&walker->zones, (struct zone){ range, whereabouts });
}

static void add_allocators(struct walker *walker)
{
	const struct image *image = walker->image;

	ARRAY_EACH(object, &image->objects) {
		if (object == image->loader || !image_symbol(image, object, "malloc").start)
			continue;
		for (size_t i = 0; i < COUNT_OF(allocating_functions); i++)
			add_zone(walker, image_symbol(image, object, allocating_functions[i]),
				 IN_ALLOCATION);
		if (object == image->objects.items)
			walker->program_allocates = true;
		else if (!object->is_libc)
			add_zone(walker, object->extent, IN_ALLOCATOR_LIBRARY);
	}
}

/* Before glibc 2.34, libpthread has functions of libc's over again, and either may be in use. */
static void add_libc(struct walker *walker)
{
	const struct image *image = walker->image;

	ARRAY_EACH(object, &image->objects) {
		if (!object->is_libc)
			continue;
		for (size_t i = 0; i < COUNT_OF(locking_functions); i++)
			add_zone(walker, image_symbol(image, object, locking_functions[i]),
				 IN_LOCKING_CALL);
		for (size_t i = 0; i < COUNT_OF(waiting_functions); i++)
			add_zone(walker, image_symbol(image, object, waiting_functions[i]),
				 IN_WAITING_CALL);
	}
}

/* The library's mappings include the islands through which patches jump. */
static void add_profiler(struct walker *walker)
{
	const struct image *image = walker->image;
	struct attachment attachment;
	uint64_t count = 0;

	add_zone(walker, (struct range){ image->boot, boot_bytes() }, IN_PROFILER);
	if (!image_attachment(image, &attachment))
		return;
	add_zone(walker, image->library->extent, IN_PROFILER);
	walker->site_stubs =
		(struct range){ (uintptr_t)attachment.site_stubs, attachment.site_stub_bytes };

	uint64_t ledger = (uintptr_t)attachment.ledger;

	if (!ledger || !target_read(image->target, ledger, &count, sizeof(count)) ||
	    count > ATTACH_MAX_MAPPINGS)
		return;

	AUTO_FREE struct attach_mapping *list = memory_zeroed(count + 1, sizeof(*list));

	target_read(image->target, ledger + offsetof(struct attach_ledger, list), list,
		    count * sizeof(*list));
	for (size_t i = 0; i < count; i++)
		add_zone(walker, (struct range){ list[i].start, list[i].bytes }, IN_PROFILER);
}

/* ---- What libdw asks of us ---- */

static int open_regular_file(const char *path)
{
	/* The process chooses the path, and opening a device may do harm. */
	AUTO_CLOSE int place = open(path, O_PATH | O_CLOEXEC);
	AUTO_FREE char *again = memory_format("/proc/self/fd/%d", place);
	struct stat status;

	if (place < 0 || fstat(place, &status) || !S_ISREG(status.st_mode))
		return -1;
	return open(again, O_RDONLY | O_CLOEXEC);
}

static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	const struct image *image = *data;
	const struct loaded_object *object = image_object_at(image, base);
	AUTO_FREE char *path = mapping_find_file(image->target->pid, &object->first_mapping);
	int descriptor = path ? open_regular_file(path) : -1;

	(void)name;
	if (descriptor >= 0)
		return descriptor;

	/* Under this name, libdw reads an object from the process's memory. */
	AUTO_FREE char *in_memory = memory_format("[vdso: %d]", image->target->pid);

	return dwfl_linux_proc_find_elf(module, data, in_memory, base, file_name, elf);
}

static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *file_name, const char *link, GElf_Word checksum,
			      char **debug_name)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)file_name, (void)link, (void)checksum, (void)debug_name;
	return -1;
}

static pid_t next_thread(Dwfl *dwfl, void *walker, void **thread)
{
	bool is_first = !*thread;

	(void)dwfl;
	*thread = walker;
	return is_first;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
	struct walker *walker = context;
	typeof(*walker->pages) *page = &walker->pages[address / PAGE_SIZE % CACHED_PAGES];
	const struct target *target = walker->image->target;

	(void)dwfl;
	if (address < PAGE_SIZE || address % PAGE_SIZE > PAGE_SIZE - sizeof(*word))
		return target_read(target, address, word, sizeof(*word));
	if (page->address != (address & PAGE_MASK)) {
		page->address = 0;
		if (!target_read(target, address & PAGE_MASK, page->bytes, PAGE_SIZE))
			return false;
		page->address = address & PAGE_MASK;
	}
	memcpy(word, page->bytes + address % PAGE_SIZE, sizeof(*word));
	return true;
}

static bool give_registers(Dwfl_Thread *thread, void *context)
{
	const struct walker *walker = context;
	const struct user_regs_struct *r = &walker->registers;
	const Dwarf_Word all[DWARF_REGISTERS] = { r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
						  r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
						  r->r12, r->r13, r->r14, r->r15, r->rip };

	if (walker->knows_all_registers)
		return dwfl_thread_state_registers(thread, 0, DWARF_REGISTERS, all);
	return dwfl_thread_state_registers(thread, DWARF_STACK_POINTER, 1,
					   all + DWARF_STACK_POINTER) &&
	       dwfl_thread_state_registers(thread, DWARF_REGISTERS - 1, 1,
					   all + DWARF_REGISTERS - 1);
}

static void begin_unwinding(struct walker *walker)
{
	static const Dwfl_Callbacks files = { find_elf, find_no_debug_file, NULL, NULL };
	static const Dwfl_Thread_Callbacks threads = { .next_thread = next_thread,
						       .memory_read = read_word,
						       .set_initial_registers = give_registers };
	const struct image *image = walker->image;

	walker->dwfl = memory_check(dwfl_begin(&files));
	ARRAY_EACH(object, &image->objects) {
		Dwfl_Module *module =
			dwfl_report_module(walker->dwfl, object->path, object->extent.start,
					   object->extent.start + object->extent.bytes);
		void **data;

		if (module && dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL))
			*data = (void *)image;
	}
	dwfl_report_end(walker->dwfl, NULL, NULL);
	/* Every walk needs these two, and no thread is held yet. */
	dwfl_module_eh_cfi(dwfl_addrmodule(walker->dwfl, image->libc->extent.start),
			   &(Dwarf_Addr){ 0 });
	dwfl_module_eh_cfi(dwfl_addrmodule(walker->dwfl, image->objects.items->extent.start),
			   &(Dwarf_Addr){ 0 });
	dwfl_attach_state(walker->dwfl, NULL, image->target->pid, &threads, walker);
}

struct walker *walker_create(const struct image *image)
{
	struct walker *walker = memory_zeroed(1, sizeof(*walker));

	walker->image = image;
	add_allocators(walker);
	add_libc(walker);
	add_zone(walker, image->loader->extent, IN_LOADER);
	add_profiler(walker);
	begin_unwinding(walker);
	return walker;
}

void walker_destroy(struct walker *walker)
{
	if (!walker)
		return;
	dwfl_end(walker->dwfl);
	ARRAY_FREE(&walker->zones);
	free(walker);
}

bool walker_program_allocates(const struct walker *walker)
{
	return walker->program_allocates;
}

/* ---- The walk ---- */

static unsigned zones_at(const struct walker *walker, uint64_t address)
{
	unsigned found = 0;

	ARRAY_EACH(zone, &walker->zones)
		found |= range_holds(zone->range, address) ? zone->whereabouts : 0;
	return found;
}

/*
 * A process may spend its life under a signal's frame, as the children of PostgreSQL do. That does
 * no harm if the signal came in the program's own code, or in a call of libc's that waits for one.
 */
static void follow_signal(struct walker *walker, const struct loaded_object *object, unsigned zones,
			  bool is_interrupted)
{
	bool is_libc = object && object->is_libc;

	if (is_interrupted && walker->program_allocates && object == walker->image->objects.items)
		walker->found |= IN_HANDLER;
	if (is_interrupted)
		walker->is_in_interrupted_libc = is_libc;
	if (zones & IN_WAITING_CALL)
		walker->is_in_interrupted_libc = false;
	if (walker->is_in_interrupted_libc && !is_libc)
		walker->found |= IN_HANDLER;
}

static int take_frame(Dwfl_Frame *frame, void *context)
{
	struct walker *walker = context;
	Dwarf_Addr address;
	bool is_interrupted;

	/* This settles every question, and libdw 0.188 crashes on the rules of moved code. */
	if (dwfl_frame_pc(frame, &address, NULL) && zones_at(walker, address) & IN_PROFILER &&
	    !range_holds(walker->site_stubs, address)) {
		walker->found |= IN_PROFILER;
		walker->depth++;
		return DWARF_CB_ABORT;
	}
	if (!dwfl_frame_pc(frame, &address, &is_interrupted))
		return DWARF_CB_ABORT;
	address -= !is_interrupted;

	const struct loaded_object *object = image_object_at(walker->image, address);
	unsigned zones = zones_at(walker, address);

	if (walker->depth)
		follow_signal(walker, object, zones, is_interrupted);
	else if (object && object->is_libc)
		walker->found |= AT_LIBC;
	if (!object && !walker->unknown_address)
		walker->unknown_address = address;
	if (is_interrupted || !range_holds(walker->site_stubs, address))
		walker->found |= zones & ~IN_WAITING_CALL;
	return ++walker->depth < MAX_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static unsigned walk(struct walker *walker)
{
	struct user_regs_struct *registers = &walker->registers;
	struct boot_transfer transfer;

	/* A transfer that an earlier stop cut short stands for the call that began it. */
	if (registers->rip == boot_transferred_in(walker->image->boot) &&
	    target_read(walker->image->target, registers->rsp, &transfer, sizeof(transfer))) {
		registers->rip = transfer.rip;
		registers->rsp += sizeof(transfer) + BOOT_RED_ZONE_BYTES;
	}
	for (size_t i = 0; i < CACHED_PAGES; i++)
		walker->pages[i].address = 0;
	walker->found = walker->depth = 0;
	walker->unknown_address = 0;
	walker->is_in_interrupted_libc = false;
	dwfl_getthread_frames(walker->dwfl, 1, take_frame, walker);
	if (walker->is_in_interrupted_libc)
		walker->found |= IN_HANDLER;
	/* Of a thread that cannot be followed at all, the worst is assumed. */
	return walker->depth ? walker->found : AT_LIBC | IN_LOCKING_CALL | IN_PROFILER;
}

unsigned whereabouts_of_held(struct walker *walker, const struct held_thread *thread)
{
	walker->registers = thread->registers;
	walker->knows_all_registers = true;

	unsigned found = walk(walker);

	/* Generated code is the usual reason, and nothing that matters here lies below it. */
	if (walker->unknown_address &&
	    image_lacks_object_at(walker->image, walker->unknown_address))
		found |= IN_NEW_OBJECT;
	return found;
}

unsigned whereabouts_of_sleeper(struct walker *walker, uint64_t stack_pointer, uint64_t address)
{
	walker->registers = (struct user_regs_struct){ .rsp = stack_pointer, .rip = address };
	walker->knows_all_registers = false;
	return walk(walker);
}
