/* The eight distributions of each phase that scans cards. */
#include "view/screen/pages.h"

void draw_cards_page(struct area area, struct screen *screen, struct snapshot *snapshot)
{
	const struct target_info *target = snapshot->whole.target;
	struct phrase reason = { "" };
	struct table table;

	(void)screen;
	if (!target_measures(target, SUBJECT_CARDS)) {
		phrase_append(&reason, "Cards are not measured: %s.",
			      target_reason(target, SUBJECT_CARDS));
		draw_paragraph(&area, STYLE_PLAIN, reason.text);
	}
	for (enum card_phase phase = 0; phase < CARD_PHASES; phase++) {
		if (!measured(snapshot->whole.figures.cards[phase].chunks))
			continue;
		section_cards(&table, &snapshot->whole.figures, phase);
		if (table.rows < 2) {
			draw_text(area_take_rows(&area, 2), 0, STYLE_FAINT,
				  "Cards, %s: none scanned yet", wording_card_phase(phase));
			continue;
		}
		draw_text(area_take_rows(&area, 1), 0, STYLE_ACCENT, "%s", table.title);
		draw_table(&area, &table, 0);
		area_take_rows(&area, 1);
	}
}
