#include "vclock/base/terminal.h"

#include "gtest/gtest.h"

namespace lockstep::vclock {
namespace {

TEST(OnOneLine, HasASpaceForEachControlAndKeepsTheRest) {
  EXPECT_EQ(OnOneLine("a\nb\x1b[2J\x7f"), "a b [2J ");
  EXPECT_EQ(OnOneLine("\u009b2J \u00a0\u00e9\u0100"), " 2J \u00a0\u00e9\u0100");
}

TEST(EscapeControls, KeepsQuotesBackslashesAndTabs) {
  EXPECT_EQ(EscapeControls("\"it's\"\t\\ \u00e9\n\x1b[2J"), "\"it's\"\t\\ \u00e9\\n\\x1b[2J");
}

}  // namespace
}  // namespace lockstep::vclock
