/* openj9.h: Eclipse OpenJ9, the JVM of IBM Semeru. */
#ifndef JVMLAG_OPENJ9_H
#define JVMLAG_OPENJ9_H

#include "jvm/jvm.h"

extern const struct jvm_operations openj9_operations;

#endif
