/* queues.h: the compile queues that the probes count, numbered as in enum queue. */
#ifndef JVMLAG_BPF_QUEUES_H
#define JVMLAG_BPF_QUEUES_H

enum probed_queue {
	PROBED_C1 = 0,
	PROBED_C2 = 1,
	PROBED_MAIN = 2, /* OpenJ9's only queue */
	PROBED_QUEUES,
};

#endif
