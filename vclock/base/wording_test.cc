#include "vclock/base/wording.h"

#include <sys/wait.h>

#include <csignal>

#include "gtest/gtest.h"

namespace lockstep::vclock {
namespace {

TEST(Wording, Plurals) {
  EXPECT_EQ(Plural(0, "run"), "0 runs");
  EXPECT_EQ(Plural(1, "process"), "1 process");
  EXPECT_EQ(Plural(2, "process"), "2 processes");
}

TEST(Wording, ExitsAlsoBySignalsWithNoName) {
  EXPECT_EQ(DescribeExit(W_EXITCODE(3, 0)), "exited with status 3");
  EXPECT_EQ(DescribeExit(W_EXITCODE(0, SIGSEGV)), "crashed with SIGSEGV (Segmentation fault)");
  EXPECT_EQ(DescribeExit(W_EXITCODE(0, 40)), "crashed with signal 40");
}

}  // namespace
}  // namespace lockstep::vclock
