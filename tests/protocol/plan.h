// What a case (scenes.c) and the test build of the shim (steps.cc) share, through a file.
#ifndef TESTS_PROTOCOL_PLAN_H_
#define TESTS_PROTOCOL_PLAN_H_

enum { kPlanDescriptor = 900 };

enum Mishap {
  kPreempt,  // The thread stays runnable, and the daemon runs instead.
  kStop,
  kKill,
};

struct Plan {
  int spared;  // A process whose steps do not count.
  enum Mishap mishap;
  long steps_left;  // Until the mishap; 0 for none.
};

#endif  // TESTS_PROTOCOL_PLAN_H_
