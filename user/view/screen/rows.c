/* Rows that several pages have. */
#include "view/screen/pages.h"

#define NAME_WIDTH 9

void draw_trend(struct area line, const struct snapshot *snapshot, enum trend trend, double top,
		const char *remark)
{
	area_take_columns(&line, LABEL_WIDTH);
	draw_sparkline(area_take_columns(&line, line.width - REMARK_WIDTH - 2), STYLE_ACCENT,
		       snapshot->trends[trend], snapshot->trend_length, top);
	draw_text(line, 2, STYLE_PLAIN, "%s", remark);
}

void draw_trend_row(struct area *area, const struct snapshot *snapshot, const char *name,
		    struct label value, enum trend trend, double top, const char *remark)
{
	struct area line = area_take_rows(area, 1), label = line;

	label.width = MIN(line.width, LABEL_WIDTH);
	draw_text(label, 0, STYLE_STRONG, "%s", name);
	draw_text(label, MAX(LABEL_WIDTH - 1 - table_text_width(value.text), 0), STYLE_PLAIN, "%s",
		  value.text);
	draw_trend(line, snapshot, trend, top, remark);
}

void draw_line(struct area *area, const char *name, struct phrase phrase)
{
	struct area line = area_take_rows(area, phrase.text[0] != 0);

	draw_text(line, 0, STYLE_STRONG, "%s", name);
	draw_text(line, MAX(NAME_WIDTH - 1, table_text_width(name) + 1), STYLE_PLAIN, "%s",
		  phrase.text);
}

void draw_stack(struct scroller *scroller, struct pool_id id)
{
	const struct stack *stack = pool_stack(id);

	for (size_t i = 0; stack && i < stack->depth; i++)
		draw_text(scroller_next(scroller), 4,
			  &stack->frames[i] == application_frame(id) ? STYLE_ACCENT : STYLE_PLAIN,
			  "at %s", frame_words(&stack->frames[i]).text);
	if (stack && stack->cut == 1)
		draw_text(scroller_next(scroller), 4, STYLE_FAINT, CUT_STACK_WORDS);
}
