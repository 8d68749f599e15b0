/* interrupt.h: the signals that ask us to end, noted so that a command can finish its output. */
#ifndef JVMLAG_INTERRUPT_H
#define JVMLAG_INTERRUPT_H

#include <stdbool.h>

/* From here on, Ctrl-C, SIGTERM and SIGHUP only interrupt system calls, and are noted. */
void interrupt_catch_signals(void);
bool interrupt_received(void);

#endif
