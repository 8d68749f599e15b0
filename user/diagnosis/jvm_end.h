/* jvm_end.h: the words for a JVM's end, which findings and views share. */
#ifndef JVMLAG_DIAGNOSIS_JVM_END_H
#define JVMLAG_DIAGNOSIS_JVM_END_H

#include "analysis/figures.h"
#include "base/phrase.h"

/* Completes "the JVM ...": "ended at 03:12:07.410, 2.1 s into a pause for G1CollectFull". */
struct phrase jvm_end_words(const struct end_figures *end);

#endif
