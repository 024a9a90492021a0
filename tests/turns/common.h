#ifndef TESTS_TURNS_COMMON_H_
#define TESTS_TURNS_COMMON_H_

#include "tests/support/cases.h"

#define SEEDED .flags = "--seed 5 --host-ids"

static inline void Linger(void) { Sleep(kLong); }

#endif  // TESTS_TURNS_COMMON_H_
