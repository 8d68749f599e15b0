/*
 * These tests fail if a step was forgotten in adding an event, a field, a figure, a subject or a
 * finding.
 */
#include "testing.h"

#include <stdio.h>

#include "analysis/metric_names.h"
#include "base/text.h"
#include "diagnosis/rule.h"
#include "event/fields.h"

/* The tests run in the project's folder. */
static void assert_documented(const char *path, const char *name)
{
	static char text[1 << 16];
	FILE *file = fopen(path, "r");
	char quoted[128];

	assert_non_null(file);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	snprintf(quoted, sizeof(quoted), "`%s`", name);
	if (!strstr(text, quoted))
		fail_msg("%s does not mention %s", path, quoted);
}

/*
 * All members are multiples of 8 bytes, so a struct has no padding that its list could leave out.
 */
static void assert_covered_once(struct fields fields, const char *what)
{
	uint8_t times[sizeof(struct target_info)] = { 0 };

	for (const struct field *field = fields.list; field->size; field++) {
		assert_true(field->offset >= fields.offset &&
			    field->offset + field->size <= fields.offset + fields.size);
		assert_true(field->kind == FIELD_CHARACTERS ||
			    field->size == (field_is_pooled(field) ? sizeof(struct pool_id)
								   : sizeof(int64_t)));
		for (size_t i = 0; i < field->size; i++)
			times[field->offset + i]++;
	}
	for (size_t i = 0; i < fields.size; i++) {
		if (times[fields.offset + i] != 1)
			fail_msg("fields.c lists byte %zu of %s %d times", i, what,
				 times[fields.offset + i]);
	}
}

TEST(test_field_lists_have_each_member_once)
{
	for (enum event_type type = 0; type < EVENT_TYPE_LIMIT; type++) {
		if (event_fields(type).list)
			assert_covered_once(event_fields(type),
					    label_printf("event type %d", type).text);
	}
	assert_covered_once(target_fields(), "the target");
}

static bool shows_offset(const struct figure *figures, size_t offset)
{
	for (const struct figure *figure = figures; figure->name; figure++) {
		if (figure->members ? offset >= figure->offset &&
					      shows_offset(figure->members, offset - figure->offset)
				    : offset == figure->offset)
			return true;
	}
	return false;
}

TEST(test_schema_shows_each_field_of_the_events_that_users_see)
{
	for (const struct event_schema *schema = schema_events;
	     schema < schema_events + SHOWN_EVENT_TYPES; schema++) {
		for (const struct field *field = event_fields(schema->type).list; field->size;
		     field++) {
			/* These serve only findings and tallies, or are never filled. */
			bool is_hidden =
				schema->type == EVENT_PAUSE
					? field->offset ==
							  offsetof(struct event, pause.requested) ||
						  field->offset ==
							  offsetof(struct event,
								   pause.blocked_thread.stack)
					: schema->type == EVENT_COLLECTION &&
						  field->offset == offsetof(struct event,
									    collection.stopped_ns);

			if (!is_hidden &&
			    !shows_offset(schema->figures,
					  offsetof(struct observation, event) + field->offset))
				fail_msg("schema_events.c lacks the field at byte %zu of a %s",
					 field->offset, schema->name);
		}
	}
}

static void check_unit(const struct figure *figure)
{
	const char *name = figure->name;

	assert_int_equal(figure->unit == UNIT_NS, text_ends(name, "_ns"));
	assert_int_equal(figure->unit == UNIT_BYTES, text_ends(name, "_bytes"));
	assert_int_equal(figure->unit == UNIT_PER_SECOND, text_ends(name, "_per_s"));
	assert_int_equal(figure->unit == UNIT_MILLIONTHS, text_ends(name, "_ppm"));
	assert_int_equal(figure->unit == UNIT_PERCENT,
			 text_ends(name, "percent") || text_ends(name, "_pct"));
}

static void check_figures(const struct figure *figures, const char *manual)
{
	for (const struct figure *figure = figures; figure->name; figure++) {
		assert_true(figure->title && *figure->title);
		assert_true(figure->edition <= SCHEMA_EDITION);
		assert_true(!figure_is_worst(figure) || figure->worse != WORSE_NEITHER);
		check_unit(figure);
		assert_documented(manual, figure->name);
		if (figure->members)
			check_figures(figure->members,
				      figure->members == schema_cards	    ? "docs/cards.md"
				      : text_equal(figure->name, "quantum") ? "docs/supported.md"
									    : manual);
	}
}

TEST(test_each_figure_has_a_title_the_unit_of_its_name_and_a_place_in_the_manual)
{
	const struct figure *const lists[] = {
		schema_target,	  schema_sample, schema_report,	      schema_tally,
		schema_mmu_point, schema_gap,	 schema_since_start,  schema_collections,
		schema_place,	  schema_frame,	 schema_dumped_thread
	};

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		check_figures(lists[i], "docs/figures.md");
	for (size_t i = 0; i < SHOWN_EVENT_TYPES; i++)
		check_figures(schema_events[i].figures, "docs/figures.md");
}

TEST(test_metrics_fit_their_table)
{
	static struct metric metrics[MAX_METRICS];

	size_t count = metrics_list(metrics);

	assert_true(count >= 1 && count < MAX_METRICS);
}

TEST(test_each_subject_is_described)
{
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		const struct subject_info *info = subject_info(subject);

		assert_true(info->name && info->title && info->figures);
		assert_documented("docs/figures.md", info->name);
	}
}

TEST(test_each_finding_has_a_rank_its_subjects_and_a_place_in_the_manual)
{
	const struct rule *rules[MAX_FINDINGS];
	size_t count = rules_list(rules);

	for (size_t i = 0; i < count; i++) {
		assert_true(rules[i]->needs && (i == 0 || rules[i - 1]->rank < rules[i]->rank));
		assert_documented("docs/findings.md", rules[i]->id);
	}
}

TEST(test_coverage_is_absent_until_stated_and_only_gets_worse)
{
	struct coverage coverage = { 0 };

	assert_true(!coverage_measures(&coverage) && coverage_reason(&coverage));
	coverage_claim(&coverage);
	assert_true(coverage_measures(&coverage) && !coverage_reason(&coverage));
	assert_true(coverage_reduce(&coverage, COVERAGE_PARTIAL, "some"));
	assert_true(coverage_reduce(&coverage, COVERAGE_MISSING, "all"));
	assert_false(coverage_reduce(&coverage, COVERAGE_PARTIAL, "later"));
	coverage_claim(&coverage);
	assert_false(coverage_measures(&coverage));
	assert_string_equal(coverage_reason(&coverage), "all");
}

TEST(test_pool_holds_what_is_kept_and_never_gives_one_text_for_another)
{
	struct pool *pool = pool_new(64);
	struct stack stack = { .depth = 1,
			       .frames = { { pool_add_text(pool, "Ledger.post"), .line = 7 } } };
	struct pool_id kept = pool_add_stack(pool, &stack),
		       dropped = pool_add_text(pool, "dropped");
	uint64_t turns = 0;

	assert_int_equal(pool_add_text(pool, "dropped").serial, dropped.serial);
	for (int i = 0; i < 10000; i++) {
		struct label text = label_printf("text %d", i);

		assert_string_equal(pool_text(pool_add_text(pool, text.text)), text.text);
		assert_true(text_equal(pool_text(dropped), "dropped") || !pool_holds(dropped));
		if (turns != pool_turns(pool))
			pool_keep(kept);
		turns = pool_turns(pool);
	}
	assert_string_equal(pool_text(dropped), "");
	assert_string_equal(pool_text(pool_stack(kept)->frames[0].method), "Ledger.post");
	pool_free(pool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_field_lists_have_each_member_once),
		cmocka_unit_test(test_schema_shows_each_field_of_the_events_that_users_see),
		cmocka_unit_test(
			test_each_figure_has_a_title_the_unit_of_its_name_and_a_place_in_the_manual),
		cmocka_unit_test(test_metrics_fit_their_table),
		cmocka_unit_test(test_each_subject_is_described),
		cmocka_unit_test(
			test_each_finding_has_a_rank_its_subjects_and_a_place_in_the_manual),
		cmocka_unit_test(test_coverage_is_absent_until_stated_and_only_gets_worse),
		cmocka_unit_test(test_pool_holds_what_is_kept_and_never_gives_one_text_for_another),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
