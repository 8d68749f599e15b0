/* hotspot.h: HotSpot, the JVM of OpenJDK and its distributions, from JDK 8 on. */
#ifndef JVMLAG_HOTSPOT_H
#define JVMLAG_HOTSPOT_H

#include "jvm/jvm.h"

extern const struct jvm_operations hotspot_operations;

#endif
