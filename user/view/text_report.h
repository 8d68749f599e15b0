/* text_report.h: a report, a list of JVMs and a doctor's verdicts, as plain text. */
#ifndef JVMLAG_VIEW_TEXT_REPORT_H
#define JVMLAG_VIEW_TEXT_REPORT_H

#include <stdio.h>

#include "analysis/summary.h"

void text_print_report(FILE *out, const struct report *report);
void text_print_jvms(FILE *out, const struct target_info *jvms, size_t count);
/* One of doctor's lines. `detail` may be empty. */
void text_print_check(FILE *out, bool ok, const char *what, const char *detail);
void text_print_coverage(FILE *out, const struct target_info *target);

#endif
