#include "event/thread_dump.h"

#include <stdlib.h>

void thread_dump_free(struct thread_dump *dump)
{
	if (!dump)
		return;
	pool_free(dump->pool);
	free(dump->threads);
	free(dump);
}
