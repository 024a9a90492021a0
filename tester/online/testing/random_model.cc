#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/online/testing/oracle.h"

namespace lockstep::online::oracle {
namespace {

constexpr int kLocations = 3;

int Below(vclock::Random& random, int count) { return static_cast<int>(random.Below(count)); }

int RandomClock(vclock::Random& random, bool environment) {
  return environment ? 2 : Below(random, 2);
}

Edge RandomEdge(vclock::Random& random, bool environment, Channel channel) {
  constexpr std::array kRelations = {"<", "<=", "==", ">=", ">=", ">"};
  Edge edge = {.from = Below(random, kLocations), .to = Below(random, kLocations)};
  if (random.OneIn(2)) {
    edge.guard = {RandomClock(random, environment), random.Pick(kRelations), Below(random, 4)};
  }
  edge.channel = channel;
  edge.sends = channel == kH ? random.OneIn(2) : (channel == kA || channel == kB) == environment;
  if (!random.OneIn(3)) edge.resets = RandomClock(random, environment);
  if (!environment && random.OneIn(5)) edge.needs_value = Below(random, 3);
  edge.counts = !environment && random.OneIn(3);
  return edge;
}

Process RandomProcess(vclock::Random& random, bool environment, int edges) {
  Process process = {.locations = std::vector<Location>(kLocations)};
  for (int i = 0; i < kLocations; ++i) {
    Location& location = process.locations[i];
    if (random.OneIn(2)) {
      location.invariant = {RandomClock(random, environment),
                            random.OneIn(3) ? "<" : "<=", 1 + Below(random, 3)};
    } else if (i > 0 && random.OneIn(3)) {
      (random.OneIn(2) ? location.urgent : location.committed) = true;
    }
  }
  constexpr std::array kChannels = {kA, kB, kO, kP, kNone, kH};
  for (int i = 0; i < edges; ++i) {
    const Channel channel = kChannels[Below(random, environment ? 5 : 6)];
    process.edges.push_back(RandomEdge(random, environment, channel));
  }
  // Without these loops most runs would be stuck within a few steps.
  for (int i = 0; i < kLocations; ++i) {
    for (const Channel channel : environment ? std::array{kO, kP} : std::array{kA, kB}) {
      if (!random.OneIn(environment ? 8 : 2)) process.edges.push_back({i, i, {}, -1, channel});
    }
  }
  return process;
}

std::string AsText(const Comparison& comparison) {
  if (comparison.relation.empty()) return "true";
  return absl::StrCat("x", comparison.clock, comparison.relation, comparison.constant);
}

std::string AsText(const Edge& edge) {
  std::string text =
      absl::StrCat("L", edge.from, " -> L", edge.to, " { guard ", AsText(edge.guard));
  if (edge.needs_value >= 0) absl::StrAppend(&text, " && v == ", edge.needs_value);
  if (edge.channel != kNone) {
    absl::StrAppend(&text, "; sync ", std::string(1, "aboph"[edge.channel]),
                    edge.sends ? "!" : "?");
  }
  std::vector<std::string> updates;
  if (edge.resets >= 0) updates.push_back(absl::StrCat("x", edge.resets, " = 0"));
  if (edge.counts) updates.emplace_back("v = (v + 1) % 3");
  if (!updates.empty()) absl::StrAppend(&text, "; assign ", absl::StrJoin(updates, ", "));
  return text + "; }";
}

std::string AsText(const Process& process) {
  std::vector<std::string> locations;
  std::vector<std::string> committed;
  std::vector<std::string> urgent;
  for (const Location& location : process.locations) {
    const std::string name = absl::StrCat("L", locations.size());
    locations.push_back(absl::StrCat(name, " { ", AsText(location.invariant), " }"));
    if (location.committed) committed.push_back(name);
    if (location.urgent) urgent.push_back(name);
  }
  std::string text = "state " + absl::StrJoin(locations, ", ") + ";\n";
  if (!committed.empty()) text += "commit " + absl::StrJoin(committed, ", ") + ";\n";
  if (!urgent.empty()) text += "urgent " + absl::StrJoin(urgent, ", ") + ";\n";
  const auto append = [](std::string* out, const Edge& edge) { *out += AsText(edge); };
  return text + "init L0;\ntrans\n" + absl::StrJoin(process.edges, ",\n", append) + ";\n";
}

}  // namespace

Model RandomModel(vclock::Random& random) {
  Model model = {RandomProcess(random, false, 9), RandomProcess(random, false, 5)};
  if (random.OneIn(2)) {
    for (Location& location : model[1].locations) location = {};
  }
  if (random.OneIn(2)) return model;

  // With both sides committed, the whole model could do more than the program's alone.
  model.push_back(RandomProcess(random, true, 8));
  for (const int process : random.OneIn(2) ? std::vector{0, 1} : std::vector{2}) {
    for (Location& location : model[process].locations) {
      if (std::exchange(location.committed, false)) location.urgent = true;
    }
  }
  return model;
}

Model Mutant(Model model, vclock::Random& random) {
  for (Location& location : model[0].locations) location.invariant.constant += Below(random, 2);
  for (Edge& edge : model[0].edges) {
    if (random.OneIn(4)) edge = RandomEdge(random, false, edge.channel);
  }
  return model;
}

Model ProgramOf(const Model& model) { return {model[0], model[1]}; }

std::string AsXta(const Model& model) {
  std::string text = "clock x0, x1, x2; int[0,2] v; chan a, b, o, p, h;\n";
  for (size_t i = 0; i < model.size(); ++i) {
    absl::StrAppend(&text, "process P", i, "() {\n", AsText(model[i]), "}\n");
  }
  return text + (model.size() == 3 ? "system P0, P1, P2;\n" : "system P0, P1;\n");
}

}  // namespace lockstep::online::oracle
