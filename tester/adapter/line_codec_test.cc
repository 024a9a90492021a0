#include "tester/adapter/line_codec.h"

#include "absl/strings/match.h"
#include "gtest/gtest.h"
#include "tester/adapter/line_buffer.h"

namespace lockstep::adapter {
namespace {

spec::Spec SpecWith(const std::string& tables) {
  return spec::ParseSpec("model = 'm'\nunit = '1s'\n" + tables, "s.toml").value();
}

std::string Encoded(const std::string& input, const online::Action& action) {
  return LineCodec::Create(SpecWith("[[input]]\n" + input)).value().Encode(action);
}

// The output's label, "ignored", or the words of the fault.
std::string Decoded(const std::string& output, const std::string& line) {
  const spec::Spec spec = SpecWith("[sut]\nignore = ['^#', 'level']\n[[output]]\n" + output);
  const auto seen = LineCodec::Create(spec).value().Decode(line);
  if (!seen) return "ignored";
  return seen->text.empty() ? online::Label(spec.actions, seen->action) : seen->text;
}

TEST(LineCodec, SendsTheNameAndTheValuesByDefault) {
  EXPECT_EQ(Encoded("channel = 'grasp'", {}), "grasp\n");
  EXPECT_EQ(Encoded("channel = 'appr[2]'", {}), "appr[2]\n");
  EXPECT_EQ(Encoded("channel = 'appr[{i}]'\nvalues = ['v']", {0, {2, -9}}), "appr 2 -9\n");
}

TEST(LineCodec, FillsInOnlyPlaceholders) {
  EXPECT_EQ(Encoded(R"(channel = 'set'
                       values = ['v', 'a[1]']
                       send = '{"a":{"v":{v}}} {{v}} {a[1]}{}')",
                    {0, {3, 4}}),
            R"({"a":{"v":3}} {v} 4{})");
}

TEST(LineCodec, ReadsTheNameAndTheValuesByDefault) {
  const std::string level = "channel = 'level'\nvalues = ['v']";
  EXPECT_EQ(Decoded(level, "level 3"), "level(3)");
  EXPECT_EQ(Decoded(level, " level \t-3 "), "level(-3)");
  EXPECT_EQ(Decoded(level, "level 3 4"), "ignored");
  EXPECT_EQ(Decoded(level, "# remark"), "ignored");
  EXPECT_EQ(Decoded("channel = 'go[1]'", "go[1]"), "go[1]");
  EXPECT_EQ(Decoded("channel = 'go[{i}]'", "go 5"), "go[5]");
}

TEST(LineCodec, TakesGroupsByPositionOrByName) {
  const std::string move = "channel = 'move'\nvalues = ['x', 'y']\nmatch = ";
  EXPECT_EQ(Decoded(move + R"('(\d+),(\d+)')", "at 1,2."), "move(1,2)");
  EXPECT_EQ(Decoded(move + R"('(at|to) (?P<y>\d+),(?P<x>\d+)')", "at 1,2"), "move(2,1)");
}

TEST(LineCodec, QuotesALineThatItCannotRead) {
  EXPECT_TRUE(absl::StartsWith(Decoded("channel = 'go'", "gone\x1b[2J"),
                               R"(the program printed "gone\x1b[2J", which matches no)"));
  EXPECT_TRUE(absl::StrContains(Decoded("channel = 'n'\nvalues = ['v']", "n 99999999999999999999"),
                                "is not a whole number"));
  EXPECT_LT(Decoded("channel = 'go'", std::string(100'000, 'x')).size(), 400U);
}

TEST(LineCodec, MapsAnExit) {
  const std::string done = "[[output]]\nchannel = 'done'\non = 'exit'\n";
  const LineCodec plain = LineCodec::Create(SpecWith(done)).value();
  EXPECT_EQ(plain.DecodeExit(0), online::Action());
  EXPECT_EQ(plain.DecodeExit(1), std::nullopt);
  const LineCodec valued = LineCodec::Create(SpecWith(done + "values = ['status']")).value();
  EXPECT_EQ(valued.DecodeExit(3), (online::Action{0, {3}}));
}

TEST(LineCodec, RefusesBadPatternsAndPlaceholders) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"[[input]]\nchannel = 'a'\nsend = '{v}'", "s.toml:5: send uses {v}"},
      {"[[input]]\nchannel = 'a'\nsend = ''", "s.toml:5: send is empty"},
      {"[[output]]\nchannel = 'a'\nmatch = '('", "s.toml:5: bad regular expression"},
      {"[[output]]\nchannel = 'a'\nmatch = '(a)'", "s.toml:5: match needs one group"},
      {"[sut]\nready = '['\n[[output]]\nchannel = 'a'", "s.toml:4: bad regular expression"},
  };
  for (const auto& [tables, start] : mistakes) {
    const absl::Status status = LineCodec::Create(SpecWith(tables)).status();
    EXPECT_TRUE(absl::StartsWith(status.message(), start)) << status;
  }
}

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

}  // namespace
}  // namespace lockstep::adapter
