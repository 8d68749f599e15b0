#include "cmd/commands.h"

int command_top(const struct options *options)
{
	return command_stat(options);
}
