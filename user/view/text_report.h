/* text_report.h: a report as plain text. */
#ifndef JVMLAG_VIEW_TEXT_REPORT_H
#define JVMLAG_VIEW_TEXT_REPORT_H

#include <stdio.h>

#include "diagnosis/comparison.h"

void text_print_report(FILE *out, const struct report *report);

/* Between the reports of two runs. */
void text_print_divider(FILE *out);

void text_print_comparison(FILE *out, const struct comparison *comparison);

#endif
