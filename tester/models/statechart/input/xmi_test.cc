// The parts of state machines, and what is said about those that cannot be kept.
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/testing/files.h"

namespace lockstep::statechart::files {
namespace {

using ::testing::Not;

std::string Repeated(int count, const std::string& pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += absl::StrReplaceAll(pattern, {{"#", absl::StrCat(i)}, {"+", absl::StrCat(i + 1)}});
  }
  return text;
}

std::string Attribute(const std::string& name, const std::string& type,
                      const std::string& inside = "", const std::string& attributes = "") {
  return Tag("ownedAttribute", "Property", name, inside, "type='" + type + "' " + attributes);
}

std::string Default(const std::string& value) {
  return "<defaultValue xmi:type='uml:LiteralString' value='" + value + "'/>";
}

std::string Job() {
  return Packaged("StateMachine", "Job",
                  Area("Work", State("Work") + State("Redo") + Arrow("again", "Redo") +
                                   Arrow("Work", "failed", On("error"))) +
                      Pseudo("entryPoint", "again", "connectionPoint") +
                      Pseudo("exitPoint", "failed", "connectionPoint"));
}

TEST(Xmi, EachUseOfASubmachineIsACopy) {
  const auto point = [](const std::string& id, const std::string& meaning) {
    return Tag("connection", "ConnectionPointReference", id, "", meaning);
  };
  const std::string read = Read(
      Job() + Machine(State("One", point("out", "exit='failed'"), "submachine='Job'") +
                      State("Two", point("in", "entry='again'") + point("over", "exit='failed'"),
                            "submachine='Job'") +
                      Arrow("A", "One", On("go")) + Arrow("out", "in") + Arrow("over", "A")));
  EXPECT_THAT(read,
              Has("One.Work -> One.failed : error", "Two.Work -> Two.failed : error",
                  "One.failed -> Two.again\n", "Two.again -> Two.Redo\n", "Two.failed -> A\n"));
  EXPECT_THAT(read, Not(Has("chart Job")));
}

TEST(Xmi, ASubmachineMayBeInAnotherFile) {
  const std::string other =
      Write("the job.uml", Model(Packaged("StateMachine", "Job", Area("Work", State("Work")))));
  const auto using_it = [](const std::string& href) {
    return Model(Machine(State("B", "<submachine href='" + href + "'/>")));
  };
  const std::string path = Write("m.uml", using_it("the%20job.uml#Job"));
  EXPECT_THAT(Described(path), Has("  state B\n    initial toWork\n    state Work\n"));
  EXPECT_THAT(ReadDesign(path)->files, ::testing::ElementsAre(path, other));
  EXPECT_THAT(Described(Write("m.uml", using_it("gone.uml#Job"))),
              Has("the submachine of the state 'B' is missing: gone.uml: cannot be read"));
  EXPECT_THAT(Described(Write("m.uml", using_it("platform:/resource/job.uml#Job"))),
              Has("only files that are named by a path are read"));
}

TEST(Xmi, ReadsEveryKindOfTrigger) {
  const auto event = [](const std::string& id) {
    return Arrow("A", "A", "<trigger event='" + id + "'/>");
  };
  const std::string five = "<when><expr xmi:type='uml:LiteralString' value='5s'/></when>";
  EXPECT_THAT(
      Read(Packaged("Signal", "alarm") +
           Packaged("Signal", "fire", "<generalization general='alarm'/>") +
           Packaged("Operation", "reset") + Packaged("SignalEvent", "e1", "", "signal='alarm'") +
           Packaged("CallEvent", "e2", "", "operation='reset'") +
           Packaged("TimeEvent", "e3", five) + Packaged("AnyReceiveEvent", "e4") +
           Packaged("ChangeEvent", "e5", "<changeExpression body='in(B)'/>") +
           Machine(State("B", "<deferrableTrigger event='e2'/>") + event("e1") + event("e2") +
                   event("e3") + event("e4") + event("e5") + Arrow("A", "B", On("at home")) +
                   Arrow("B", "A", On("after 2s")))),
      Has(": alarm, fire\n", ": reset\n", ": at 5s\n", "is not marked as relative", ": all",
          ": when in(B)\n", "defer reset\n", ": at home\n", ": after 2s\n"));
}

TEST(Xmi, AConditionMayStartWithAVariableNamedLikeATime) {
  const auto read = [](const std::string& trigger, const std::string& condition) {
    return Read(Packaged("ChangeEvent", "e", "<changeExpression body='" + condition + "'/>") +
                Machine(Arrow("A", "A", trigger), Attribute("tm", "int")));
  };
  const std::string event = "<trigger event='e'/>";
  EXPECT_THAT(read(event, "tm > 3"), Has(": when tm > 3\n"));
  EXPECT_THAT(read(On("when(tm > 3)"), ""), Has(": when tm > 3\n"));
  EXPECT_THAT(read(event, "when -tm > 3"), Has(": when -tm > 3\n"));
  EXPECT_THAT(read(event, "after(2s)"), Has(": after 2s\n"));
}

TEST(Xmi, WarnsOfACommentInATriggerThatCouldBeADivision) {
  const auto read = [](const std::string& trigger, const std::string& condition = "") {
    return Read(Packaged("ChangeEvent", "e", "<changeExpression body='" + condition + "'/>") +
                Machine(Arrow("A", "A", trigger), Attribute("n", "int")));
  };
  const char* warning = "m.uml:1: warning: '// 2 > 1' is a comment; to divide, write /";
  EXPECT_THAT(read("<trigger event='e'/>", "n // 2 > 1"), Has(warning, ": when n\n"));
  EXPECT_THAT(read(On("when(n // 2 > 1)")), Has(warning, ": when n\n"));
  EXPECT_THAT(read(On("when(n + 1 // 2 > 1)")), Has(warning, ": when n + 1\n"));
  EXPECT_THAT(read(On("after(10 // 2)")), Has("'// 2' is a comment", ": after 10\n"));
}

TEST(Xmi, ACommentInATriggerDoesNotHideItsClosingBracket) {
  const std::string time = "<when><expr value='after(5s // at most)'/></when>";
  for (const std::string& trigger : {On("after(5s // at most)"), On("after(5s) // at most"),
                                     std::string("<trigger event='e'/>")}) {
    EXPECT_THAT(Read(Packaged("TimeEvent", "e", time) + Machine(Arrow("A", "A", trigger))),
                ::testing::AllOf(Has(": after 5s\n"), Not(Has("warning"))));
  }
}

// Compile() relies on this, and does not check it again.
TEST(Xmi, EachVertexGetsAProperPlaceOrIsRefused) {
  const std::string inner = Area("B", State("B"));
  const std::pair<std::string, const char*> cases[] = {
      {Machine(State("P", Pseudo("choice", "c", "connectionPoint"))),
       "error: the pseudostate 'c' is on a border, but is no entry or exit point"},
      {Machine(State("P", Area("B", State("B") + Pseudo("exitPoint", "out"))) + Arrow("B", "out") +
               Arrow("out", "A")),
       "out -> A\n"},
      {Machine(Pseudo("exitPoint", "out") + Arrow("A", "out")), "so it ends the machine"},
      {Machine(Tag("subvertex", "FinalState", "F", inner)),
       "error: the transition to the state 'B' starts at the pseudostate 'toB', which is not a"},
      {Machine("<transition target='A'/>"), "error: the transition to the state 'A' has no source"},
      {Packaged("StateMachine", "M", "<region/>" + Pseudo("exitPoint", "out", "connectionPoint")),
       "error: the file has no state machine with a state in it"},
  };
  for (const auto& [model, words] : cases) EXPECT_THAT(Read(model), Has(words));
}

TEST(Xmi, AnActivityIsReadIfItIsOneLineOfActions) {
  const auto flow = [](const std::string& from, const std::string& to) {
    return "<edge xmi:type='uml:ControlFlow' source='" + from + "' target='" + to + "'/>";
  };
  const auto read = [](const std::string& edges) {
    const std::string nodes = Tag("node", "BroadcastSignalAction", "n2", "", "signal='two'") +
                              Tag("node", "OpaqueAction", "n1", "<body>send one</body>") +
                              Tag("node", "InitialNode", "n0");
    return Read(Packaged("Signal", "two") +
                Machine(Arrow("A", "A", On("go") + Tag("effect", "Activity", "f", nodes + edges))));
  };
  EXPECT_THAT(read(flow("n0", "n1") + flow("n1", "n2")), Has("/ output one; output two\n"));
  EXPECT_THAT(read(flow("n0", "n1") + flow("n0", "n2")),
              Has("the activity 'f' is not one line of actions", "the action 'f' is ignored"));
}

TEST(Xmi, BarsAreToldApartByTheirArrows) {
  const std::string both = State("P", Area("B", State("B")) + Area("C", State("C")));
  EXPECT_THAT(
      Read(Machine(both + Pseudo("join", "split") + Pseudo("fork", "meet") +
                   Arrow("A", "split", On("go")) + Arrow("split", "B") + Arrow("split", "C") +
                   Arrow("B", "meet") + Arrow("C", "meet") + Arrow("meet", "A"))),
      Has("fork split\n", "join meet\n"));
}

TEST(Xmi, AttributesAreVariables) {
  const std::string types = Packaged("PrimitiveType", "uint8_t") +
                            Packaged("PrimitiveType", "Boolean") +
                            Packaged("DataType", "int[2,9]") + Packaged("PrimitiveType", "String") +
                            Packaged("Enumeration", "Mode",
                                     Tag("ownedLiteral", "EnumerationLiteral", "SLOW") +
                                         Tag("ownedLiteral", "EnumerationLiteral", "FAST"));
  EXPECT_THAT(
      Read(types + Packaged("Class", "Base", Attribute("on", "Boolean", Default("true"))) +
               Class("Pump", "<generalization general='Base'/>" + Attribute("level", "int[2,9]") +
                                 Attribute("count", "uint8_t", Default("7"), "isStatic='true'") +
                                 Attribute("mode", "Mode", Default("Mode::FAST")) +
                                 Attribute("step", "uint8_t") + Attribute("tag", "String")),
           "<P:range base_Property='step' max='4'/>"),
      Has("var level 2 9 2 of Pump\n", "var count 0 255 7\n", "var mode 0 1 1 of Pump\n",
          "var FAST 1 1 1\n", "var step 0 4 0 of Pump\n", "var on 0 1 1 of Pump\n",
          "warning: the attribute 'tag' is not one integer"));
  EXPECT_THAT(Read(types + Class("Pump", Attribute("n", "uint8_t", Default("many")))),
              Has("error: the default value of the attribute 'n' is 'many'"));
  EXPECT_THAT(Read(types + Class("Pump", Attribute("n", "uint8_t", Default("256")))),
              Has("error: the variable 'n' starts at 256"));
}

TEST(Xmi, LiteralsHaveTheirStatedValues) {
  const auto literal = [](const std::string& name, const std::string& value) {
    return Tag("ownedLiteral", "EnumerationLiteral", name,
               "<specification value='" + value + "'/>");
  };
  const std::string level = Packaged(
      "Enumeration", "Level",
      literal("HIGH", "0x50") + literal("TOP", "") + literal("LOW", "10") + literal("ODD", "x"));
  EXPECT_THAT(
      Read(level +
           Machine(
               Arrow("A", "A", On("go") + If("now == Level::LOW") + Do("now = Types::Level::TOP")),
               Attribute("now", "Level") + Attribute("was", "Level", Default("LOW")))),
      Has("var now 10 81 80 of M\n", "var was 10 81 10 of M\n", "var TOP 81 81 81\n",
          "go [(now == LOW)] / now = TOP\n", "the literal 'ODD' counts as 11, since 'x' is no"));
}

TEST(Xmi, WarnsOfWhatItLeavesOut) {
  const std::pair<std::string, const char*> cases[] = {
      {Machine(State("B", Tag("stateInvariant", "Constraint", "c"))), "invariant of the state 'B'"},
      {Machine(Arrow("A", "A", Tag("postCondition", "Constraint", "c"))), "postcondition"},
      {Machine(Arrow("A", "A", Tag("ownedRule", "Constraint", "c"))), "'c' is not its transition"},
      {Machine(Arrow("A", "A", "<guard/>")), "the guard is empty"},
      {Machine(Arrow("A", "A", "", "name='go'")), "'go' has a name but no trigger"},
      {Machine(Arrow("A", "A", "<trigger name='go' port='A'/>")), "port is ignored"},
      {Machine(Arrow("A", "A", Do("send a</body><body>send b"))), "several bodies"},
      {Machine(Arrow("A", "A", On("go [ok] / n++"))), "is the name of one event"},
      {Machine(Arrow("A", "A", On("go") + If("7 // 2 > 1"))), "'// 2 > 1' is a comment"},
      {Machine(State("B", "", "isSubmachineState='true'")), "'B' names no submachine"},
      {Machine(State("B", Note("«progres»"))), "did you mean «progress»?"},
      {Machine(Arrow("A", "A", Note("«accept»"))), "only a state can have it"},
      {Machine(State("B", Note("«queue»"))), "«queue» on the state 'B' is ignored"},
      {Machine("", Pseudo("entryPoint", "in", "connectionPoint")), "nothing enters by it"},
      {Machine("") + Packaged("StateMachine", "Blank"), "'Blank' is empty"},
      {Machine("") + Packaged("State", "Stray"), "'Stray' is in no state machine"},
      {Machine("") + Arrow("x", "y"), "transition is in no state machine"},
      {Machine(Pseudo("choice", "c") + Arrow("A", "c", On("go")) + Arrow("c", "A", If("in(A)")) +
               Arrow("c", "A")),
       "this branch has no guard"},
  };
  for (const auto& [model, words] : cases) {
    EXPECT_THAT(Read(model), Has("m.uml:1: warning: ", words, "chart M\n"));
  }
}

TEST(Xmi, NamesTheElementAtFault) {
  const std::pair<std::string, const char*> cases[] = {
      {Arrow("A", "nowhere"), "the target of the unnamed transition is missing"},
      {"<transition source='A'/>", "the transition from the state 'A' has no target"},
      {Arrow("A", "M"), "ends at the state machine 'M'"},
      {Arrow("A", "A", "<trigger/>"), "the unnamed trigger names no event"},
      {Arrow("A", "A", "", "kind='sideways'"), "unknown kind 'sideways'"},
      {State("B") + Arrow("A", "B", "", "kind='Internal'"), "must end at its source"},
      {Pseudo("portal", "p"), "the pseudostate 'p' has the unknown kind 'portal'"},
      {Tag("subvertex", "SynchState", "s"), "the synch state 's' is a kind of vertex that is not"},
      {State("B", "", "redefinedState='A'"), "the state 'B' redefines another"},
      {State("B", "", "submachine='M'"), "'B' makes a state machine contain itself: M -> M"},
      {State("B", "", "submachine='A'"), "is the state 'A', and not a state machine"},
      {State("A"), "the state 'A' has the same id as the state 'A' at m.uml:1"},
  };
  for (const auto& [part, words] : cases) {
    EXPECT_THAT(Read(Machine("\n\n" + part)), Has("m.uml:3: error: ", words));
  }
  EXPECT_THAT(Read(Packaged("Class", "C")), Has("the file has no state machine"));
  EXPECT_THAT(Described(Write("m.uml", "<uml:Model>\n<a></b>")), Has("m.uml:2: not valid XML"));
}

TEST(Xmi, ASmallFileCannotGrowWithoutEnd) {
  const std::string doubling =
      Packaged("StateMachine", "M#",
               Area("a#", State("a#", "", "submachine='M+'") + State("b#", "", "submachine='M+'")));
  EXPECT_THAT(Read(Repeated(40, doubling) + Packaged("StateMachine", "M40")),
              Has("more than 10000 vertices, counting each use of a submachine"));
  EXPECT_THAT(Read(Machine(Repeated(60, "<subvertex xmi:type='uml:State' xmi:id='s#'><region>") +
                           Repeated(60, "</region></subvertex>"))),
              Has("is nested more than 50 states deep"));
  EXPECT_THAT(Read(Machine(Arrow("A", "A", "<guard><specification xmi:id='x' expr='x'/></guard>"))),
              Has("is nested more than 50 deep"));
  EXPECT_THAT(Read(Repeated(1001, Packaged("StateMachine", "M#"))), Has("1000 state machines"));
}

}  // namespace
}  // namespace lockstep::statechart::files
