#include "base/interrupt.h"

#include <signal.h>

#include "base/value.h"

static volatile sig_atomic_t received;

/* A write that raises SIGPIPE or SIGXFSZ also returns an error, which its caller handles. */
static void on_signal(int number)
{
	if (number != SIGPIPE && number != SIGXFSZ)
		received = true;
}

void interrupt_catch_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ };

	/* Caught rather than ignored, since a command that we start would inherit "ignored". */
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		struct sigaction before;

		sigaction(numbers[i], &(struct sigaction){ .sa_handler = on_signal }, &before);
		if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN) /* under nohup */
			sigaction(SIGHUP, &before, NULL);
	}
}

bool interrupt_received(void)
{
	return received;
}
