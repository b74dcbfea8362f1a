/*
 * What `tscprof -p` and the library in a running process say to each other. tscprof reads the
 * process's memory from outside, and trusts none of it.
 */
#ifndef TSCPROF_SHARED_FORMAT_ATTACHMENT_H
#define TSCPROF_SHARED_FORMAT_ATTACHMENT_H

#include "shared/format/trace_format.h"
#include <stdbool.h>

/* The library stays in a process for good, so a later tscprof must be able to tell its kind. */
#define ATTACHMENT_SYMBOL "tscprof_attachment"
#define ATTACHMENT_VERSION (TRACE_VERSION << 16 | 1)

/* Loaded by a path that begins like this, the library waits for requests. */
#define ATTACH_PATH_PREFIX "/././"

#define ATTACH_COMPLAINT_BYTES 256
#define ATTACH_EDIT_BYTES 7
#define ATTACH_MOVED_BYTES 48
/* The start of an object holds its program headers and its build id. */
#define ATTACH_WITNESS_BYTES 1024

enum attach_state {
	ATTACH_PRELOADED, /* It came with the program, and takes no requests. */
	ATTACH_IDLE,
	ATTACH_RECORDING,
	ATTACH_STOPPED, /* No slot leads to the library, but patches may, and threads may be in it.
			 */
};

enum attach_errand {
	ATTACH_START, /* Joins the run, binds the slots, and lists the patches. */
	ATTACH_STOP,  /* Restores the slots, and lists the patches. It may be repeated. */
	/* Once the code is restored and each thread has been outside the library: frees it all. */
	ATTACH_RELEASE,
};

enum attach_file {
	ATTACH_LIBRARY,
	ATTACH_TRACE,
	ATTACH_MODULE,
	ATTACH_DECODER,
	ATTACH_FILE_COUNT
};

/* The tscprof process that made the latest request. */
struct attach_owner {
	uint64_t pid;
	uint64_t start_time; /* as in /proc/PID/stat */
	uint64_t pid_namespace;
};

struct attach_request {
	/* Descriptors, or -1. Whoever closes one sets it to -1. */
	int32_t files[ATTACH_FILE_COUNT];
	uint64_t turn; /* A request that has been overtaken by another is dropped. */
	uint64_t errand;
	struct attach_owner owner;
	uint64_t main_thread_pointer;
	char command[TRACE_CUT_COMMAND_BYTES]; /* words that end in a NUL, and then an empty one */
};

/* A change to code. Only tscprof can make it, since every thread must be stopped meanwhile. */
struct attach_edit {
	uint64_t address;
	uint64_t witness; /* The object is still there if the bytes at this address have this hash.
			   */
	uint64_t witness_hash;
	/*
	 * A thread at `address + i`, for 0 < i < moved_bytes, goes on at `body + places[i]` once
	 * the edit is made. With no moved bytes the edit is a jump in padding, and when that is
	 * undone a thread at `address` goes on at `body`.
	 */
	uint64_t body;
	uint8_t places[ATTACH_MOVED_BYTES];
	uint8_t moved_bytes;
	uint8_t bytes; /* 0 once the patch has been given up */
	uint8_t code[ATTACH_EDIT_BYTES];
	uint8_t original[ATTACH_EDIT_BYTES];
};

/* Memory that the library has mapped. An unused entry has no bytes. */
struct attach_mapping {
	uint64_t start;
	uint64_t bytes;
	uint64_t only_in_pid; /* for one that a fork does not copy; otherwise 0 */
};

#define ATTACH_MAX_MAPPINGS (1 << 16)

struct attach_ledger {
	uint64_t count;
	struct attach_mapping list[ATTACH_MAX_MAPPINGS];
};

/* A run that tscprof has begun for other processes to join. */
struct attach_run {
	struct trace_header *header;
	const char *path;
	const char *working_path;
};

struct attachment {
	void (*serve)(struct attach_request *request);
	uint32_t version;
	uint32_t state;
	uint64_t turn; /* Odd while a request is being served. */
	struct attach_owner owner;
	uint64_t server_id; /* the thread that served it, by its own pid namespace */
	char complaint[ATTACH_COMPLAINT_BYTES]; /* why the latest request failed, or empty */

	const struct attach_edit *edits;
	uint64_t edit_count;
	uint64_t awaits_edits; /* tscprof clears this once it has made them. */
	const struct attach_ledger *ledger;
	/* A stack that has only these of the library's addresses needs nothing else of it. */
	const char *site_stubs;
	uint64_t site_stub_bytes;

	/* What a new thread has in its storage, and where that is from its thread pointer. */
	const void *thread_image;
	uint64_t thread_bytes;
	int64_t thread_offset;

	/* tscprof calls these in itself. The first returns false after a complaint on stderr. */
	bool (*begin_run)(char **envp, uint64_t file_bytes, struct attach_run *run);
	void (*end_run)(void);
};

#endif
