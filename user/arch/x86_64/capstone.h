/*
 * capstone.h: the Capstone disassembler, which is loaded only while a decoder is open. Its tables
 * need megabytes of relocations, so linking with it would add 5 MB to every jvmlag for good.
 * Loading it takes under 2 ms. Only the static build, which has no relocations, contains it.
 */
#ifndef JVMLAG_X86_64_CAPSTONE_H
#define JVMLAG_X86_64_CAPSTONE_H

#include <capstone/capstone.h>

#include "arch/machine.h"

/*
 * Of the function that machine_select() has read. Valid until the next call. NULL outside the
 * function, or if the bytes are no instruction.
 */
const cs_insn *capstone_decode(struct decoder *decoder, uint64_t address);

#endif
