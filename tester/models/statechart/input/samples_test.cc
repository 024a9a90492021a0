// Files that the tools themselves wrote.
#include <cstdlib>
#include <filesystem>
#include <map>

#include "absl/strings/match.h"
#include "tester/models/statechart/testing/files.h"
#include "tester/text/xml_file.h"

namespace lockstep::statechart::files {
namespace {

// Lines that some of the samples must have, as read from their XML.
const std::map<std::string, std::vector<std::string>> kExpectedLines = {
    {"papyrus-eventdefer.uml", {"  state S1\n    defer E2\n"}},
    {"papyrus-history-deep.uml", {"    deep history SH\n", "S1 -> SH : E4\n"}},
    {"papyrus-ordershipping.uml", {"join JOIN\n", "WAIT_PAYMENT -> SEND_REMINDER : after 5000\n"}},
    {"papyrus-showcase.uml", {"S0 : H [foo0Guard]\n", "S211 -> S0 : G\n"}},
    {"magicdraw17-composite12.xml", {"    exit point exit\n", "exit -> ReEnter?\n"}},
    {"magicdraw17-composite5a.xml", {"S21 -> S22 : after 3\n", "not marked as relative"}},
    {"cameo19-complex-junction.xml", {"junction#3 -> ON [g3()]\n", "the action 'a6()'"}},
    {"staruml2-dhcp-client.xmi",
     {"Bound : DHCPOFFER, DHCPACK, DHCPNAK\n", "Requesting -> Init : DHCPACK [dhcp_check]\n"}},
    {"uml14-argouml.xmi", {"      --\n      state D3\n", "C1 -> D : EV0\n", "the action 'TestDo'"}},
};

const std::map<std::string, std::string> kIllFormed = {
    {"ea-xmi21.xmi",
     ":506: error: the transition from the state 'State1' ends at the state "
     "machine 'StateMachineState1'"},
    {"uml13-staruml1.xml", ":19: error: the chart 'StateMachine1' has no initial state"},
};

class Samples : public ::testing::Test {
 protected:
  void SetUp() override {
    const char* shared = std::getenv("LOCKSTEP_SHARED");
    if (shared == nullptr) GTEST_SKIP() << "LOCKSTEP_SHARED is not set";
    folder = std::filesystem::path(shared) / "statecharts/xmi";
  }

  std::filesystem::path folder;
};

// XPath counts the vertices and transitions, and knows nothing of the reader.
void ExpectWhole(const Design& design, const std::string& sample) {
  const text::XmlFile file = text::XmlFile::Read(sample).value();
  const auto count = [&](const char* query) { return file.root().select_nodes(query).size(); };
  const Chart& chart = design.charts.at(0);
  const auto is_drawn = [&](const auto& part) { return absl::StartsWith(part.place, sample); };
  EXPECT_EQ(std::ranges::count_if(chart.transitions, is_drawn),
            count("//transition[@source] | //*[name()='UML:Transition'][@xmi.id]"));
  EXPECT_EQ(std::ranges::count_if(chart.vertices, is_drawn),
            count("//subvertex | //connectionPoint | //*[name()='UML:CompositeState.subvertex']"
                  "[not(../@isConcurrent='true')]/*"));
}

TEST_F(Samples, AreTranslatedWholeOrDiagnosed) {
  int translated = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path& path = entry.path();
    const std::string name = path.filename();
    if (name == "SOURCES.md" || name == "licenses") continue;
    SCOPED_TRACE(name);
    EXPECT_TRUE(IsDesignFile(path));
    const absl::StatusOr<Design> design = ReadDesign(path);
    if (kIllFormed.contains(name)) {
      EXPECT_THAT(std::string(design.status().message()), Has(name + kIllFormed.at(name)));
      continue;
    }
    ASSERT_TRUE(design.ok()) << design.status();
    ExpectWhole(*design, path);
    ++translated;
  }
  EXPECT_GE(translated, 11);
  for (const auto& [name, lines] : kExpectedLines) {
    const std::string text = Described(folder / name);
    for (const std::string& line : lines) EXPECT_THAT(text, Has(line));
  }
}

TEST_F(Samples, ASystemFileSuppliesAMissingInitialState) {
  const std::string sample = folder / "uml13-staruml1.xml";
  const std::string path = Write("s.toml", "initial = ['StateA']\ncharts = ['" + sample + "']");
  ASSERT_THAT(Described(path), Has("initial -> StateA\n", "StateA -> StateB : Event1 [guard1]\n"));
  ExpectWhole(ReadDesign(path).value(), sample);
}

}  // namespace
}  // namespace lockstep::statechart::files
