#include "cmd/commands.h"

#define ADDRESS_OF(name) &(name),

const struct command *const commands[] = { FOR_EACH_COMMAND(ADDRESS_OF) NULL };
