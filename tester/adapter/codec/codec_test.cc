#include "tester/adapter/codec/codec.h"

#include <random>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "gtest/gtest.h"

namespace lockstep::adapter {
namespace {

spec::Spec SpecWith(const std::string& tables) {
  return spec::ParseSpec("model = 'm'\nunit = '1s'\n" + tables, "s.toml").value();
}

std::string Encoded(const std::string& input, online::Action action) {
  return Codec::Create(SpecWith("[[input]]\n" + input)).value().Encode(action, {}, {}).value_or("");
}

// The output's label, "ignored", or the words of the fault.
std::string Decoded(const std::string& output, const std::string& line) {
  const spec::Spec spec = SpecWith("[sut]\nignore = ['^#', 'level']\n[[output]]\n" + output);
  Echoes echoes;
  const auto seen = Codec::Create(spec).value().Decode(0, {&line, 1}, echoes).seen;
  if (!seen) return "ignored";
  return seen->text.empty() ? online::Label(spec.actions, seen->action) : seen->text;
}

TEST(Codec, SendsTheNameAndTheValuesByDefault) {
  EXPECT_EQ(Encoded("channel = 'grasp'", {}), "grasp\n");
  EXPECT_EQ(Encoded("channel = 'appr[2]'", {}), "appr[2]\n");
  EXPECT_EQ(Encoded("channel = 'appr[{i}]'\nvalues = ['v']", {0, {2, -9}}), "appr 2 -9\n");
}

TEST(Codec, FillsInOnlyPlaceholders) {
  EXPECT_EQ(Encoded(R"(channel = 'set'
                       values = ['v', 'a[1]']
                       send = '{"a":{"v":{v}}} {{v}} {a[1]}{}')",
                    {0, {3, 4}}),
            R"({"a":{"v":3}} {v} 4{})");
}

TEST(Codec, ReadsTheNameAndTheValuesByDefault) {
  const std::string level = "channel = 'level'\nvalues = ['v']";
  EXPECT_EQ(Decoded(level, "level 3"), "level(3)");
  EXPECT_EQ(Decoded(level, " level \t-3 "), "level(-3)");
  EXPECT_EQ(Decoded(level, "level 3 4"), "ignored");
  EXPECT_EQ(Decoded(level, "# remark"), "ignored");
  EXPECT_EQ(Decoded("channel = 'go[1]'", "go[1]"), "go[1]");
  EXPECT_EQ(Decoded("channel = 'go[{i}]'", "go 5"), "go[5]");
}

TEST(Codec, TakesGroupsByPositionOrByName) {
  const std::string move = "channel = 'move'\nvalues = ['x', 'y']\nmatch = ";
  EXPECT_EQ(Decoded(move + R"('(\d+),(\d+)')", "at 1,2."), "move(1,2)");
  EXPECT_EQ(Decoded(move + R"('(at|to) (?P<y>\d+),(?P<x>\d+)')", "at 1,2"), "move(2,1)");
}

TEST(Codec, QuotesALineThatItCannotRead) {
  EXPECT_TRUE(absl::StartsWith(Decoded("channel = 'go'", "gone\x1b[2J"),
                               R"(the program printed "gone\x1b[2J", which matches no)"));
  EXPECT_TRUE(absl::StrContains(Decoded("channel = 'n'\nvalues = ['v']", "n 99999999999999999999"),
                                "is not a whole number"));
  EXPECT_LT(Decoded("channel = 'go'", std::string(100'000, 'x')).size(), 400U);
}

TEST(Codec, MapsAnExit) {
  const std::string done = "[[output]]\nchannel = 'done'\non = 'exit'\n";
  const Codec plain = Codec::Create(SpecWith(done)).value();
  EXPECT_EQ(plain.DecodeExit(0), online::Action());
  EXPECT_EQ(plain.DecodeExit(1), std::nullopt);
  const Codec valued = Codec::Create(SpecWith(done + "values = ['status']")).value();
  EXPECT_EQ(valued.DecodeExit(3), (online::Action{0, {3}}));
}

TEST(Codec, RefusesBadPatternsAndPlaceholders) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"[[input]]\nchannel = 'a'\nsend = '{v}'", "s.toml:5: send uses {v}"},
      {"[[input]]\nchannel = 'a'\nsend = ''", "s.toml:5: send is empty"},
      {"[[output]]\nchannel = 'a'\nmatch = '('", "s.toml:5: bad regular expression"},
      {"[[output]]\nchannel = 'a'\nmatch = '(a)'", "s.toml:5: match needs one group"},
      {"[sut]\nready = '['\n[[output]]\nchannel = 'a'", "s.toml:4: bad regular expression"},
  };
  for (const auto& [tables, start] : mistakes) {
    const absl::Status status = Codec::Create(SpecWith(tables)).status();
    EXPECT_TRUE(absl::StartsWith(status.message(), start)) << status;
  }
}

// Every frame, and then the error if there is one.
std::vector<std::string> Frames(const std::string& frame, const std::vector<std::string>& chunks) {
  Splitter splitter(
      SpecWith("[sut]\nframe = " + frame + "\n[[output]]\nchannel = 'a'").connections[0].framing);
  std::vector<std::string> frames;
  for (const std::string& chunk : chunks) {
    splitter.Append(chunk);
    auto next = splitter.Take();
    for (; next.ok() && *next; next = splitter.Take()) frames.emplace_back(next->value_or(""));
    if (next.ok()) continue;
    frames.emplace_back(next.status().message());
    break;
  }
  return frames;
}

TEST(Splitter, RecoversRandomFramesFromAnyChunking) {
  using Wrap = std::string (*)(const std::string&);
  static const auto byte = [](size_t number) { return std::string(1, static_cast<char>(number)); };
  const std::vector<std::pair<std::string, Wrap>> framings = {
      {"'line'", [](const std::string& body) { return body + "\r\n"; }},
      {"{ delimiter_bytes = 'c0 c1' }", [](const std::string& body) { return body + "\xc0\xc1"; }},
      {"{ size = 3 }", [](const std::string& body) { return (body + "..").substr(0, 3); }},
      {"{ length = 'u16be' }",
       [](const std::string& body) { return byte(body.size() >> 8) + byte(body.size()) + body; }},
      {"{ length = 'u24le', offset = 1, adjust = -4 }",
       [](const std::string& body) {
         return "T" + byte(body.size() + 4) + byte((body.size() + 4) >> 8) + byte(0) + body;
       }},
      {"{ length = 'varint', offset = 1 }",
       [](const std::string& body) {
         const size_t size = body.size();
         return "T" + (size < 128 ? byte(size) : byte(size | 128) + byte(size >> 7)) + body;
       }},
  };
  std::mt19937 random(1);  // NOLINT(cert-*): the same cases every time.
  for (size_t round = 0; round < 300; ++round) {
    const auto& [frame, wrap] = framings[round % framings.size()];
    std::vector<std::string> expected;
    std::string stream;
    for (int i = 0; i < 5; ++i) {
      const std::string body(1 + random() % 400, static_cast<char>('a' + i));
      expected.push_back(round % framings.size() < 2 ? body : wrap(body));
      stream += wrap(body);
    }
    std::vector<std::string> chunks;
    for (size_t at = 0; at < stream.size(); at += chunks.back().size()) {
      chunks.push_back(stream.substr(at, 1 + random() % (round + 1)));
    }
    ASSERT_EQ(Frames(frame, chunks), expected) << frame;
  }
}

TEST(Splitter, RefusesLengthsThatCannotBe) {
  EXPECT_TRUE(
      absl::StrContains(Frames("{ length = 'u8', adjust = -2 }", {"\1"}).at(0), "impossible"));
  const std::string ones(12, '\xff');
  EXPECT_TRUE(absl::StrContains(Frames("{ length = 'varint' }", {ones}).at(0), "impossible"));
  EXPECT_TRUE(absl::StrContains(Frames("{ length = 'u64' }", {ones}).at(0), "more than 1 MiB"));
}

TEST(Bytes, EachTypeGoesBothWays) {
  const std::vector<std::tuple<std::string, int64_t, std::string>> cases = {
      {"{v:u8}", 255, "ff"},
      {"{v:u16}", 0x1234, "1234"},
      {"{v:u32le}", 0x12345678, "78563412"},
      {"{v:i16le}", -2, "feff"},
      {"{v:i64}", INT64_MIN, "8000000000000000"},
      {"{5:u3} {v:i6} {0x7f:u7}", -1, "bfff"},
      {"{v:varint}", 321, "c102"},
      {"{v:f32}", 1, "3f800000"},
      {"{v:f64le}", -2, "00000000000000c0"},
      {"0a0b \"MQ\" {v:u8} 00", 7, "0a0b4d510700"},
  };
  for (const auto& [pattern, value, hex] : cases) {
    const std::string action = "channel = 'a'\nvalues = ['v']\n";
    const std::string bytes = absl::HexStringToBytes(hex);
    EXPECT_EQ(Encoded(action + "send_bytes = '" + pattern + "'", {0, {value}}), bytes) << pattern;
    EXPECT_EQ(Decoded(action + "match_bytes = '" + pattern + "'", bytes),
              "a(" + std::to_string(value) + ")");
  }
  for (const int64_t value : {-129, 128}) {
    EXPECT_EQ(Encoded("channel = 'a'\nvalues = ['v']\nsend_bytes = '{v:i8}'", {0, {value}}), "");
  }
}

TEST(Bytes, WildcardsLeaveRoomForATrailer) {
  const std::string output = "channel = 'a'\nvalues = ['v']\nmatch_bytes = '01 ?? ... {v:u8} 04'";
  EXPECT_EQ(Decoded(output, "\1\2\3\4"), "a(3)");
  EXPECT_EQ(Decoded(output, "\1\2more\7\4"), "a(7)");
  EXPECT_TRUE(absl::StartsWith(Decoded(output, "\1\3\4"), "the program printed [01 03 04], which"));
}

TEST(Bytes, RefusesBadNotation) {
  for (const char* bad : {"1", "zz", "{v}", "{v:u65}", "{v:u4}", "{v:u4} 00 {w:u4}", "{256:u8}",
                          "{v:f16}", "{v:u12le}", "{v:bytes[n]}", "\"open"}) {
    EXPECT_FALSE(BytePattern::Parse(bad).ok()) << bad;
  }
}

TEST(Codec, WaitsForAllLinesOfAReplyAndEchoesIt) {
  const Codec codec = Codec::Create(SpecWith(R"(
      output = [{ channel = 'a', values = ['v'], match = ['^id (?P<id>\w+)$', '^(\d+)$'] }]
      input = [{ channel = 'b', send = 'ok {id}' }])"))
                          .value();
  Echoes echoes;
  online::Action input;
  EXPECT_FALSE(codec.Encode(input, {}, echoes).ok());
  const std::vector<std::string> lines = {"id x7", "42", "id y", "no"};
  EXPECT_EQ(codec.Decode(0, std::span(lines).first(1), echoes).frames, 0U);
  const Codec::Decoded whole = codec.Decode(0, lines, echoes);
  EXPECT_EQ(whole.frames, 2U);
  EXPECT_EQ(whole.seen.value_or(online::Observation()).action, (online::Action{1, {42}}));
  EXPECT_EQ(codec.Encode(input, {}, echoes).value(), "ok x7");
  const Codec::Decoded broken = codec.Decode(0, std::span(lines).last(2), echoes);
  EXPECT_TRUE(
      absl::StrContains(broken.seen.value_or(online::Observation()).text, R"("id y" then "no")"));
}

TEST(Codec, ReportsTheSignalThatItSent) {
  const auto sent = [](const std::string& keys, double pick, online::Interval offered) {
    const spec::Spec spec = SpecWith(
        "[[input]]\nchannel = 'a'\nbounds = [{ name = 't', low = 'l', high = 'h', " + keys);
    online::Action input = {.signals = {{pick, pick}}};
    const auto bytes = Codec::Create(spec).value().Encode(input, {offered}, {});
    return bytes.ok() ? *bytes + "=" + online::Label(input.signals[0]) : "none";
  };
  EXPECT_EQ(sent("decimals = 1 }]", 7.46, {5, 10}), "a 7.5\n=7.5");
  EXPECT_EQ(sent("decimals = 1 }]", -0.01, {-1, 1}), "a 0.0\n=0");
  EXPECT_EQ(sent("scale = 10, decimals = 0 }]", 11, {11, 25}), "a 2\n=20");
  EXPECT_EQ(sent("scale = 10, decimals = 0 }]", 15, {11, 19}), "none");
  EXPECT_EQ(sent("scale = 0.1 }]\nsend_bytes = '{t:u8}'", 7, {7, 7}), "F=7");
  EXPECT_EQ(Decoded("channel = 'a'\nbounds = [{ name = 't', low = 'l', high = 'h', scale = 0.1, "
                    "error = 10 }]",
                    "a 40"),
            "a(3..5)");
  EXPECT_EQ(Decoded("channel = 'a'\nbounds = [{ name = 't', low = 'l', high = 'h', scale = 10 }]",
                    "a 12.27"),
            "a(122.7)");
}

}  // namespace
}  // namespace lockstep::adapter
