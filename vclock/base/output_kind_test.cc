#include "vclock/base/output_kind.h"

#include "gtest/gtest.h"

namespace lockstep::vclock {
namespace {

TEST(OutputKind, IsToldByTheStartAndNotByAWordInIt) {
  EXPECT_TRUE(IsOutput("lockstep-log 1\nseed 3\n", OutputKind::kLog));
  EXPECT_FALSE(IsOutput("# Notes on lockstep-log 1\nseed 3\n", OutputKind::kLog));
  EXPECT_TRUE(IsOutput("0.250000000 node 1 boots\n", OutputKind::kTranscript));
  for (const char* text : {"each node boots\n", " node 1", "0.25", ""}) {
    EXPECT_FALSE(IsOutput(text, OutputKind::kTranscript)) << text;
  }
  EXPECT_FALSE(IsOutput("<testsuites><testsuite/></testsuites>", OutputKind::kJunit));
}

TEST(OutputKind, OneKindDoesNotPassForAnother) {
  EXPECT_FALSE(IsOutput("lockstep-log 1\nseed 3\n", OutputKind::kTrace));
  EXPECT_FALSE(IsOutput("lockstep-log 1\nseed 3\n", OutputKind::kUnknown));
  EXPECT_TRUE(IsSurelyOutput("lockstep-log 1\nseed 3\n"));
}

TEST(OutputKind, TronsLogMayBeAUsersScript) {
  EXPECT_TRUE(IsOutput("input a();\nprecision 10;\n", OutputKind::kTronLog));
  EXPECT_FALSE(IsSurelyOutput("input a();\nprecision 10;\n"));
}

}  // namespace
}  // namespace lockstep::vclock
