/* Runs a seccomp filter as the kernel would. */
#ifndef TSCPROF_BASE_FILTER_H
#define TSCPROF_BASE_FILTER_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>

/* Returns the filter's verdict. A program that the kernel would not have accepted kills. */
uint32_t filter_run(const struct sock_filter *program, size_t count,
		    const struct seccomp_data *call);

#endif
