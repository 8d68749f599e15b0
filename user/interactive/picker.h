/* picker.h: lets the user choose a JVM from a list on the open terminal. */
#ifndef JVMLAG_PICKER_H
#define JVMLAG_PICKER_H

#include <stdint.h>

/* The chosen JVM's pid, or 0 if the user quits. */
int64_t picker_choose(void);

#endif
