/* csv.h: samples and events as CSV, with the fields of JSON and their paths joined by '_'. */
#ifndef JVMLAG_VIEW_CSV_H
#define JVMLAG_VIEW_CSV_H

#include <stdio.h>

#include "analysis/figures.h"

void csv_print_sample_header(FILE *out);
void csv_print_sample(FILE *out, const struct sample *sample);

/* All kinds of event share one set of columns. Each leaves empty the columns that it lacks. */
void csv_print_event_header(FILE *out);
void csv_print_event(FILE *out, const struct observation *observation);

#endif
