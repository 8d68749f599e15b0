/* usdt_location.h: where a USDT probe's argument lies, written in the processor's assembly. */
#ifndef JVMLAG_USDT_LOCATION_H
#define JVMLAG_USDT_LOCATION_H

#include <stdbool.h>

#include "abi.h"

/*
 * Parses the first location in the untrusted text, and sets all of the operand but its size.
 * False for a form that the probes cannot read.
 */
bool usdt_location_parse(const char *text, struct operand *operand);

#endif
