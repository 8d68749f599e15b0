/* processor.h: what the BPF programs know of the processor. User space has user/arch/. */
#ifndef JVMLAG_BPF_PROCESSOR_H
#define JVMLAG_BPF_PROCESSOR_H

#include <linux/types.h>

#if defined(__TARGET_ARCH_x86_64) || defined(__x86_64__)

/* Which word of the kernel's struct pt_regs holds the program counter. */
#define PROGRAM_COUNTER_WORD 16
/* The first Linux that loads the programs. */
#define OLDEST_LINUX "5.10"

/*
 * Keeps the reads and writes before it from changing places with those after it. This processor
 * lets only a read pass a write, and never an atomic add, so only the compiler has to be held back.
 */
#define KEEP_ORDER() barrier()

/*
 * As ZPointer::uncolor() of generational ZGC (zAddress.inline.hpp). One of the four "remapped" bits
 * is set, and its place says how far to shift: by 13 to 16 bits.
 */
static inline __u64 uncolor(__u64 reference)
{
	__u64 remap = reference >> 12 | 8;

	return (reference >> 13) / (remap & -remap);
}

/*
 * The kernel's own check, copy_from_kernel_nofault_allowed() in arch/x86/mm/maccess.c, goes by the
 * levels of page tables that the processor could use. Under a kernel that uses fewer, a junk
 * address passes it and raises a warning, which with panic_on_warn ends the host. The address of
 * any `task` shows how many levels are in use. The top 16 MB hold the registers of devices, and the
 * vsyscall page, a read of which can oops an older kernel.
 */
static inline int is_safe_kernel_address(__u64 address, __u64 task)
{
	__u64 four_levels = 0xffff800000000000, five_levels = 0xff00000000000000;

	return address >= (task >= four_levels ? four_levels : five_levels) &&
	       address < 0xffffffffff000000;
}

#elif defined(__TARGET_ARCH_aarch64) || defined(__aarch64__)

#define PROGRAM_COUNTER_WORD 32
/* Its JIT compiler has had exchanges since 5.18, and tail calls beside functions since 6.0. */
#define OLDEST_LINUX "6.0"

/* BPF has no fence, but an exchange is a full one: see arch/arm64/net/bpf_jit_comp.c. */
#define KEEP_ORDER()                                                        \
	({                                                                  \
		__u64 exchanged_ = 0;                                       \
		barrier();                                                  \
		__sync_lock_test_and_set((volatile __u64 *)&exchanged_, 0); \
		barrier();                                                  \
	})

/* See ZPointerLoadShift in zAddress_aarch64.hpp. */
static inline __u64 uncolor(__u64 reference)
{
	return reference >> 16;
}

/* Here a junk address only makes a page fault, which the kernel's read expects. */
static inline int is_safe_kernel_address(__u64 address, __u64 task)
{
	(void)address, (void)task;
	return 1;
}

#else
#error "jvmlag runs on x86-64 and arm64"
#endif

static inline __u64 program_counter(const void *registers)
{
	return ((const __u64 *)registers)[PROGRAM_COUNTER_WORD];
}

#endif
