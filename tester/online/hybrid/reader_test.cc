#include "tester/models/hybrid/spaceex/reader.h"

#include "gmock/gmock.h"
#include "tester/online/hybrid/testing/sketch.h"

namespace lockstep::hybrid {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string Refusal(const std::string& xml, const std::string& config = "") {
  absl::StatusOr<Network> network = spaceex::ReadModel(xml, config);
  if (!network.ok()) return std::string(network.status().message());
  return std::string(SplitNetwork::Bind(*std::move(network)).status().message());
}

// Its location is on line 3, and its transition on line 4.
std::string Simple(const std::string& flow, const std::string& invariant = "",
                   const std::string& guard = "", const std::string& assignment = "") {
  return XmlOf(
      {{"p", "x y #k !go", {{"a", invariant, flow}}, {{"a", "a", "go", guard, assignment}}}});
}

std::string Changed(const std::string& from, const std::string& to) {
  return absl::StrReplaceAll(Simple(""), {{from, to}});
}

TEST(SpaceExReader, WorksOutConstantsExactly) {
  const Network network =
      spaceex::ReadModel(Simple("true && -x' <= -(0.1 + 2e-1) * k^2 / 3 & y' = -2^2"),
                         ConfigOf("2 * k == 1 & x == k"))
          .value();
  ASSERT_EQ(network.variables.size(), 2U);
  const Rows& flow = network.instances[0].locations[0].flow;
  ASSERT_EQ(flow.size(), 2U);
  EXPECT_EQ(flow[0].terms, (Terms{-1, 0, 0}));
  EXPECT_EQ(flow[0].range, (Range{.high = Limit{Rational(-1) / 40}}));
  EXPECT_EQ(flow[1].range, Range::Point(-4));
  EXPECT_EQ(network.initial[0].rows[0].range, Range::Point(Rational(1) / 2));
}

TEST(SpaceExReader, ThreeWaysToAssignMeanTheSame) {
  for (const char* text : {"x := 2 * y + 1", "x = 2 * y + 1", "x' == 2 * y + 1"}) {
    const Network network =
        spaceex::ReadModel(Simple("", "", "", text), ConfigOf("k == 1")).value();
    const Edge& edge = network.instances[0].edges[0];
    EXPECT_EQ(edge.assigned, std::vector{0}) << text;
    EXPECT_EQ(edge.assignment[0].terms, (Terms{0, -2, 0, 1, 0, 0})) << text;
    EXPECT_EQ(edge.assignment[0].range, Range::Point(1)) << text;
  }
}

TEST(SpaceExReader, NestedNetworksShareWhatIsMappedAndKeepTheRestApart) {
  const std::string xml = R"(<sspaceex>
    <component id="timer"><param name="t" type="real" local="true"/>
      <param name="rate" type="real" dynamics="const"/><param name="ring" type="label"/>
      <location id="1" name="on"><flow>t' == rate</flow></location></component>
    <component id="pair"><param name="bell" type="label"/><param name="r" type="real" dynamics="const"/>
      <bind component="timer" as="slow"><map key="rate">r</map><map key="ring">bell</map></bind>
      <bind component="timer" as="fast"><map key="rate">2 * r</map><map key="ring">bell</map></bind>
    </component>
    <component id="top"><param name="go" type="label"/>
      <bind component="pair" as="both"><map key="bell">go</map><map key="r">-1.5</map></bind>
    </component></sspaceex>)";
  const Network network =
      spaceex::ReadModel(xml, "initially = fast.t == 1 & loc(top.both.slow) == on").value();
  EXPECT_EQ(network.variables[1].name, "both.fast.t");
  EXPECT_EQ(network.instances[1].locations[0].flow[0].range, Range::Point(-3));
  EXPECT_EQ(network.instances[0].labels, network.instances[1].labels);
  EXPECT_EQ(network.initial[0].rows[0].terms, (Terms{0, 1, 0}));
  EXPECT_THAT(network.drawing.warnings, testing::IsEmpty());
  EXPECT_THAT(Refusal(xml, "initially = t == 1"), HasSubstr("may be both.fast.t or both.slow.t"));
}

TEST(SpaceExReader, RefusesOtherFlowsWithThePlaceAndTheTerm) {
  const auto refused = [](const char* why) {
    return AllOf(StartsWith("model.xml:4: the flow of location a in p is "), HasSubstr(why),
                 HasSubstr("FMU"));
  };
  EXPECT_THAT(Refusal(Simple("y' == 1 &\nx' == -0.1*x")),
              refused("affine: the term 'x' == -0.1*x'"));
  EXPECT_THAT(Refusal(Simple("y' == x &\nx' == x*y")), refused("non-linear: the term 'x*y'"));
  EXPECT_THAT(Refusal(Simple("y' == 1 &\nx' == 1/y")), refused("'1/y' divides by a variable"));
  EXPECT_THAT(Refusal(Simple("y' == 1 &\nx' == 1 + sin(y)")), refused("'sin(y)' calls a function"));
  EXPECT_THAT(Refusal(Simple("x' == k"), ConfigOf("k == 1 | k == 2")),
              HasSubstr("depends on the constant k"));
  EXPECT_EQ(Refusal(Simple("x' == k * y + y - y"), ConfigOf("k == 0 & x > 0 | k == 0")), "");
}

TEST(SpaceExReader, NamesEachMistake) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {Simple("", "x <= 1 | x >= 2"),
       "model.xml:3: the invariant of location a in p offers a choice"},
      {Simple("", "x * y <= 1"), "is non-linear"},
      {Simple("", "", "x' > 0"), "model.xml:4: the guard of a -> a in p cannot use a prime"},
      {Simple("", "", "x >"), "a number or a name is missing"},
      {Simple("", "", "x > 1 y > 1"), "an operator such as & is missing"},
      {Simple("", "", "x"), "needs a comparison"},
      {Simple("", "", "z > 1"), "names no real parameter in 'z'"},
      {Simple("", "", "x > 1/0"), "divides by 0"},
      {Simple("", "", "x > 1e999"), "no number"},
      {Simple("", "", "x > (9^64)^64"), "more than 2048 bits"},
      {Simple("", "", std::string(1000, '(')), "nested more than 100 deep"},
      {Simple("", "", "x != 1 != y != 2 != x != 3 != y != 4 != x != 5"),
       "more than 256 alternatives"},
      {Simple("", "", "", "x == 0"), "assigns nothing"},
      {Simple("", "", "", "k := 0"), "changes a constant"},
      {Simple("", "false"), "no state meets both initially and the invariants"},
      {Changed("<transition", "<transition asap='true'"), "asap is not supported"},
      {Changed("target='a'", "target='b'"), "the target 'b' is not the id of a location"},
      {Changed("<label>go", "<label>went"), "has no label 'went'"},
      {Changed("name='y'", "name='y' d1='3'"), "y is a vector or a matrix"},
      {Changed("key='y'", "key='w'"), "p has no parameter 'w'"},
      {Changed("bind component='p'", "bind component='system'"), "contains itself"},
      {Changed("invariant>", "invarient>"),
       "model.xml:3: <location> cannot have the element 'invarient'; did you mean 'invariant'"},
      {Changed("<guard>", "<guard><expr>x > 1</expr>"), "<guard> cannot have the element 'expr'"},
      {Changed("<guard>", "x > 1<guard>"), "<transition> has text"},
      {Changed("<guard>", "<label>go</label><guard>"), "a second label"},
      {Changed("'const'", "'constant'"), "the dynamics of k must be"},
      {Simple("", "", "", "x := y := 0"), "chains an assignment"},
      {"<nta/>", "<sspaceex>"}};
  for (const auto& [xml, message] : mistakes) {
    EXPECT_THAT(Refusal(xml, "system = system"), HasSubstr(message));
  }
}

TEST(SpaceExReader, ReadsConfigurationsAsTheyAreSaved) {
  const std::string config =
      "\xEF\xBB\xBF# A comment.\r\nsystem = \"system\" # Another.\r\n[section]\r\n"
      "initially = \"x == 1 &\r\n y == 2\"\r\ndirections = a\r\ndirections = b\r\n";
  EXPECT_EQ(spaceex::ReadModel(Simple(""), config).value().initial[0].rows.size(), 2U);
  EXPECT_THAT(Refusal(Simple(""), config + "forbidden = loc(p) == b"),
              StartsWith("model.cfg:8: forbidden names no location of p in 'b'"));
  EXPECT_THAT(Refusal(Simple(""), "forbiden = x > 1"), HasSubstr("did you mean 'forbidden'"));
  EXPECT_THAT(Refusal(Simple(""), "\ninitially = \"x > 1"), StartsWith("model.cfg:2: this quote"));
  EXPECT_THAT(Refusal(Simple(""), "system = sistem"), HasSubstr("did you mean 'system'"));
}

TEST(SpaceExReader, RefusesLinesThatOnlyLookLikeSettings) {
  for (const std::string line : {"| x >= 3", "forbidden: x >= 3", "& x == 0", "x == 0", "= 1"}) {
    EXPECT_THAT(Refusal(Simple(""), "initially = y == 0\n" + line),
                StartsWith("model.cfg:2: a line needs"))
        << line;
  }
}

TEST(SpaceExReader, WarnsOfAnUnknownAttributeAndOfAnOpenStart) {
  EXPECT_THAT(spaceex::ReadModel(Changed("dynamics=", "dynamic="), "").value().drawing.warnings,
              testing::Contains(HasSubstr("attribute 'dynamic'; did you mean 'dynamics'")));
  const auto warnings = [](const std::string& initially) {
    const Sketch two = {"p", "x", {{"a", "", "x' == 0"}, {"b", "x >= 1", "x' == 0"}}};
    return Subject({two}, ConfigOf(initially), {}).system().network.drawing.warnings;
  };
  EXPECT_THAT(warnings("x == 1"), testing::ElementsAre(HasSubstr("p may start in several")));
  EXPECT_THAT(warnings("x == 0"), testing::IsEmpty());
  EXPECT_THAT(warnings("x == 1 & (loc(p) == a | loc(p) == b)"), testing::IsEmpty());
}

TEST(SpaceExReader, WarnsOfARateThatIsLeftOut) {
  EXPECT_THAT(spaceex::ReadModel(Simple("x' == 1"), ConfigOf("x == 0")).value().drawing.warnings,
              testing::ElementsAre(HasSubstr("y has no rate in any location")));
}

}  // namespace
}  // namespace lockstep::hybrid
