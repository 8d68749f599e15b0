#include "view/text_checks.h"

#include "view/wording.h"

void text_print_check(FILE *out, bool ok, const char *what, const char *detail)
{
	fprintf(out, "  %-4s%s%s%s\n", ok ? "ok" : "no", what, *detail ? ": " : "", detail);
}

void text_print_coverage(FILE *out, const struct target_info *target)
{
	fprintf(out, "%s\n", wording_target(target).text);
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		const struct coverage *coverage = &target->coverage[subject];
		struct label probes = coverage->probes[0] ? label_printf("by %s", coverage->probes)
							  : (struct label){ "" };

		text_print_check(out, coverage_measures(coverage), subject_info(subject)->figures,
				 coverage_reason(coverage) ? coverage_reason(coverage)
							   : probes.text);
	}
}
