/* capabilities.h: the capabilities that we hold, so that a refusal can name a missing one. */
#ifndef JVMLAG_CAPABILITIES_H
#define JVMLAG_CAPABILITIES_H

#include <linux/capability.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/phrase.h"

#define CAPABILITY(name) (UINT64_C(1) << CAP_##name)

bool capabilities_held(uint64_t capabilities);
/* Advice that names those we lack, such as "run as root with sudo, or add CAP_BPF". */
struct phrase capabilities_remedy(uint64_t capabilities);

#endif
