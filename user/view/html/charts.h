/* charts.h: the charts of the HTML report. */
#ifndef JVMLAG_VIEW_CHARTS_H
#define JVMLAG_VIEW_CHARTS_H

#include <stdio.h>

#include "analysis/series.h"
#include "analysis/summary.h"

void charts_print_pauses(FILE *out, const struct report *report, const struct series *series);
void charts_print_heap(FILE *out, const struct report *report, const struct series *series);
void charts_print_process(FILE *out, const struct report *report, const struct series *series);
void charts_print_queues(FILE *out, const struct report *report, const struct series *series);
void charts_print_cards(FILE *out, const struct report *report, const struct series *series);

#endif
