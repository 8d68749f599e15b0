/* metrics.h: Prometheus's text format. */
#ifndef JVMLAG_VIEW_METRICS_H
#define JVMLAG_VIEW_METRICS_H

#include <stdio.h>

#include "analysis/totals.h"
#include "diagnosis/standing.h"
#include "event/target_info.h"

struct exported_jvm {
	const struct target_info *target;
	struct totals totals;
	struct standing standing;
	char labels[2 * sizeof(((struct target_info *)0)->name) + 256];
	struct exported_jvm *next;
};

void metrics_init_jvm(struct exported_jvm *jvm, const struct target_info *target);
/* `refused` is the number of JVMs that could not be attached. */
void metrics_print(FILE *out, const struct metric *metrics, size_t count,
		   const struct exported_jvm *jvms, size_t refused);

#endif
