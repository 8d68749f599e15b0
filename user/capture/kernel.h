/* kernel.h: what this kernel can do, and what it allows us. We ask it, and ignore its version. */
#ifndef JVMLAG_KERNEL_H
#define JVMLAG_KERNEL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* BPF_TRACE_UPROBE_MULTI, which the headers that we build against may lack. */
#define ATTACH_UPROBE_MULTI 48

int kernel_check_btf(struct error *error);
/* For loading the programs and attaching them in the way that this kernel allows. */
int kernel_check_privilege(struct error *error);

/* One link for many uprobes, confined to a whole process. JVMLAG_ATTACH=perf hides it. */
bool kernel_has_uprobe_multi(void);
/* bpf_loop(), which card statistics need. */
bool kernel_has_loops(void);

/* A link's descriptor, or a negative errno. */
int kernel_link_uprobes(int program_fd, const char *path, const uint64_t *offsets, size_t count,
			pid_t pid);

/* Sets the error and returns it, if the kernel is in a state that makes it refuse our programs.
 * Else 0. */
int kernel_explain_refusal(int result, struct error *error);

#endif
