#include "source/lookout.h"

#include <errno.h>

#include "base/descriptors.h"
#include "capture/kernel.h"

int lookout_check_kernel(struct error *error)
{
	int result = descriptors_check_room(DESCRIPTORS_TO_READ_JVM, error);

	if (!result)
		result = kernel_check_privilege(error);
	return result ? result : kernel_check_btf(error);
}

static bool look(void *context, pid_t pid)
{
	struct lookout *lookout = context;

	lookout->has_seen_name |= discover_bears_name(pid, &lookout->search);
	return false;
}

int lookout_scan(struct lookout *lookout, pid_t *pid, struct error *error)
{
	census_scan(&lookout->census, false, look, lookout);
	if (!lookout->has_seen_name)
		return -ENOENT;
	lookout_forget(lookout);
	return discover_by_name(&lookout->search, pid, error);
}

void lookout_forget(struct lookout *lookout)
{
	census_free(&lookout->census);
	*lookout = (struct lookout){ .search = lookout->search };
}
