/* The finding that jvmlag itself missed something. */
#include "diagnosis/rule.h"

static enum severity lost_events(struct draft *draft)
{
	SAY("%s events were lost, so lag cannot be ruled out: lists are incomplete, and a figure "
	    "that needs them is shown as not measured",
	    COUNT(draft->report->figures.lost_events));
	ADVISE("Unless deoptimizations are storming, jvmlag was stopped or its output blocked: "
	       "give it a CPU and a reader.");
	return draft->report->figures.lost_events > 0 ? SEVERITY_INFO : SEVERITY_NONE;
}

const struct rule loss_rules[] = {
	{ "lost_events", 1000, lost_events, SUBJECT_BIT(SUBJECT_PAUSES) },
	{ 0 },
};
