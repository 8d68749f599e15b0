/*
 * heir.h: a child that takes over our probes as we exit. The kernel takes a tenth of a second to
 * remove a link, and seconds for a JVM's perf uprobes. Only the process that closes them last has
 * to wait for that.
 */
#ifndef JVMLAG_HEIR_H
#define JVMLAG_HEIR_H

/* Close the links at once afterwards. Without a child, that merely takes longer. */
void heir_start(void);

#endif
