/* event_lines.h: a line of text for each event, and for each frame of its stacks. */
#ifndef JVMLAG_VIEW_EVENT_LINES_H
#define JVMLAG_VIEW_EVENT_LINES_H

#include <stdio.h>

#include "analysis/figures.h"

void lines_print_event_header(FILE *out);
void lines_print_event(FILE *out, const struct observation *observation);
/* Each stack that the event has, with a line for each frame. */
void lines_print_stacks(FILE *out, const struct event *event);
/* Prints nothing without a stack. */
void lines_print_stack(FILE *out, struct pool_id stack);

#endif
