#include "source/shared_probes.h"

#include "base/memory.h"
#include "capture/heir.h"
#include "capture/probes.h"

int shared_probes_load(struct shared_probes *shared, size_t max_jvms, struct error *error)
{
	int result = probes_load(max_jvms, &shared->probes, error);

	memory_return_freed();
	return result;
}

void shared_probes_prepare_exit(const struct shared_probes *shared)
{
	if (shared->probes)
		heir_start();
}

void shared_probes_free(struct shared_probes *shared)
{
	probes_free(shared->probes);
	shared->probes = NULL;
}
