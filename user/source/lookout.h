/* lookout.h: looks out for a JVM of some name to appear, at little cost however long that takes. */
#ifndef JVMLAG_LOOKOUT_H
#define JVMLAG_LOOKOUT_H

#include "jvm/census.h"
#include "jvm/discover.h"

/*
 * Ready when zeroed but for the name. Once a JVM has borne the whole name, only such JVMs count, so
 * that AppTool is not taken for App while App is down.
 */
struct lookout {
	struct name_search search;
	struct census census;
	bool has_seen_name;
};

/* Fails if no JVM could be watched, so that this does not come out only when one appears. */
int lookout_check_kernel(struct error *error);
/*
 * Call several times a second. -ENOENT while there is no such JVM, and -EEXIST if there are
 * several.
 */
int lookout_scan(struct lookout *lookout, pid_t *pid, struct error *error);
/* Frees its memory. The next scan, if any, looks at every process again. */
void lookout_forget(struct lookout *lookout);

#endif
