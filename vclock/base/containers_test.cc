#include "vclock/base/containers.h"

#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lockstep {
namespace {

using testing::ElementsAre;

// A vector that is moved to itself ends up empty, which the first item would show.
TEST(KeepIf, KeepsWhatItChangesInOrder) {
  std::vector<std::vector<int>> sets = {{1, 2}, {2}, {3, 2}, {4}, {2, 2}};
  KeepIf(sets, [](std::vector<int>& set) {
    std::erase(set, 2);
    return !set.empty();
  });
  EXPECT_THAT(sets, ElementsAre(ElementsAre(1), ElementsAre(3), ElementsAre(4)));
}

}  // namespace
}  // namespace lockstep
