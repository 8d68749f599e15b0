#include "view/json.h"

#include <json-c/json_tokener.h>

#include "analysis/schema.h"
#include "diagnosis/findings.h"
#include "event/flags.h"

static void add(struct json_object *object, const char *name, struct json_object *value)
{
	json_object_object_add_ex(object, name, value,
				  JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_ADD_CONSTANT_KEY);
}

struct json_object *json_of_real(double value)
{
	return isfinite(value) ? json_object_new_double_s(value, label_printf("%.12g", value).text)
			       : NULL;
}

static struct json_object *of_integer(int64_t value)
{
	return measured(value) ? json_object_new_int64(value) : NULL;
}

static struct json_object *of_reasons(const struct reasons *not_measured)
{
	struct json_object *object = json_object_new_object();

	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		if (not_measured->reasons[subject])
			add(object, subject_info(subject)->name,
			    json_object_new_string(not_measured->reasons[subject]));
	}
	return object;
}

static struct json_object *add_figures(struct json_object *object, const struct figure *figures,
				       const void *source);

static struct json_object *of_list(const struct figure *figures, const void *list, size_t count,
				   size_t size)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < count; i++)
		json_object_array_add(array, add_figures(json_object_new_object(), figures,
							 (const char *)list + i * size));
	return array;
}

#define OF_LIST(figures, list, count) of_list(figures, list, count, sizeof((list)[0]))

static struct json_object *add_figures(struct json_object *object, const struct figure *figures,
				       const void *source)
{
	for (const struct figure *figure = figures; figure->name; figure++) {
		struct label buffer;
		struct value value = figure_value(figure, source, &buffer);

		switch (value.type) {
		case VALUE_NULL:
			add(object, figure->name, NULL);
			break;
		case VALUE_INTEGER:
			add(object, figure->name, of_integer(value.integer));
			break;
		case VALUE_REAL:
			add(object, figure->name, json_of_real(value.real));
			break;
		case VALUE_BOOLEAN:
			add(object, figure->name, json_object_new_boolean(value.integer != 0));
			break;
		case VALUE_TEXT:
			add(object, figure->name, json_object_new_string(value.text));
			break;
		case VALUE_STACK:
			add(object, figure->name,
			    OF_LIST(schema_frame, value.stack->frames, value.stack->depth));
			break;
		case VALUE_REASONS:
			add(object, figure->name, of_reasons(value.reasons));
			break;
		case VALUE_GROUP:
			add(object, figure->name,
			    add_figures(json_object_new_object(), figure->members, value.group));
			break;
		}
	}
	return object;
}

static struct json_object *new_typed(const char *type)
{
	struct json_object *object = json_object_new_object();

	add(object, "type", json_object_new_string(type));
	return object;
}

void json_print(FILE *out, struct json_object *object)
{
	fputs(json_object_to_json_string_ext(object, JSON_C_TO_STRING_PLAIN |
							     JSON_C_TO_STRING_NOSLASHESCAPE),
	      out);
	json_object_put(object);
}

static void print_line(FILE *out, struct json_object *object)
{
	json_print(out, object);
	fputc('\n', out);
}

static struct json_object *of_flag(const struct flag *flag)
{
	return json_tokener_parse(flag->value);
}

static struct json_object *of_flags(const struct target_info *target)
{
	struct json_object *object =
		target_measures(target, SUBJECT_FLAGS) ? json_object_new_object() : NULL;
	struct flag flag;

	for (size_t position = 0; object && flags_next(target, &position, &flag);)
		json_object_object_add(object, flag.name, of_flag(&flag));
	return object;
}

static struct json_object *of_target(const struct target_info *target, bool attached)
{
	struct json_object *object = new_typed("target"), *probes, *missing;

	add(object, "schema", of_integer(SCHEMA_VERSION));
	add(object, "time", json_object_new_string(units_rfc3339(target->wall_ns).text));
	add_figures(object, schema_target, target);
	if (!attached)
		return object;
	probes = json_object_new_object();
	missing = json_object_new_object();
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		const struct coverage *coverage = &target->coverage[subject];

		if (subject_info(subject)->shows_probes)
			add(probes, subject_info(subject)->name,
			    coverage->probes[0] ? json_object_new_string(coverage->probes) : NULL);
		if (!coverage_measures(coverage))
			add(missing, subject_info(subject)->name,
			    json_object_new_string(coverage_reason(coverage)));
	}
	add(object, "probes", probes);
	add(object, "missing", missing);
	add(object, "flags", of_flags(target));
	return object;
}

void json_print_target(FILE *out, const struct target_info *target, bool attached)
{
	print_line(out, of_target(target, attached));
}

void json_print_sample(FILE *out, const struct sample *sample)
{
	print_line(out, add_figures(new_typed("sample"), schema_sample, sample));
}

struct json_object *json_of_event(const struct observation *observation)
{
	const struct event_schema *schema = schema_of_event(observation->event.type);

	return add_figures(new_typed(schema->name), schema->figures, observation);
}

void json_print_event(FILE *out, const struct observation *observation)
{
	print_line(out, json_of_event(observation));
}

static void add_pause_details(struct json_object *pauses, const struct report *report)
{
	struct json_object *operations = json_object_new_object(),
			   *longest = json_object_new_array();

	for (size_t i = 0; i < report->details.operations.count; i++) {
		const struct tally_entry *entry = &report->details.operations.entries[i];

		add(operations, entry->name,
		    add_figures(json_object_new_object(), schema_tally, entry));
	}
	for (size_t i = 0; i < report->details.longest_pauses.count; i++)
		json_object_array_add(longest,
				      json_of_event(&report->details.longest_pauses.entries[i]));
	add(pauses, "p50_ns", of_integer(report->p50_ns));
	add(pauses, "p99_ns", of_integer(report->p99_ns));
	add(pauses, "by_operation", operations);
	add(pauses, "longest", longest);
}

static struct json_object *of_ledger(const struct ledger *ledger)
{
	struct json_object *array = json_object_new_array();
	struct lost_time list[CAUSES];

	for (size_t i = 0, count = ledger_list(ledger, list); i < count; i++) {
		struct json_object *object = json_object_new_object();

		add(object, "cause", json_object_new_string(list[i].cause));
		add(object, "lost_ns", of_integer(list[i].lost_ns));
		json_object_array_add(array, object);
	}
	return array;
}

static void add_findings(struct json_object *outer, const struct report *report)
{
	struct json_object *list = json_object_new_array();
	struct findings findings;

	findings_judge(report, &findings);
	for (const struct finding *finding = findings.list;
	     finding < findings.list + findings.count; finding++) {
		struct json_object *object = json_object_new_object();

		add(object, "id", json_object_new_string(finding->id));
		add(object, "severity", json_object_new_string(severity_name(finding->severity)));
		add(object, "summary", json_object_new_string(finding->summary.text));
		add(object, "advice", json_object_new_string(finding->advice.text));
		add(object, "lost_ns", of_integer(finding->lost_ns));
		add(object, "explained_by",
		    finding->explained_by ? json_object_new_string(finding->explained_by) : NULL);
		json_object_array_add(list, object);
	}
	add(outer, "lost", of_ledger(&findings.ledger));
	add(outer, "findings", list);
	add(outer, "verdict", json_object_new_string(findings.verdict.sentence.text));
}

static struct json_object *of_report(const struct report *report)
{
	const struct report_details *details = &report->details;
	struct json_object *object = new_typed("report");

	add(object, "schema", of_integer(SCHEMA_VERSION));
	add(object, "target", of_target(report->target, true));
	add_figures(object, schema_report, report);
	add_pause_details(json_object_object_get(object, "pauses"), report);
	add(object, "mmu", OF_LIST(schema_mmu_point, report->mmu, MMU_WINDOWS));
	add(object, "gaps", OF_LIST(schema_gap, details->gaps.list, details->gaps.count));
	add(object, "collections",
	    target_measures(report->target, SUBJECT_COLLECTIONS) &&
			    !report_has_loss(report, SUBJECT_COLLECTIONS)
		    ? OF_LIST(schema_collections, details->collections.entries,
			      details->collections.count)
		    : NULL);
	add(object, "places",
	    target_measures(report->target, SUBJECT_STACKS)
		    ? OF_LIST(schema_place, details->places.list, details->places.count)
		    : NULL);
	add(object, "since_start",
	    add_figures(json_object_new_object(), schema_since_start,
			&report->target->since_start));
	add_findings(object, report);
	return object;
}

void json_print_report(FILE *out, const struct report *report)
{
	print_line(out, of_report(report));
}

static struct json_object *new_pair(struct json_object *before, struct json_object *after)
{
	struct json_object *object = json_object_new_object();

	add(object, "before", before);
	add(object, "after", after);
	return object;
}

void json_print_comparison(FILE *out, const struct comparison *comparison)
{
	struct json_object *object = new_typed("comparison"), *changes = json_object_new_array();
	struct json_object *flags = comparison->knows_flags ? json_object_new_object() : NULL;

	for (const struct flag_change *flag = comparison->flags;
	     flag < comparison->flags + comparison->flag_count; flag++)
		json_object_object_add(flags, flag->name,
				       new_pair(json_tokener_parse(flag->before),
						json_tokener_parse(flag->after)));
	for (const struct change *change = comparison->changes;
	     change < comparison->changes + comparison->change_count; change++) {
		struct json_object *entry = json_object_new_object();

		add(entry, "figure", json_object_new_string(change->figure));
		add(entry, "before", json_of_real(change->before));
		add(entry, "after", json_of_real(change->after));
		add(entry, "verdict", json_object_new_string(change->verdict));
		json_object_array_add(changes, entry);
	}
	add(object, "schema", of_integer(SCHEMA_VERSION));
	add(object, "before", of_report(comparison->before));
	add(object, "after", of_report(comparison->after));
	add(object, "flags", flags);
	add(object, "changes", changes);
	print_line(out, object);
}

void json_print_thread(FILE *out, const struct dumped_thread *thread)
{
	print_line(out, add_figures(new_typed("thread"), schema_dumped_thread, thread));
}

void json_print_check(FILE *out, bool ok, const char *what, const char *reason)
{
	struct json_object *object = new_typed("check");

	add(object, "name", json_object_new_string(what));
	add(object, "ok", json_object_new_boolean(ok));
	add(object, "reason", reason ? json_object_new_string(reason) : NULL);
	print_line(out, object);
}
