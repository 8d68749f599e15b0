/* html.h: a report as one file. It has no script and fetches nothing, so it shows anywhere. */
#ifndef JVMLAG_VIEW_HTML_H
#define JVMLAG_VIEW_HTML_H

#include <stdio.h>

#include "analysis/series.h"
#include "diagnosis/comparison.h"

/* A page holds one report for each run, and takes its title from the first. */
void html_begin(FILE *out, const struct target_info *target);
void html_end(FILE *out);
void html_print_report(FILE *out, const struct report *report, const struct series *series);
/* A whole page. */
void html_print_comparison(FILE *out, const struct comparison *comparison);

#endif
