/*
 * registers.h: the calling convention, and the few instructions that are known by their bytes.
 * code.h has the questions about other instructions.
 */
#ifndef JVMLAG_REGISTERS_H
#define JVMLAG_REGISTERS_H

#include <stddef.h>
#include <sys/user.h>

/* A register's offset in struct pt_regs, which struct user_regs_struct mirrors. */
#define REGISTER(name) offsetof(struct user_regs_struct, name)

#if defined(__x86_64__)

#define ARGUMENT_REGISTER_0 REGISTER(rdi)
#define ARGUMENT_REGISTER_1 REGISTER(rsi)
#define ARGUMENT_REGISTER_2 REGISTER(rdx)
#define ARGUMENT_REGISTER_3 REGISTER(rcx)
#define ARGUMENT_REGISTER_4 REGISTER(r8)
#define ARGUMENT_REGISTER_5 REGISTER(r9)
#define RESULT_REGISTER REGISTER(rax)
/* The third argument, if the second is a struct of over 16 bytes and so goes on the stack. */
#define ARGUMENT_REGISTER_AFTER_STRUCT ARGUMENT_REGISTER_1
/* The seventh argument lies on the stack, above the return address. */
#define SEVENTH_ARGUMENT(size)                           \
	{                                                \
		8, REGISTER(rsp), OPERAND_INDIRECT, size \
	}

#define INSTRUCTION_BREAKPOINT "\xcc"
#define INSTRUCTION_NOP "\x90"
#define INSTRUCTION_LANDING_PAD "\xf3\x0f\x1e\xfa" /* endbr64 */

/* Slots of HotSpot's interpreted frames, in words from fp: see frame_x86.hpp. */
#define INTERPRETER_BYTECODE_SLOT(release) ((release) <= 8 ? -7 : -8)
#define ENTRY_WRAPPER_SLOT (-6)
#define CODE_ADDRESS_MASK (~0ULL)

#elif defined(__aarch64__)

#define ARGUMENT_REGISTER_0 REGISTER(regs[0])
#define ARGUMENT_REGISTER_1 REGISTER(regs[1])
#define ARGUMENT_REGISTER_2 REGISTER(regs[2])
#define ARGUMENT_REGISTER_3 REGISTER(regs[3])
#define ARGUMENT_REGISTER_4 REGISTER(regs[4])
#define ARGUMENT_REGISTER_5 REGISTER(regs[5])
#define RESULT_REGISTER REGISTER(regs[0])
/* A large struct is passed as a pointer to its copy. */
#define ARGUMENT_REGISTER_AFTER_STRUCT ARGUMENT_REGISTER_2
#define SEVENTH_ARGUMENT(size)                               \
	{                                                    \
		0, REGISTER(regs[6]), OPERAND_REGISTER, size \
	}

#define INSTRUCTION_BREAKPOINT "\xa0\x00\x20\xd4"
#define INSTRUCTION_NOP "\x1f\x20\x03\xd5"
#define INSTRUCTION_LANDING_PAD "\x5f\x24\x03\xd5" /* bti c */

/* See frame_aarch64.hpp. */
#define INTERPRETER_BYTECODE_SLOT(release) ((release) <= 8 ? -7 : -9)
#define ENTRY_WRAPPER_SLOT (-8)
/* Pointer authentication may put a signature into the top bits of a return address. */
#define CODE_ADDRESS_MASK ((1ULL << 48) - 1)

#else
#error "jvmlag runs on x86-64 and arm64"
#endif

#endif
