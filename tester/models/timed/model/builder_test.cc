#include "tester/models/timed/model/builder.h"

#include <functional>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lockstep::model {
namespace {

using ::testing::ElementsAre;

class TestBuilder final : public Builder {
 public:
  using Builder::Builder;

  bool ok() const override { return error.empty(); }
  const Term* Load(int variable) { return terms.Make(Term::Kind::kLoad, {}, {Number(variable)}); }
  const Term* Number(int value) { return terms.Constant(value); }

  std::string error;

 private:
  void ReportInvalid(Place /*place*/, absl::string_view message) override {
    if (ok()) error = std::string(message);
  }
  void ReportUnsupported(Place place, absl::string_view feature) override {
    ReportInvalid(place, feature);
  }
};

TEST(Builder, AnEdgeGetsCodeAndAFootprintThroughCalls) {
  Model model;
  TestBuilder builder(model);
  const int from = builder.AddVariable({"from", {0, 9}, 7});
  const int to = builder.AddVariable({"to", {0, 9}});
  const int go = builder.AddChannel({"go"});
  Function copy;
  builder.DefineFunction(
      copy, builder.terms.Make(Term::Kind::kStore, {}, {builder.Number(to), builder.Load(from)}),
      /*has_result=*/false);
  builder.AddProcess({"P"});
  const int only = builder.AddLocation({"only"});
  builder.AddEdge({.direction = Direction::kSend},
                  {.guard = builder.Number(1),
                   .channel = builder.Number(go),
                   .update = builder.terms.Add({.kind = Term::Kind::kCall, .function = &copy})});
  builder.FinishProcess(only);
  ASSERT_EQ(builder.error, "");

  const Edge& edge = model.processes[0].edges[0];
  EXPECT_THAT(model.processes[0].locations[only].edges, ElementsAre(0));
  EXPECT_TRUE(edge.guard.empty());
  EXPECT_THAT(edge.channels, ElementsAre(go));
  EXPECT_THAT(edge.footprint.reads, ElementsAre(from));
  EXPECT_THAT(edge.footprint.writes, ElementsAre(to));
  std::vector<int32_t> state = {7, 0};
  ASSERT_TRUE(Machine(model).Run(edge.update, state.data()));
  EXPECT_THAT(state, ElementsAre(7, 7));
}

TEST(Builder, OnlyAVariableOfItsOwnProcessIsKnownToKeepItsValue) {
  Model model;
  TestBuilder builder(model);
  const int shared = builder.AddVariable({"shared", {0, 9}, 3, /*process=*/0});
  const int process = builder.AddProcess({"P"});
  const int own = builder.AddVariable({"own", {0, 9}, 3, process});
  const Term* x = builder.Number(builder.AddClock({"x", process}));
  for (const int bound : {shared, own}) {
    builder.AddLocation({}, builder.terms.Constrain({}, x, builder.Number(0), builder.Load(bound),
                                                    /*strict=*/false));
  }
  builder.FinishProcess(0);
  const std::vector<Location>& locations = model.processes[0].locations;
  EXPECT_EQ(locations[0].footprint.tests[0].bound, (Range{0, 9}));
  EXPECT_EQ(locations[1].footprint.tests[0].bound, (Range{3, 3}));
}

TEST(Builder, TheFirstLimitThatIsExceededCountsAndLaterCallsAreHarmless) {
  Model model;
  TestBuilder builder(model);
  for (int i = 0; i < kMaxClocks; ++i) builder.AddClock({});
  ASSERT_TRUE(builder.ok());
  builder.AddClock({});
  builder.AddProcess({"P"});
  builder.AddEdge({.source = builder.AddLocation({})}, {});
  builder.FinishProcess(0);
  EXPECT_TRUE(builder.Compile(builder.Number(1)).empty());
  EXPECT_EQ(builder.error, "too large: more than 1000 clocks");
}

TEST(Builder, ATermThatIsTooDeepForTheStackIsRefusedWhereverItIsGiven) {
  const std::vector<std::function<void(Builder&, const Term*)>> uses = {
      [](Builder& builder, const Term* term) { builder.Compile(term); },
      [](Builder& builder, const Term* term) { builder.Analyze({nullptr, term}, {}); },
      [](Builder& builder, const Term* term) { builder.AsGuard(term, {}); },
      [](Builder& builder, const Term* term) { builder.Evaluate(term, {}, true); },
      [](Builder& builder, const Term* term) {
        Query query;
        builder.SetGoal(query, term);
      },
      [](Builder& builder, const Term* term) {
        Function function;
        builder.DefineFunction(function, term, /*has_result=*/false);
      }};
  const auto error_of = [](const auto& use, int height) {
    Model model;
    TestBuilder builder(model);
    const Term* term = builder.Load(builder.AddVariable({"n", {0, 1}}));
    while (term->height < height) term = builder.terms.Not(term);
    use(builder, term);
    return builder.error;
  };
  for (const auto& use : uses) {
    EXPECT_EQ(error_of(use, kMaxTermHeight - 1), "");
    EXPECT_EQ(error_of(use, 200'000),
              "too large: more than 4000 levels of expressions, statements and calls");
  }
}

}  // namespace
}  // namespace lockstep::model
