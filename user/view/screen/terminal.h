/* terminal.h: a full screen of text. However the program ends, the terminal is given back. */
#ifndef JVMLAG_TERMINAL_H
#define JVMLAG_TERMINAL_H

#include <stdbool.h>

#include "base/error.h"

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_BAR,
	STYLE_GOOD,
	STYLE_WARNING,
	STYLE_BAD,
	STYLE_ACCENT,
	STYLES,
};

/* Other keys are their characters. */
enum key {
	KEY_NONE = -1,
	KEY_ESCAPE = 27,
	KEY_GO_UP = 0x1000,
	KEY_GO_DOWN,
	KEY_GO_LEFT,
	KEY_GO_RIGHT,
	KEY_PAGE_UP,
	KEY_PAGE_DOWN,
	KEY_FIRST,
	KEY_LAST,
	KEY_OTHER,
};

/* What is drawn outside its area is left out. */
struct area {
	int top, left, height, width;
};

int terminal_open(struct error *error);
void terminal_close(void);

bool terminal_has_unicode(void);
int terminal_input_fd(void);
/* Never waits. A resize is KEY_OTHER. */
int terminal_key(void);

/* False while the terminal has not taken the last picture. No key is read meanwhile. */
bool terminal_is_ready(void);
/* Begins a new picture. It waits until the terminal is ready. */
struct area terminal_clear(void);
/* With `repaint`, also over whatever another program has written there. */
void terminal_show(bool repaint);

/* Takes rows off the top of an area, or columns off its left. */
struct area area_take_rows(struct area *area, int rows);
struct area area_take_columns(struct area *area, int columns);

/* On the area's first row. Returns the column after the text. */
int draw_text(struct area area, int column, enum style style, const char *format, ...)
	__attribute__((format(printf, 4, 5)));
void draw_fill(struct area area, enum style style);

#endif
