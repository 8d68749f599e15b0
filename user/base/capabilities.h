/*
 * capabilities.h: which of root's powers we have, so that a refusal can name the one that is
 * missing.
 */
#ifndef JVMLAG_CAPABILITIES_H
#define JVMLAG_CAPABILITIES_H

#include <linux/capability.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/phrase.h"

#define CAPABILITY(name) (UINT64_C(1) << CAP_##name)

bool capabilities_held(uint64_t capabilities);
/* "run as root with sudo, or add CAP_BPF" for those of them that we lack. */
struct phrase capabilities_remedy(uint64_t capabilities);

#endif
