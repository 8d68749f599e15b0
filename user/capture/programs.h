/* programs.h: has the kernel verify and load the BPF programs, which takes most of an attach. */
#ifndef JVMLAG_CAPTURE_PROGRAMS_H
#define JVMLAG_CAPTURE_PROGRAMS_H

#include <bpf/libbpf.h>
#include <stdbool.h>

#include "jvm/plan.h"
#include "jvmlag.skel.h"
#include "kernel/layout.h"

/* The analyzer does not follow the generated code as far as its free(), and would report a leak. */
#ifdef __clang_analyzer__
#define jvmlag_bpf__open open_skeleton
struct jvmlag_bpf *open_skeleton(void);
#endif

struct program_options {
	uint32_t jvms, ring_bytes;
	bool uses_multi_links; /* if the kernel has them */
};

struct programs {
	/* Has the maps and on_site(). The caller destroys it after programs_finish(). */
	struct jvmlag_bpf *object;
	bool uses_multi_links;
};

struct program_loading;

/*
 * Starts, in another thread, all that does not depend on the JVM. NULL without memory. The later
 * steps return 0 or a negative errno: -ENOEXEC if this build has a program that could crash the
 * kernel.
 */
struct program_loading *programs_begin(struct program_options options);
/*
 * Gives the maps and the program to attach, which does nothing yet, and fills in the `layout`. Then
 * starts to load the rest. `site_kinds` has a bit for each enum site_kind that may be attached.
 */
int programs_prepare(struct program_loading *loading, uint64_t site_kinds, bool reads_cards,
		     struct kernel_layout *layout, struct programs *programs);
/* Waits for all that has been started, and frees the `loading`. Call it after a failure too. */
int programs_finish(struct program_loading *loading, struct programs *programs);

#endif
