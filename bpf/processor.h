/* processor.h: what the BPF programs know of the processor. User space has user/arch/. */
#ifndef JVMLAG_BPF_PROCESSOR_H
#define JVMLAG_BPF_PROCESSOR_H

#include <linux/types.h>

/* Which word of the kernel's struct pt_regs holds the program counter. */
#if defined(__TARGET_ARCH_x86_64)
#define PROGRAM_COUNTER_WORD 16
#elif defined(__TARGET_ARCH_aarch64)
#define PROGRAM_COUNTER_WORD 32
#else
#error "say where this processor's struct pt_regs has the program counter"
#endif

static inline __u64 program_counter(const void *registers)
{
	return ((const __u64 *)registers)[PROGRAM_COUNTER_WORD];
}

#endif
