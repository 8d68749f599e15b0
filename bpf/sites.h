/*
 * sites.h: a site is a place in a JVM's code that is probed. Its kind chooses the function that
 * handles a hit, and its operands say where that function finds its values.
 */
#ifndef JVMLAG_BPF_SITES_H
#define JVMLAG_BPF_SITES_H

#include <linux/types.h>

/* Each kind's operands, in order, follow it. A token is a number that user space can name. */
enum site_kind {
	/* HotSpot */
	SITE_PAUSE_BEGIN,
	SITE_PAUSE_OPERATION, /* a token for the operation */
	SITE_PAUSE_STOPPED,
	SITE_PAUSE_END,
	SITE_THREAD_STOPS, /* the JavaThread */
	SITE_COLLECTION_START, /* key, a token for its kind, cause, id, whether to read the heap */
	SITE_COLLECTION_HEAP, /* key, whether after, the summary */
	/*
	 * Used bytes with the regions that were being filled; whether to arm SITE_CARD_REGIONS;
	 * whether it needs arming itself.
	 */
	SITE_HEAP_RETIRED,
	SITE_COLLECTION_END, /* key; its TimePartitions if those and the heap are to be read */
	SITE_WORK, /* item, amount, and two values that must be equal for the hit to count */
	SITE_UNLOADED_LOADERS,
	/* A list; the first weak, final and phantom list; whether other kinds of list pass too. */
	SITE_FINAL_LIST,
	SITE_FINAL_TABLE, /* an array of each worker's counts, its length, its stride */
	SITE_STALL, /* start and end on the JVM's timer, and two values that must be equal */
	SITE_STALL_BEGIN, /* whether the thread will wait */
	SITE_WAIT_BEGIN, /* an enum wait_kind, a token for what is waited for */
	SITE_WAIT_END, /* that kind */
	SITE_REFERENCES_BEGIN,
	SITE_REFERENCES_END,
	SITE_TALLY, /* an enum tally_kind, amount */
	SITE_GC_REQUEST,
	SITE_HUMONGOUS, /* words */
	SITE_COMPILE_ADD, /* id, tier */
	SITE_COMPILE_DROP, /* task */
	SITE_COMPILE_START, /* task */
	SITE_COMPILE_END, /* task */
	SITE_DEOPT, /* request */
	SITE_CARD_SPACE, /* bottom, top, this worker, the number of workers */
	SITE_CARD_REGIONS, /* phase, dirty rule, whether it needs arming, used bytes */
	SITE_CARD_CLUSTERS, /* first cluster, clusters, end address, phase, the scanner */
	SITE_CARD_SLICE, /* address, words, phase */

	/* OpenJ9 */
	SITE_EXCLUSIVE_OPERATION, /* a token for the operation, and a number to add to the token */
	SITE_EXCLUSIVE_END, /* the OMR_VMThread that has exclusive access, if its calls can nest */
	SITE_UNTIMED_BEGIN, /* how deep in such calls the thread is */
	SITE_UNTIMED_END, /* that depth, and a token for the operation */
	SITE_UNLOADED_COUNTS, /* loaders, classes, anonymous classes */
	SITE_INCREMENT_START, /* key, the MM_CycleState, a token for the collection's kind */
	SITE_INCREMENT_BEGUN, /* key, the MM_CycleState */
	SITE_INCREMENT_END, /* key, the MM_CycleState */
	SITE_CYCLE_START, /* a token for the cycle's kind, cause */
	SITE_QUANTUM_BEGIN, /* as SITE_EXCLUSIVE_OPERATION */
	SITE_QUANTUM_END, /* whether the quantum ends its cycle */
	SITE_RESIZE_HISTORY, /* the MM_HeapResizeStats */
	SITE_REQUEST_ADD, /* request, the queue's size */
	SITE_REQUEST_REMOVE, /* request, the queue's size */
	SITE_REQUEST_START,
	SITE_REQUEST_END, /* the J9Method */

	SITE_KINDS,
};

/* The programs that handle hits: see jvmlag.bpf.c. */
enum handler {
	FIRST_HANDLER,
	SECOND_HANDLER,
	HANDLERS,
};

/* Sets of kinds, with a bit for each kind. */
#define KIND_BIT(kind) (1ULL << (kind))
/* These go to the second handler. A hand-over takes time, so they are seldom hit inside a pause. */
#define KINDS_HANDED_ON                                                                        \
	(KIND_BIT(SITE_PAUSE_END) | KIND_BIT(SITE_STALL) | KIND_BIT(SITE_STALL_BEGIN) |        \
	 KIND_BIT(SITE_WAIT_BEGIN) | KIND_BIT(SITE_WAIT_END) | KIND_BIT(SITE_GC_REQUEST) |     \
	 KIND_BIT(SITE_HUMONGOUS) | KIND_BIT(SITE_COMPILE_ADD) | KIND_BIT(SITE_COMPILE_DROP) | \
	 KIND_BIT(SITE_COMPILE_START) | KIND_BIT(SITE_COMPILE_END) | KIND_BIT(SITE_DEOPT) |    \
	 KIND_BIT(SITE_UNLOADED_LOADERS))
#define KINDS_HOTSPOT                                                                        \
	(KINDS_HANDED_ON | KIND_BIT(SITE_PAUSE_BEGIN) | KIND_BIT(SITE_PAUSE_OPERATION) |     \
	 KIND_BIT(SITE_PAUSE_STOPPED) | KIND_BIT(SITE_THREAD_STOPS) |                        \
	 KIND_BIT(SITE_COLLECTION_START) | KIND_BIT(SITE_COLLECTION_HEAP) |                  \
	 KIND_BIT(SITE_HEAP_RETIRED) | KIND_BIT(SITE_COLLECTION_END) | KIND_BIT(SITE_WORK) | \
	 KIND_BIT(SITE_FINAL_LIST) | KIND_BIT(SITE_FINAL_TABLE) |                            \
	 KIND_BIT(SITE_REFERENCES_BEGIN) | KIND_BIT(SITE_REFERENCES_END) | KIND_BIT(SITE_TALLY))
#define KINDS_PAUSED_CARDS (KIND_BIT(SITE_CARD_SPACE) | KIND_BIT(SITE_CARD_REGIONS))
#define KINDS_CONCURRENT_CARDS (KIND_BIT(SITE_CARD_CLUSTERS) | KIND_BIT(SITE_CARD_SLICE))
#define KINDS_OPENJ9                                                                              \
	(KIND_BIT(SITE_EXCLUSIVE_OPERATION) | KIND_BIT(SITE_EXCLUSIVE_END) |                      \
	 KIND_BIT(SITE_UNTIMED_BEGIN) | KIND_BIT(SITE_UNTIMED_END) |                              \
	 KIND_BIT(SITE_UNLOADED_COUNTS) | KIND_BIT(SITE_INCREMENT_START) |                        \
	 KIND_BIT(SITE_INCREMENT_BEGUN) | KIND_BIT(SITE_INCREMENT_END) |                          \
	 KIND_BIT(SITE_CYCLE_START) | KIND_BIT(SITE_QUANTUM_BEGIN) | KIND_BIT(SITE_QUANTUM_END) | \
	 KIND_BIT(SITE_RESIZE_HISTORY) | KIND_BIT(SITE_REQUEST_ADD) |                             \
	 KIND_BIT(SITE_REQUEST_REMOVE) | KIND_BIT(SITE_REQUEST_START) |                           \
	 KIND_BIT(SITE_REQUEST_END))

/* The kinds that each of the three first handlers in jvmlag.bpf.c can serve. */
#define KINDS_USUAL (KINDS_HOTSPOT | KINDS_PAUSED_CARDS)
#define KINDS_PLAIN (KINDS_HOTSPOT | KINDS_OPENJ9)
#define KINDS_ALL (KINDS_PLAIN | KINDS_PAUSED_CARDS | KINDS_CONCURRENT_CARDS)

_Static_assert(KINDS_ALL == KIND_BIT(SITE_KINDS) - 1, "each kind of site belongs in a set above");

enum operand_kind {
	OPERAND_CONSTANT, /* value */
	OPERAND_REGISTER, /* the register */
	OPERAND_INDIRECT, /* memory at the register + value */
	OPERAND_VARIABLE, /* memory at value */
};

struct operand {
	__s64 value;
	__u16 register_offset; /* in struct pt_regs */
	__u8 kind;
	__u8 size; /* 1, 2, 4 or 8 bytes, extended with zeros */
};

#define SITE_OPERANDS 5

struct site_key {
	__u64 address;
	__u64 tgid; /* as the kernel numbers it: from its own list of processes */
};

/* The key with this address stands for the JVM as a whole, and names the first site of its slot. */
#define PROCESS_ADDRESS 0

#define MAX_SITES 64

struct site {
	__u64 address;
	__u32 kind;
	__u32 slot;
	struct operand operands[SITE_OPERANDS];
};

#endif
