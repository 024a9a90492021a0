// Objects and queues, as stereotypes and system files declare them.
#include "tester/models/statechart/testing/files.h"

namespace lockstep::statechart::files {
namespace {

std::string Instance(const std::string& name, const std::string& type,
                     const std::string& inside = "") {
  return Packaged("InstanceSpecification", name, inside, "classifier='" + type + "'");
}

std::string Slot(const std::string& attribute, const std::string& value) {
  return absl::Substitute("<slot definingFeature='$0'><value value='$1'/></slot>", attribute,
                          value);
}

std::string Setting(const std::string& name, const std::string& value) {
  return Tag("ownedAttribute", "Property", name, "<defaultValue value='" + value + "'/>");
}

TEST(Stereotypes, AQueueServesItsPackageAndThoseBelow) {
  const std::string bus =
      Packaged("Class", "Bus", Note("«queue»") + Setting("size", "2") + Setting("policy", "FIFO"));
  const std::string fast = Packaged("Package", "Fast",
                                    Instance("irq", "Bus", Slot("policy", "set")) + Class("Timer") +
                                        Packaged("Package", "Below", Class("Port")));
  const std::string slow =
      Packaged("Package", "Slow", Instance("mail", "Bus", Slot("size", "5")) + Class("Log"));
  const std::string own = Packaged("Package", "Own", Note("«queue» size = 9") + Class("Lamp"));
  EXPECT_THAT(Read(bus + fast + slow + own + Class("Stray")),
              Has("queue irq 2 set\nqueue mail 5\nqueue Own 9\n", "object Timer Timer irq\n",
                  "object Port Port irq\n", "object Log Log mail\n", "object Lamp Lamp Own\n",
                  "no package round 'Stray' has a queue, so it is served by 'irq'"));
}

TEST(Stereotypes, InstancesAreObjects) {
  const std::string far =
      Packaged("Package", "Far", Note("«queue» size=1") + Instance("outlet", "Valve"));
  EXPECT_THAT(
      Read(Packaged("Class", "Bus", Note("&lt;&lt;EventQueue>>")) + Class("Valve") +
           Packaged("Class", "BigValve", "<generalization general='Valve'/>") +
           Instance("inlet", "Valve") + far + Instance("main", "BigValve") +
           Instance("spare", "Valve", Note("«created» count=2")) + Class("Job", Note("«created»"))),
      Has("the queue 'Bus' has no size, so it holds 8 events",
          "object inlet Valve Bus\nobject outlet Valve Far\nobject main Valve Bus\n"
          "object spare1 Valve Bus created\nobject spare2 Valve Bus created\n"
          "object Job Job Bus created\n"));
}

TEST(Stereotypes, AMachineWithNoClassMayHaveInstances) {
  EXPECT_THAT(Read(Machine("") + Instance("one", "M") + Instance("two", "M")),
              Has("object one M queue\nobject two M queue\n"));
  EXPECT_THAT(
      Read(Class("Pump", Tag("ownedBehavior", "StateMachine", "Other", Area("B", State("B")))) +
           Instance("one", "Pump")),
      Has("error: the class 'Pump' has several state machines"));
}

TEST(Stereotypes, SlotsGiveFirstValues) {
  const std::string pump =
      Class("Pump", Setting("level", "1")) + Instance("one", "Pump", Slot("level", "4"));
  EXPECT_THAT(Read(pump), Has("var level -32768 32767 4 of Pump\n"));
  EXPECT_THAT(Read(pump + Instance("two", "Pump", Slot("level", "5"))),
              Has("error: the objects of a class must all start with the same 'level'"));
}

TEST(Stereotypes, ASubclassGivesFirstValuesToo) {
  const std::string big = Class("Pump", Setting("level", "1")) +
                          Packaged("Class", "Big",
                                   "<generalization general='Pump'/>"
                                   "<ownedAttribute xmi:id='again' name='level' default='5'/>");
  EXPECT_THAT(Read(big + Instance("one", "Big")), Has("var level -32768 32767 5 of Pump\n"));
  EXPECT_THAT(Read(big + Instance("one", "Big", Slot("again", "7"))), Has(" 7 of Pump\n"));
  EXPECT_THAT(Read(big + Instance("one", "Big") + Instance("two", "Pump")),
              Has("must all start with the same 'level'"));
}

TEST(Stereotypes, AnInstanceMayBeInAnotherFileThanItsClass) {
  Write("valve.uml", Model(Class("Valve")));
  const std::string inlet =
      Packaged("InstanceSpecification", "inlet", "<classifier href='valve.uml#Valve'/>");
  Write("parts.uml", Model(inlet));
  for (const std::string files : {"'valve.uml', 'parts.uml'", "'parts.uml', 'valve.uml'"}) {
    EXPECT_THAT(Described(Write("s.toml", "charts = [" + files + "]")),
                ::testing::StartsWith("queue queue 8\nobject inlet Valve queue\nchart Valve\n"));
  }
  EXPECT_THAT(Read(Class("Pump") + inlet), Has("is left out, since its class is in valve.uml"));
}

TEST(Stereotypes, NoTagIsLostSilently) {
  const auto queue = [](const std::string& tags) {
    return Read(Class("C") + Packaged("Class", "Bus", Note("«queue» " + tags)));
  };
  EXPECT_THAT(queue("size =4,\tpolicy: Policy::set"), ::testing::StartsWith("queue Bus 4 set\n"));
  EXPECT_THAT(queue("size=4 polcy=set"), Has("in the comment, 'polcy=set' is ignored"));
  EXPECT_THAT(queue("size=4 set"), Has("in the comment, 'set' is ignored"));
  EXPECT_THAT(
      Read(Class("C") + Packaged("Class", "Bus"), "<P:Queue base_Class='Bus' polcy='set'/>"),
      Has("'polcy' of «queue» on the class 'Bus' is ignored; did you mean 'policy'?"));
}

TEST(Stereotypes, MarkStatesWithOrWithoutAProfile) {
  const std::string keyword = "<eAnnotations source='UML'><details key='accept'/></eAnnotations>";
  EXPECT_THAT(Read(Machine(State("B", Note("«progress, end»")) + State("C", keyword)),
                   "<Checks:Progress base_State='A'/>"),
              Has("progress A\nvalid_end B\nprogress B\naccept C\n"));
}

TEST(Stereotypes, RefuseBadSettings) {
  EXPECT_THAT(Read(Class("C") + Note("«queue» size=0")), Has("from 1 to 255, and not '0'"));
  EXPECT_THAT(Read(Class("C") + Note("«queue» policy=lifo")), Has("fifo or set, and not 'lifo'"));
  EXPECT_THAT(Read(Class("C", Note("«created» count=251"))), Has("from 1 to 250"));
}

// Lines 2 and on of a system file whose charts are Pump, Valve and, in SCXML, Lamp.
std::string System(const std::string& lines) {
  const std::string pump = Packaged(
      "StateMachine", "Pump",
      Setting("level", "1") +
          Area("Idle", State("Idle") + State("Busy", "<region>" + State("Slow") + "</region>") +
                           Arrow("Idle", "Slow", On("go") + If("isLow()") + Do("fill()")) +
                           Arrow("Busy", "Idle", On("after(3)"))));
  Write("plant.uml",
        Model(Packaged("Package", "P", Note("«queue» size=2") + pump + Class("Valve"))));
  Write("lamp.scxml", "<scxml name='Lamp'><state id='Idle'/></scxml>");
  return Described(Write("s.toml", "charts = ['plant.uml', 'lamp.scxml']\n" + lines));
}

TEST(SystemFile, JoinsChartsAndOverridesThem) {
  EXPECT_THAT(System(R"toml(unit = "10ms"
      initial = ["Slow"]
      inputs = ["go"]
      outputs = ["filled"]
      valid_end = ["Lamp.Idle"]
      progress = ["Pump.Busy.Slow"]
      accept = ["InValve"]
      [[queue]]
      name = "bus"
      policy = "set"
      [[queue]]
      name = "P"
      size = 6
      [[object]]
      name = "spare"
      chart = "Valve"
      queue = "bus"
      count = 2
      created = true
      [[variable]]
      name = "level"
      range = [0, 10]
      [[variable]]
      name = "open"
      initial = true
      [[variable]]
      name = "turns"
      chart = "Valve"
      range = [3, 5]
      [bind]
      "isLow()" = "level < 10 && open"
      "fill()" = "level++; send filled")toml"),
              ::testing::AllOf(
                  ::testing::StartsWith("queue P 6\nqueue bus 8 set\n"
                                        "object spare1 Valve bus created\n"
                                        "object spare2 Valve bus created\n"
                                        "object Pump Pump P\nobject Lamp Lamp bus\n"
                                        "var level 0 10 1 of Pump\nvar open 0 1 1\n"
                                        "var turns 3 5 3 of Valve\n"),
                  Has("go [((level < 10) && open)] / level = (level + 1); output filled\n",
                      "initial -> Slow\n", "progress Slow\naccept InValve\nvalid_end Idle\n")));
  const Design design = ReadDesign(::testing::TempDir() + "s.toml").value();
  EXPECT_EQ(design.charts[0].transitions[2].triggers[0].time, std::chrono::milliseconds(30));
  EXPECT_EQ(design.files.size(), 3);
}

TEST(SystemFile, SelectsCharts) {
  EXPECT_EQ(System("machines = ['Valve']"),
            "queue P 2\nobject Valve Valve P\nchart Valve\n"
            "  initial toInValve\n  state InValve\n  toInValve -> InValve\n");
}

TEST(SystemFile, ChartsOfOneNameAreNumbered) {
  Write("a.uml", Model(Machine("")));
  Write("b.uml", Model(Machine("")));
  EXPECT_THAT(Described(Write("s.toml",
                              "\xEF\xBB\xBF"
                              "charts = [\r\n'a.uml', 'b.uml']\r\n")),
              Has("b.uml:1: warning: another chart is named 'M'", "object M_2 M_2"));
}

TEST(SystemFile, NamesTheLineAtFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"input = []", "unknown key 'input'"},
      {"machines = ['Pmup']", "there is no chart 'Pmup'; did you mean 'Pump'?"},
      {"unit = '0s'", "unit must be longer than 0s"},
      {"progress = ['Pump.Bsuy']", "did you mean 'Pump.Busy'?"},
      {"progress = ['Idle']", "'Idle' could be 'Pump.Idle' or 'Lamp.Idle'"},
      {"initial = ['Busy']", "the region of 'Busy' has an initial state already"},
      {"queue = [{size = 2}]", "a [[queue]] needs a name"},
      {"queue = [{name = 'q', size = 256}]", "from 1 to 255"},
      {"queue = [{name = 'q'}, {name = 'q'}]", "the queue 'q' is here twice"},
      {"object = [{chart = 'Pump', queue = 'bus'}]", "there is no queue 'bus'"},
      {"object = [{name = 'x'}]", "the object 'x' needs a chart"},
      {"object = [{chart = 'Pump'}, {chart = 'Pump'}]", "two objects named 'Pump'"},
      {"object = [{chart = 'Pump', count = 250}, {chart = 'Lamp'}]", "250 objects at most"},
      {"variable = [{name = 'n', range = [2, 1]}]", "the lower first"},
      {"variable = [{name = 'level', range = [2, 3]}]", "'level' starts at 1"},
      {"bind = {'isLwo()' = 'true'}", "isLwo()"},
      {"bind = {'isLow()' = 'levle > 1'}", "levle"},
      {"inputs = ['']", "a name cannot be empty"},
  };
  for (const auto& [line, words] : cases) EXPECT_THAT(System(line), Has("s.toml:2: ", words));
  EXPECT_THAT(Described(Write("s.toml", "charts = ['gone.uml']")),
              Has("s.toml:1: error: gone.uml: cannot be read"));
  EXPECT_THAT(Described(Write("s.toml", "charts = ['s.toml']")), Has("cannot list another"));
  EXPECT_THAT(Described(Write("s.toml", "model = 'm.uml'")), Has("this is the spec of a test"));
  EXPECT_THAT(Described(Write("s.toml", "")), Has("a system file needs a list"));
}

}  // namespace
}  // namespace lockstep::statechart::files
