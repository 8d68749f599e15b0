/* commands.h: one function for each command, in a file of its name. Each returns the exit code. */
#ifndef JVMLAG_COMMANDS_H
#define JVMLAG_COMMANDS_H

#include "cmd/options.h"

int command_top(const struct options *options);
int command_stat(const struct options *options);
int command_events(const struct options *options);
int command_record(const struct options *options);
int command_report(const struct options *options);
int command_wait(const struct options *options);
int command_serve(const struct options *options);
int command_list(const struct options *options);
int command_doctor(const struct options *options);

#endif
