// Runs RapidCheck properties inside GoogleTest, with a fixed seed unless RC_PARAMS gives one.
#ifndef TESTER_MODELS_TIMED_ZONE_TESTING_PROPERTY_H_
#define TESTER_MODELS_TIMED_ZONE_TESTING_PROPERTY_H_

#include <cstdlib>
#include <functional>

#include "gtest/gtest.h"
#include "rapidcheck.h"

namespace lockstep {

// A number below `count`. A failing case shrinks towards 0.
inline int Choose(int count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, count));
}

inline void ExpectProperty(const std::function<void()>& property) {
  setenv("RC_PARAMS", "seed=1 max_success=300", /*overwrite=*/0);
  EXPECT_TRUE(rc::check([&] { property(); }));
}

}  // namespace lockstep

#endif  // TESTER_MODELS_TIMED_ZONE_TESTING_PROPERTY_H_
