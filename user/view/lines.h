/* lines.h: samples and events as lines of text, like vmstat's. */
#ifndef JVMLAG_VIEW_LINES_H
#define JVMLAG_VIEW_LINES_H

#include <stdio.h>

#include "analysis/figures.h"
#include "event/target_info.h"

/* Columns for what this JVM does not have are left out; the sample shows which those are. */
void lines_print_sample_header(FILE *out, const struct target_info *target,
			       const struct sample *sample);
void lines_print_sample(FILE *out, const struct target_info *target, const struct sample *sample);

void lines_print_event_header(FILE *out);
void lines_print_event(FILE *out, const struct observation *observation);

#endif
