#include "view/screen/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#include "base/duration.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/value.h"

#define ESCAPE_DELAY_MS 25
#define PAINT_PATIENCE_NS (20 * NS_PER_MS)
#define CLOSE_PATIENCE_NS NS_PER_S

/* There is one terminal, and a fatal signal's handler must find it. */
static struct {
	SCREEN *screen;
	FILE *input;
	bool unicode;
	bool is_painting;
	pthread_t painter;
	attr_t styles[STYLES];
} terminal;

static void on_fatal_signal(int number)
{
	endwin(); /* NOLINT(bugprone-signal-handler): the process is lost anyway */
	raise(number);
}

static void choose_styles(void)
{
	static const short colors[STYLES] = {
		[STYLE_GOOD] = COLOR_GREEN,
		[STYLE_WARNING] = COLOR_YELLOW,
		[STYLE_BAD] = COLOR_RED,
		[STYLE_ACCENT] = COLOR_CYAN,
	};
	const char *no_color = getenv("NO_COLOR");

	terminal.styles[STYLE_STRONG] = terminal.styles[STYLE_WARNING] =
		terminal.styles[STYLE_BAD] = A_BOLD;
	terminal.styles[STYLE_FAINT] = A_DIM;
	terminal.styles[STYLE_BAR] = A_REVERSE;
	if ((no_color && *no_color) || !has_colors())
		return;
	start_color();
	use_default_colors();
	for (int style = STYLE_GOOD; style < STYLES; style++) {
		init_pair((short)style, colors[style], -1);
		terminal.styles[style] |= (attr_t)COLOR_PAIR(style);
	}
}

int terminal_open(struct error *error)
{
	static const int fatal_signals[] = { SIGSEGV, SIGBUS,  SIGABRT, SIGFPE, SIGILL,
					     SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM };

	if (terminal.screen)
		return 0;
	/* Only LC_CTYPE, since numbers must read the same in every locale. */
	setlocale(LC_CTYPE, "");
	terminal.unicode = text_equal(nl_langinfo(CODESET), "UTF-8");
	/* A recording may be coming in on stdin. */
	terminal.input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	terminal.screen = terminal.input ? newterm(NULL, stdout, terminal.input) : NULL;
	if (!terminal.screen)
		return error_set(
			error, -ENOTTY,
			"cannot draw on this terminal; set TERM=xterm, or use 'jvmlag stat'");
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		sigaction(fatal_signals[i],
			  &(struct sigaction){ .sa_handler = on_fatal_signal,
					       .sa_flags = (int)SA_RESETHAND },
			  NULL);
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	choose_styles();
	return 0;
}

/* Returns whether the last picture has been written. */
static bool await_painter(int64_t patience_ns)
{
	struct timespec until;

	if (!terminal.is_painting)
		return true;
	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += (until.tv_nsec + patience_ns) / NS_PER_S;
	until.tv_nsec = (until.tv_nsec + patience_ns) % NS_PER_S;
	terminal.is_painting = pthread_timedjoin_np(terminal.painter, NULL, &until) != 0;
	return !terminal.is_painting;
}

bool terminal_is_ready(void)
{
	return await_painter(0);
}

void terminal_close(void)
{
	while (!await_painter(CLOSE_PATIENCE_NS)) {
		if (interrupt_received())
			return;
	}
	if (terminal.screen && !isendwin())
		endwin();
}

bool terminal_has_unicode(void)
{
	return terminal.unicode;
}

int terminal_input_fd(void)
{
	return fileno(terminal.input);
}

int terminal_key(void)
{
	static const int keys[][2] = {
		{ ERR, KEY_NONE },
		{ KEY_UP, KEY_GO_UP },
		{ KEY_DOWN, KEY_GO_DOWN },
		{ KEY_LEFT, KEY_GO_LEFT },
		{ KEY_RIGHT, KEY_GO_RIGHT },
		{ KEY_PPAGE, KEY_PAGE_UP },
		{ KEY_NPAGE, KEY_PAGE_DOWN },
		{ KEY_HOME, KEY_FIRST },
		{ KEY_END, KEY_LAST },
		{ KEY_ENTER, '\n' },
	};
	int key = terminal_is_ready() ? getch() : ERR;

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		if (keys[i][0] == key)
			return keys[i][1];
	}
	return key < KEY_MIN ? key : KEY_OTHER;
}

struct area terminal_clear(void)
{
	while (!await_painter(CLOSE_PATIENCE_NS))
		;
	erase();
	return (struct area){ 0, 0, LINES, COLS };
}

static void *paint(void *unused)
{
	refresh();
	return unused;
}

/*
 * Writing to a terminal that hangs would block us, so a thread does it. No other thread may call
 * ncurses until it is done.
 */
void terminal_show(bool repaint)
{
	if (repaint)
		redrawwin(stdscr);
	terminal.is_painting = pthread_create(&terminal.painter, NULL, paint, NULL) == 0;
	if (terminal.is_painting)
		await_painter(PAINT_PATIENCE_NS);
	else
		refresh();
}

struct area area_take_rows(struct area *area, int rows)
{
	struct area taken = *area;

	taken.height = MAX(MIN(rows, area->height), 0);
	area->top += taken.height;
	area->height -= taken.height;
	return taken;
}

struct area area_take_columns(struct area *area, int columns)
{
	struct area taken = *area;

	taken.width = MAX(MIN(columns, area->width), 0);
	area->left += taken.width;
	area->width -= taken.width;
	return taken;
}

/* Clean text is valid UTF-8. What this terminal cannot show becomes '?'. */
static wchar_t next_character(const char **text)
{
	const char *first = *text;
	wchar_t character = (unsigned char)*first;

	for (++*text; (**text & 0xc0) == 0x80;)
		++*text;
	if (*text - first > 1 &&
	    (!terminal.unicode || mbtowc(&character, first, (size_t)(*text - first)) < 0))
		return L'?';
	return wcwidth(character) > 0 ? character : L'?';
}

int draw_text(struct area area, int column, enum style style, const char *format, ...)
{
	char line[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	attrset((int)terminal.styles[style]);
	for (const char *next = line; *next && area.height > 0;) {
		wchar_t character = next_character(&next);

		if (column + wcwidth(character) > area.width)
			break;
		if (column >= 0)
			mvaddnwstr(area.top, area.left + column, &character, 1);
		column += wcwidth(character);
	}
	return column;
}

void draw_fill(struct area area, enum style style)
{
	attrset((int)terminal.styles[style]);
	if (area.height > 0)
		mvhline(area.top, area.left, ' ', area.width);
}
