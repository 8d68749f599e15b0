/*
 * schema.h: each figure's name, title, unit and place, and whether more of it is worse, said once.
 * JSON, CSV, metrics and the tables of the text views follow from it.
 */
#ifndef JVMLAG_SCHEMA_H
#define JVMLAG_SCHEMA_H

#include "analysis/figure.h"

#define SCHEMA_VERSION 1
/*
 * The highest edition of any figure. Raise it for the first figure that is added after a release.
 */
#define SCHEMA_EDITION 1

extern const struct figure schema_target[]; /* of a struct target_info */
extern const struct figure schema_sample[]; /* of a struct sample */
extern const struct figure schema_report[]; /* of a struct report */
extern const struct figure schema_tally[]; /* of a struct tally_entry */
extern const struct figure schema_mmu_point[];
extern const struct figure schema_gap[]; /* of a struct gap_figures */
extern const struct figure schema_work[]; /* of a struct work */
extern const struct figure schema_queue[]; /* of a struct queue_figures */
extern const struct figure schema_cards[]; /* of a struct card_figures */
extern const struct figure schema_distribution[];
extern const struct figure schema_process[]; /* of a struct process_figures */
extern const struct figure schema_memory[]; /* of a struct memory_figures */
extern const struct figure schema_since_start[];
extern const struct figure schema_collections[]; /* of a struct tally_entry */
extern const struct figure schema_place[];
extern const struct figure schema_frame[];
extern const struct figure schema_dumped_thread[];

/* The kinds of event that users see. Their figures are of a struct observation. */
struct event_schema {
	const char *name;
	enum event_type type;
	const struct figure *figures;
};

#define SHOWN_EVENT_TYPES 6

extern const struct event_schema schema_events[SHOWN_EVENT_TYPES];

/* NULL for an event that users do not see. */
const struct event_schema *schema_of_event(enum event_type type);

#endif
