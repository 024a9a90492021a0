// FMUs that misbehave, archives that are no good, and mistakes in the spec.
#include <csignal>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/fmi/probe.h"

namespace lockstep::tests {
namespace {

constexpr const char* kSampled = R"(
int level; broadcast chan sample, give;
process P() { state A; init A; trans A -> A { select i : int[0, 9]; sync sample!; assign level = i; }; }
system P;)";

// The probe is sampled each second, and is under test unless `sut` says otherwise.
std::string Sampling(const std::string& keys, const std::string& sut = "fmu = 'probe'") {
  return absl::StrCat("sut.", sut, "\n[[fmu]]\nfile = 'probe.fmu'\n", keys, R"(
[[output]]
channel = 'sample'
values = ['level']
every = '1s'
get.level = 'probe.level'
)");
}

struct Mishap {
  const char* name;
  int code;  // As in probe.c.
  const char* symptom;
  int exit_code_under_test = 1;
};

class EachMishap : public testing::TestWithParam<Mishap> {};

TEST_P(EachMishap, IsNamedWithTheLogAndIsNeverTheProgramsFault) {
  const Mishap& mishap = GetParam();
  const bool hangs = mishap.exit_code_under_test == 3;
  const std::string keys =
      absl::StrCat("parameters = { rate = 1, onset = 3.55, mishap = ", mishap.code, " }\n",
                   hangs ? "patience = '1s'" : "");
  for (const bool under_test : {false, true}) {
    const Rig rig(RollingBack(under_test ? 3 : 2));
    rig.Write(kSampled, under_test ? Sampling(keys) : Sampling(keys, "command = ['sleep', '1h']"));
    const int exit_code = under_test ? mishap.exit_code_under_test : 3;
    const std::string said = absl::StrCat("the FMU probe ", mishap.symptom);
    EXPECT_TRUE(Says(rig.Test("1m"), exit_code, {said, "FMU log: the probe feels unwell"}));
    EXPECT_EQ(rig.Events("sample").size(), 3U);
    EXPECT_TRUE(Says(rig.Run({"replay", "spec.toml", "log"}), exit_code, {said}));
  }
}

INSTANTIATE_TEST_SUITE_P(, EachMishap,
                         testing::Values(Mishap{"Crash", 1, "crashed with SIGSEGV"},
                                         Mishap{"Hang", 2, "hung in a step", 3},
                                         Mishap{"Error", 3, "returned an error from fmi"},
                                         Mishap{"Exit", 4, "exited with status 7 in a step"},
                                         Mishap{"Nan", 5, "gave NaN for level"}),
                         [](const auto& test) { return test.param.name; });

TEST(Mishap, AnErrorComesWithWhatTheFmuLogged) {
  for (const int version : {2, 3}) {
    const Rig rig(RollingBack(version));
    rig.Write(kSampled, Sampling("parameters.mishap = 3"));
    EXPECT_TRUE(Says(rig.Test("1m"), 1, {"probe: error: the equations have no solution"}));
  }
}

// The tank bursts at 1.07, in the step in which the program is warned.
TEST(Mishap, ThatTheProgramAvertsWithinTheStepIsNone) {
  for (const int version : {2, 3}) {
    const Rig rig(RollingBack(version));
    const auto test = [&](const std::string& delay) {
      rig.Write(R"(chan full; broadcast chan off;
                   process P() { state A, B; init A; trans A -> B { sync full?; }, B -> A { sync off!; }; }
                   system P;)",
                absl::StrCat("sut.command = ['sh', '-c', 'read line; sleep ", delay,
                             R"(; echo off; sleep 1h']
fmu = [{ file = 'probe.fmu', parameters = { rate = 1, mishap = 8, onset = 1.07 } }]
input = [{ channel = 'full', when = 'probe.level >= 1.02' }]
output = [{ channel = 'off', set.probe.rate = 0 }])"));
      return rig.Test("5s");
    };
    EXPECT_TRUE(Says(test("0.049"), 0));
    EXPECT_TRUE(Says(test("0.051"), 3, {"returned an error from fmi", "input   full"}));
  }
}

TEST(Mishap, MuchPrintingBlocksNothing) {
  const Rig rig;
  rig.Write(kSampled, Sampling("parameters.mishap = 7"));
  EXPECT_TRUE(Says(rig.Test("5s"), 0));
}

TEST(Mishap, AnInterruptEndsAHungFmuAndRemovesItsFolder) {
  const Rig rig;
  const Scratch temporary;
  rig.Write(kSampled, Sampling("patience = '1h'\nparameters = { mishap = 2, onset = 2.5 }"));
  Process tester({LockstepPath(), "test", "spec.toml", "--log", "log"},
                 {.directory = rig.folder().path(), .environment = {"TMPDIR=" + temporary.path()}});
  ASSERT_TRUE(tester.Await([&] { return std::filesystem::exists(rig.folder().Path("hung")); }));
  kill(tester.pid(), SIGTERM);
  EXPECT_TRUE(ExitedWith(tester.Wait(), 128 + SIGTERM));
  EXPECT_EQ(rig.Events("sample").size(), 2U);
  for (int tries = 0; tries < 2000 && !tester.Session().empty(); ++tries) usleep(10'000);
  EXPECT_TRUE(tester.Session().empty());
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

TEST(Mishap, AProgramThatEndsIsNotBlamedForThePlantsSilence) {
  const Rig rig;
  rig.Write(R"(broadcast chan quits, hit; clock x;
               process P() {
                 state A, B { x <= 5 }, C; init A;
                 trans A -> B { sync quits!; }, B -> C { sync hit!; };
               }
               system P;)",
            R"(sut.command = ['sleep', '1']
fmu = [{ file = 'probe.fmu', parameters.rate = 1 }]
output = [{ channel = 'quits', on = 'exit' }, { channel = 'hit', when = 'probe.level > 3' }])");
  EXPECT_TRUE(Says(rig.Test("10s"), 3, {"its FMUs cannot go on alone"}));
}

class Refusal : public testing::Test {
 protected:
  Refusal() { rig_.Write(kSampled, Sampling("")); }

  testing::AssertionResult Refuses(const Words& parts) const {
    return IsRefused(rig_.Test("2s"), parts);
  }

  void Describe(const std::string& old_text, const std::string& new_text) const {
    Entries changed = entries_;
    EXPECT_GT(absl::StrReplaceAll({{old_text, new_text}}, &changed[kDescription]), 0);
    rig_.Pack(changed);
  }

  // Overwrites a field of the last entry in the archive's directory.
  void PatchDirectory(size_t offset, const std::string& bytes) const {
    std::string archive = ReadFile(rig_.folder().Path("probe.fmu"));
    archive.replace(archive.rfind("PK\1\2") + offset, bytes.size(), bytes);
    rig_.folder().Write("probe.fmu", archive);
  }

  static constexpr const char* kBinary = "binaries/linux64/probe.so";
  const Rig rig_;
  Entries entries_ = EntriesOf(RollingBack(2));
};

TEST_F(Refusal, NamesAMissingLinuxBinaryAndWhatIsThere) {
  entries_.erase(kBinary);
  entries_["sources/all.c"] = "";
  rig_.Pack(entries_);
  EXPECT_TRUE(Refuses({"probe.fmu", "no binary for Linux", kBinary, "only sources"}));
  entries_["binaries/win64/probe.dll"] = "MZ";
  rig_.Pack(entries_);
  EXPECT_TRUE(Refuses({"no binary for Linux", "it has binaries/win64/probe.dll"}));
}

TEST_F(Refusal, NamesALibraryThatCannotBeLoaded) {
  entries_[kBinary] = std::string(100, 'x');
  rig_.Pack(entries_);
  EXPECT_TRUE(Refuses({"cannot be loaded: binaries/linux64/probe.so: invalid ELF header"}));
  entries_[kBinary] = ReadFile(DataPath("tests/fmi/probe3.so"));
  rig_.Pack(entries_);
  EXPECT_TRUE(Refuses({"has no function fmi2Instantiate"}));
}

TEST_F(Refusal, NamesWhatTheDescriptionLacks) {
  Describe("<CoSimulation", "<ModelExchange");
  EXPECT_TRUE(Refuses({"probe.fmu/modelDescription.xml:2", "model exchange only"}));
  Describe(R"(fmiVersion="2.0")", R"(fmiVersion="1.0")");
  EXPECT_TRUE(Refuses({"this is FMI 1.0"}));
  Describe(R"(modelIdentifier="probe")", R"(modelIdentifier="../probe")");
  EXPECT_TRUE(Refuses({"modelIdentifier"}));
  Describe(R"(stepSize="0.1")", "");
  EXPECT_TRUE(Refuses({"spec.toml:4", "suggests no step"}));
  Describe("</ModelVariables>", "");
  EXPECT_TRUE(Refuses({"probe.fmu/modelDescription.xml:"}));
  entries_.erase(kDescription);
  rig_.Pack(entries_);
  EXPECT_TRUE(Refuses({"no modelDescription.xml"}));
}

TEST_F(Refusal, SparesWhatWindowsToolsWrite) {
  const std::string text = absl::StrReplaceAll(entries_[kDescription], {{"\n", "\r\n"}});
  std::string wide = "\xff\xfe";
  for (const char letter : absl::StrReplaceAll(text, {{"UTF-8", "UTF-16"}})) wide += {letter, '\0'};
  for (const std::string& description : {"\xef\xbb\xbf" + text, wide}) {
    rig_.Pack({{kDescription, description}, {R"(binaries\linux64\probe.so)", entries_[kBinary]}});
    EXPECT_TRUE(Says(rig_.Test("2s"), 0, {"2 outputs"}));
  }
}

TEST_F(Refusal, WritesNothingOutsideItsFolder) {
  const std::string target = rig_.folder().Path("escaped");
  for (const std::string& path : Words{"../../../escaped", R"(a\..\..\..\..\escaped)", target}) {
    Entries changed = entries_;
    changed[path] = "x";
    rig_.Pack(changed);
    EXPECT_TRUE(Refuses({"leads out of the archive"})) << path;
    EXPECT_FALSE(std::filesystem::exists(target));
  }
  entries_["the link"] = rig_.folder().path();
  rig_.Pack(entries_);
  PatchDirectory(40, "\xff\xa1");  // The mode.
  EXPECT_TRUE(Refuses({"'the link' is a symbolic link"}));
}

TEST_F(Refusal, KeepsToItsLimits) {
  PatchDirectory(24, std::string("\1\0\0\x40", 4));  // The unpacked size.
  EXPECT_TRUE(Refuses({"more than 1 GiB"}));
  rig_.Pack(entries_);
  PatchDirectory(24, std::string("\1\0\0\0", 4));
  EXPECT_TRUE(Refuses({"cannot be unpacked"}));
  for (int i = 0; i < 20'000; ++i) entries_[std::to_string(i)];
  rig_.Pack(entries_);
  EXPECT_TRUE(Refuses({"more than 20,000 entries"}));
}

TEST_F(Refusal, NamesAFileThatIsNoArchive) {
  rig_.folder().Write("probe.fmu", "version https://git-lfs");
  EXPECT_TRUE(Refuses({"probe.fmu", "as a zip archive"}));
  std::filesystem::remove(rig_.folder().Path("probe.fmu"));
  EXPECT_TRUE(Refuses({"probe.fmu", "No such file"}));
}

TEST_F(Refusal, KeepsTheLogOffTheFmu) {
  const Completed outcome = rig_.Run({"test", "spec.toml", "--log", "probe.fmu"});
  EXPECT_TRUE(SaidOnce(outcome, {"overwrite", "probe.fmu"}));
  EXPECT_TRUE(Says(rig_.Test("2s"), 0));
}

TEST_F(Refusal, PlacesMistakesInTheSpec) {
  const std::string give = "[[input]]\nchannel = 'give'\n";
  const std::vector<std::pair<std::string, Words>> mistakes = {
      {"parameters.leek = 1", {":6:", "no variable 'leek'; did you mean 'leak'?"}},
      {"parameters.level = 1", {":6:", "no start value"}},
      {"parameters.mishap = 0.5", {":6:", "cannot hold 0.5"}},
      {"parameters.leak = 'much'", {":6:", "is a number"}},
      {"parameters.leak = nan", {":6:", "finite"}},
      {"step = '0s'", {":6:", "above 0"}},
      {"stepp = '1s'", {":6:", "stepp"}},
      {"step = '300ms'\nfixed_step = true", {":11:", "only each 300ms"}},
      {"[[fmu]]\nfile = 'probe.fmu'", {":7:", "two FMUs are named 'probe'"}},
      {give + "set.probe.level = 1", {":8:", "neither an input nor a tunable parameter"}},
      {give + "set.prob.rate = 1", {":8:", "no [[fmu]] is named 'prob'"}},
      {give + "set.probe.rate = 'speed'", {":8:", "'speed' is not a value"}},
      {give + "when = 'probe.level about 3'", {":8:", "is not like"}},
      {give, {":7:", "needs set"}}};
  for (const auto& [keys, parts] : mistakes) {
    rig_.Write(kSampled, Sampling(keys));
    EXPECT_TRUE(Refuses(parts)) << keys;
  }
}

}  // namespace
}  // namespace lockstep::tests
