/* html.h: a report as one file, with no script and nothing to fetch, so that any ticket system
 * shows it. */
#ifndef JVMLAG_VIEW_HTML_H
#define JVMLAG_VIEW_HTML_H

#include <stdio.h>

#include "analysis/series.h"
#include "analysis/summary.h"

void html_print_report(FILE *out, const struct report *report, const struct series *series);

#endif
