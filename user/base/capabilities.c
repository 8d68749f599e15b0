#include "base/capabilities.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/value.h"

#define NAMED(name)                            \
	{                                      \
		CAPABILITY(name), "CAP_" #name \
	}

bool capabilities_held(uint64_t capabilities)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	syscall(SYS_capget, &header, sets);
	return (((uint64_t)sets[1].effective << 32 | sets[0].effective) & capabilities) ==
	       capabilities;
}

struct phrase capabilities_remedy(uint64_t capabilities)
{
	static const struct {
		uint64_t capability;
		const char *name;
	} names[] = {
		NAMED(BPF),	   NAMED(PERFMON),	   NAMED(SYS_ADMIN),
		NAMED(SYS_PTRACE), NAMED(DAC_READ_SEARCH), NAMED(CHECKPOINT_RESTORE),
	};
	struct phrase missing = { "" }, remedy = { "" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (capabilities & names[i].capability && !capabilities_held(names[i].capability))
			phrase_item(&missing, "%s", names[i].name);
	}
	if (missing.text[0])
		phrase_append(&remedy, "run as root with sudo, or add %s", missing.text);
	else
		phrase_append(
			&remedy,
			"run as root on the host, outside any user namespace or security profile");
	return remedy;
}
