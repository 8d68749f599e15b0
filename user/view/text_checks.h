/* text_checks.h: what `doctor` finds, as plain text. */
#ifndef JVMLAG_VIEW_TEXT_CHECKS_H
#define JVMLAG_VIEW_TEXT_CHECKS_H

#include <stdio.h>

#include "event/target_info.h"

/* `detail` may be empty. */
void text_print_check(FILE *out, bool ok, const char *what, const char *detail);
void text_print_coverage(FILE *out, const struct target_info *target);

#endif
