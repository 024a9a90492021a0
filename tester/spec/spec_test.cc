#include "tester/spec/spec.h"

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "tester/spec/readers.h"

namespace lockstep::spec {
namespace {

using online::TimeUnit;
using Strings = std::vector<std::string>;

constexpr absl::string_view kWhole = R"(model = "m.xml"
unit = "10ms"
duration = "90s"
tolerance = "1ms"
environment = ["User"]

[sut]
command = ["./lamp", "--port={port}"]
env = { MODE = "fast" }
cwd = "{dir}"
ready = "^up$"
ignore = ['^#']

[[input]]
channel = "set[{i}][2]"
values = ["wanted"]
send = "SET {i} {wanted}\r\n"

[[output]]
channel = "done"
on = "exit"
)";

void ExpectWhole(absl::string_view text) {
  const absl::StatusOr<Spec> spec = ParseSpec(text, "dir/s.toml");
  ASSERT_TRUE(spec.ok()) << spec.status();
  EXPECT_EQ(spec->model, "dir/m.xml");
  EXPECT_EQ(spec->unit, (TimeUnit{10'000'000, 1}));
  EXPECT_EQ(spec->duration, std::chrono::seconds(90));
  EXPECT_EQ(spec->tolerance, std::chrono::milliseconds(1));
  EXPECT_EQ(spec->environment, Strings{"User"});
  EXPECT_EQ(spec->sut.command, (Strings{"./lamp", "--port={port}"}));
  EXPECT_EQ(spec->sut.environment, Strings{"MODE=fast"});
  EXPECT_EQ(spec->sut.cwd, "{dir}");
  EXPECT_EQ(spec->sut.ignore.at(0).place, "dir/s.toml:12");
  EXPECT_EQ(online::Label(spec->actions, {0, {1, 7}}), "set[1][2](7)");
  EXPECT_EQ(spec->wordings.at(0).send.value_or(PlacedText()).text, "SET {i} {wanted}\r\n");
  EXPECT_TRUE(spec->wordings.at(1).on_exit);
}

TEST(Spec, ReadsEveryKey) { ExpectWhole(kWhole); }

TEST(Spec, ReadsAFileSavedOnWindows) {
  ExpectWhole("\xEF\xBB\xBF" + absl::StrReplaceAll(kWhole, {{"\n", "\r\n"}}));
}

TEST(Spec, NamesTheLineAndTheCauseOfEachMistake) {
  const std::vector<std::array<std::string, 3>> mistakes = {
      {"duration", "length", "s.toml:3: unknown key 'length'"},
      {"cwd", "dir", "s.toml:10: unknown key 'dir'; the keys of [sut]"},
      {"send", "match", "s.toml:17: unknown key 'match'; the keys of [[input]]"},
      {"\"90s\"", "90", "s.toml:3: duration must be a string"},
      {"90s", "90", "s.toml:3: '90' is not a duration"},
      {"90s", "0s", "s.toml:3: duration must be above 0"},
      {"10ms", "0ms", "s.toml:2: '0ms' is not a time"},
      {"unit", "# unit", "s.toml: the spec has no model time unit"},
      {"model", "# model", "s.toml: the spec names no model"},
      {"[\"User\"]", "\"User\"", "s.toml:5: environment must be a list"},
      {"./lamp", "a\\u0000b", "s.toml:8: a NUL"},
      {"\"fast\"", "1", "s.toml:9: MODE must be a string"},
      {"cwd = \"{dir}\"", "connect = \"pigeon\"", "s.toml:10: cannot connect by 'pigeon'"},
      {"cwd = \"{dir}\"", "connect = 'tcp://h:70000'", "s.toml:10: 'tcp://h:70000' needs a host"},
      {"cwd = \"{dir}\"", "listen = 'stdio'", "s.toml:10: cannot listen by 'stdio'"},
      {"cwd = \"{dir}\"", "frame = 'datagram'", "s.toml:10: frame is"},
      {"cwd = \"{dir}\"", "frame = { size = 0 }", "s.toml:10: size must be a whole number"},
      {"cwd = \"{dir}\"", "frame = { length = 'u7' }", "s.toml:10: length is u8"},
      {"duration", "input_timing", "s.toml:3: "},
      {"on = \"exit\"", "on = 'connect'", "s.toml:21: the program can connect only"},
      {"on = \"exit\"", "connection = 'b'", "s.toml:21: no [[connection]] is named 'b'"},
      {"on = \"exit\"", "signal = 'SIGFOO'", "s.toml:21: 'SIGFOO' is not a signal"},
      {"on = \"exit\"", "bounds = [{ name = 't' }]", "s.toml:21: bounds are like"},
      {"on = \"exit\"", "reals = 'x'", "s.toml:21: reals are like"},
      {"on = \"exit\"", "reals = [3]", "s.toml:21: reals are like"},
      {"on = \"exit\"", "reals = ['A.x', 'B.x']", "s.toml:21: 'x' must be a word that names"},
      {"on = \"exit\"", "reals = [{ name = 'x', decimals = 1 }]", "s.toml:21: unknown key"},
      {"[[input]]", "[input]", "s.toml:14: write each input as a table"},
      {"[2]", "[two]", "s.toml:15: 'set[{i}][two]' is not a channel"},
      {"[2]", "[{i}]", "s.toml:15: the value 'i' is named twice"},
      {"channel = \"done\"", "", "s.toml:19: this table needs channel"},
      {"\"exit\"", "\"leave\"", "s.toml:21: on can only be"},
      {"\"^up$\"", "\"^up$", "s.toml:11: a spec is TOML"},
      {"cwd", std::string(20'000, 'a'), "s.toml:10: a line of a spec can have 16 KiB"},
  };
  for (const auto& [from, to, start] : mistakes) {
    const absl::Status status =
        ParseSpec(absl::StrReplaceAll(kWhole, {{from, to}}), "s.toml").status();
    EXPECT_TRUE(absl::StartsWith(status.message(), start)) << status << " is not " << start;
  }
}

TEST(Spec, KnowsWhatItsConnectionsImply) {
  const auto with = [](const std::string& sut) {
    return ParseSpec("model = 'm'\nunit = '1s'\ninput = [{ channel = 'a' }]\n[sut]\n" + sut, "s")
        .value();
  };
  EXPECT_TRUE(with("command = ['p']\nlisten = 'udp://[::1]:5683'").uses_fixed_ports());
  EXPECT_FALSE(with("command = ['p']\nconnect = 'tcp://localhost:{port2}'").uses_fixed_ports());
  EXPECT_TRUE(with("connect = 'serial:///dev/ttyS0'").attached());
  EXPECT_FALSE(with("").needs_host_clock());
  EXPECT_TRUE(with("command = ['p']\nconnect = 'unix://s'\noutside = true").needs_host_clock());
}

TEST(Spec, SaysWhyAFileCannotBeRead) {
  EXPECT_EQ(ReadSpec("/no/such.toml").status().message(),
            "/no/such.toml: cannot read the spec: No such file or directory");
  EXPECT_EQ(ReadSpec("/").status().message(), "/: cannot read the spec: Is a directory");
  EXPECT_EQ(ReadSpec("/dev/zero").status().message(), "/dev/zero: a spec can have 1 MiB at most");
}

TEST(Unit, IsExact) {
  const auto read = [](const char* text) { return ParseUnit(text).value_or(TimeUnit{0, 0}); };
  EXPECT_EQ(read("1/32768s"), (TimeUnit{1'953'125, 64}));
  EXPECT_EQ(read("30.517578125us"), (TimeUnit{1'953'125, 64}));
  EXPECT_EQ(read("0.000030517578125s"), (TimeUnit{1'953'125, 64}));
  EXPECT_EQ(read("1/4s"), (TimeUnit{250'000'000, 1}));
  EXPECT_EQ(read("2.5ms"), (TimeUnit{2'500'000, 1}));
  EXPECT_EQ(read("1m30s"), (TimeUnit{90'000'000'000, 1}));
  for (const char* bad : {"", "10", "1/0s", "1/3ns", "0.5ns", "-1s", "1/99999999999999999999s"}) {
    EXPECT_FALSE(ParseUnit(bad).ok()) << bad;
  }
}

TEST(Channel, PutsAnIndexWhereValuesListsIt) {
  const auto declared = ParseChannel("appr[{i}]", {"speed", "i"});
  ASSERT_TRUE(declared.ok());
  EXPECT_EQ(online::Label({*declared}, {0, {90, 2}}), "appr[2](90)");
}

}  // namespace
}  // namespace lockstep::spec
