#include "vclock/base/streams.h"

#include "gtest/gtest.h"

namespace lockstep::vclock {
namespace {

TEST(LineBuffer, GivesTheSameLinesHoweverTheBytesArrive) {
  const std::string bytes = "one\r\n\ntwo\nlast";
  for (size_t step = 1; step <= bytes.size(); ++step) {
    LineBuffer buffer;
    std::vector<std::string> lines;
    for (size_t at = 0; at < bytes.size(); at += step) {
      buffer.Append(bytes.substr(at, step));
      if (at + step >= bytes.size()) buffer.Finish();
      while (const auto line = buffer.TakeLine()) lines.emplace_back(*line);
    }
    EXPECT_EQ(lines, (std::vector<std::string>{"one", "", "two", "last"})) << step;
  }
}

TEST(LineBuffer, LeavesALineThatEndsOutOfReach) {
  LineBuffer buffer;
  buffer.Append("four\n");
  EXPECT_EQ(buffer.TakeLine(4), std::nullopt);
  EXPECT_EQ(buffer.TakeLine(5), "four");
}

TEST(PipeFromChild, TellsNothingYetFromTheEnd) {
  StreamEnds pipe = PipeFromChild().value();
  std::string bytes = "a";
  EXPECT_EQ(ReadSome(pipe.ours.get(), bytes), -1);
  ASSERT_EQ(write(pipe.theirs.get(), "bc", 2), 2);
  pipe.theirs = Descriptor();
  EXPECT_EQ(ReadSome(pipe.ours.get(), bytes), 2);
  EXPECT_EQ(ReadSome(pipe.ours.get(), bytes), 0);
  EXPECT_EQ(bytes, "abc");
}

}  // namespace
}  // namespace lockstep::vclock
