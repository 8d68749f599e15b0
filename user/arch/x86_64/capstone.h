/*
 * capstone.h: the Capstone disassembler, which is loaded only while a decoder is open. Its tables
 * need megabytes of relocations, so linking with it would add 5 MB to every jvmlag for good.
 * Loading it takes under 2 ms. Only the static build, which has no relocations, contains it.
 */
#ifndef JVMLAG_CAPSTONE_H
#define JVMLAG_CAPSTONE_H

#include <capstone/capstone.h>

#include "arch/code.h"

/* As code_open_decoder(), for a given processor. */
struct decoder *capstone_open(cs_arch processor, cs_mode mode, const char **reason);
/* Takes NULL. */
void capstone_close(struct decoder *decoder);

/* Reads the function, of which capstone_decode() then gives the instructions. Takes NULL. */
bool capstone_select(struct decoder *decoder, const struct code *function);
/* Valid until the next call. NULL outside the function, or if the bytes are no instruction. */
const cs_insn *capstone_decode(struct decoder *decoder, uint64_t address);

#endif
