/* json.h: one object on each line. */
#ifndef JVMLAG_VIEW_JSON_H
#define JVMLAG_VIEW_JSON_H

#include <json-c/json_object.h>
#include <stdio.h>

#include "diagnosis/comparison.h"
#include "event/thread_dump.h"

/* With `attached`, also what is measured on it and how. */
void json_print_target(FILE *out, const struct target_info *target, bool attached);
void json_print_sample(FILE *out, const struct sample *sample);
void json_print_event(FILE *out, const struct observation *observation);
void json_print_report(FILE *out, const struct report *report);
void json_print_comparison(FILE *out, const struct comparison *comparison);
void json_print_thread(FILE *out, const struct dumped_thread *thread);
/* One of doctor's checks. `reason` is NULL if it is ok. */
void json_print_check(FILE *out, bool ok, const char *what, const char *reason);

/* For other views that are JSON. */
struct json_object *json_of_event(const struct observation *observation);
/* NULL, which is JSON's null, for NAN. */
struct json_object *json_of_real(double value);
/* Prints it without a line end, and frees it. */
void json_print(FILE *out, struct json_object *object);

#endif
