#include "tester/models/statechart/testing/sketch.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tester/models/statechart/core/compile.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

struct Line {
  size_t indent = 0;
  std::vector<std::string> words;
  std::string text;
  std::string place;

  bool Has(const char* word) const { return std::ranges::count(words, word) > 0; }
  Text Rest() const { return {text.substr(words[0].size() + 1), place}; }

  template <typename Item>
  int Find(const std::vector<Item>& items, size_t word) const {
    const int found = FindNamed(items, words.at(word));
    if (found == kNone) Abort();
    return found;
  }

  [[noreturn]] void Abort() const {
    std::fprintf(stderr, "%s: cannot read '%s'\n", place.c_str(), text.c_str());
    std::abort();
  }
};

// Removes and returns what follows the first `mark`.
std::string CutAt(std::string& text, absl::string_view mark) {
  std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits(mark, 1));
  text = parts.first;
  return std::string(absl::StripAsciiWhitespace(parts.second));
}

void AddArrow(const Line& line, Chart& chart) {
  Transition arrow = {.place = line.place, .source = line.Find(chart.vertices, 0)};
  if (line.words[1] == ":") {
    arrow.kind = Transition::Kind::kInternal;
  } else {
    if (line.words[1] == "=>") arrow.kind = Transition::Kind::kLocal;
    arrow.targets = {line.Find(chart.vertices, 2)};
  }
  std::string text = line.text;
  if (const std::string effect = CutAt(text, " / "); !effect.empty()) {
    arrow.effect.texts = {{effect, line.place}};
  }
  const std::string guard = CutAt(text, " [");
  arrow.guard.text = {guard.substr(0, guard.rfind(']')), line.place};
  const std::vector<std::string> names = absl::StrSplit(CutAt(text, " :"), ", ", absl::SkipEmpty());
  for (const std::string& name : names) {
    arrow.triggers.push_back({name == "all" ? Trigger::Kind::kAny : Trigger::Kind::kEvent, {name}});
  }
  chart.transitions.push_back(std::move(arrow));
}

void AddMissingInitials(Chart& chart) {
  for (int region = 0; region < std::ssize(chart.regions); ++region) {
    const std::vector<int> inside = chart.regions[region].vertices;
    const auto kind_of = [&](int vertex) { return chart.vertices[vertex].kind; };
    const auto first = std::ranges::find(inside, Vertex::Kind::kState, kind_of);
    if (first == inside.end() || std::ranges::count(inside, Vertex::Kind::kInitial, kind_of) > 0) {
      continue;
    }
    const std::string place = chart.vertices[*first].place;
    const int initial = AddVertex(chart, region, {.kind = Vertex::Kind::kInitial, .place = place});
    chart.transitions.push_back({.place = place, .source = initial, .targets = {*first}});
  }
}

class Sketcher {
 public:
  void Add(const Line& line) {
    while (!open_.empty() && open_.back().first >= line.indent) open_.pop_back();
    const std::vector<std::string>& words = line.words;
    if (words.size() > 2 && (words[1] == "->" || words[1] == "=>" || words[1] == ":")) {
      arrows_.emplace_back(line, design_.charts.size() - 1);
    } else if (words[0] == "var") {
      design_.variables.push_back(
          {words.at(1), line.place,
           open_.empty() ? kNone : static_cast<int>(design_.charts.size()) - 1,
           std::stoi(words.at(2)), std::stoi(words.at(3)),
           std::stoi(words.size() > 4 ? words[4] : words[2])});
    } else if (open_.empty()) {
      AddToSystem(line);
    } else {
      AddToChart(line, design_.charts.back(), open_.back().second);
    }
  }

  Design Finish() && {
    for (const auto& [line, chart] : arrows_) AddArrow(line, design_.charts[chart]);
    for (Chart& chart : design_.charts) AddMissingInitials(chart);
    for (const Line& line : objects_) {
      const bool has_queue = line.words.size() > 3 && line.words[3] != "created";
      design_.objects.push_back({line.words[1], line.place, line.Find(design_.charts, 2),
                                 has_queue ? line.Find(design_.queues, 3) : kNone,
                                 !line.Has("created")});
    }
    return std::move(design_);
  }

 private:
  void AddToSystem(const Line& line) {
    const std::vector<std::string>& words = line.words;
    if (words[0] == "chart") {
      design_.charts.push_back({.name = words.at(1), .place = line.place});
      open_.emplace_back(line.indent, kNone);
    } else if (words[0] == "queue") {
      design_.queues.push_back({words.at(1), line.place, std::stoi(words.at(2)),
                                line.Has("set") ? Queue::Policy::kSet : Queue::Policy::kFifo});
    } else if (words[0] == "object") {
      objects_.push_back(line);
    } else if (words[0] == "inputs" || words[0] == "outputs") {
      std::vector<Text>& names =
          (words[0] == "inputs" ? design_.inputs : design_.outputs).emplace();
      for (size_t i = 1; i < words.size(); ++i) names.push_back({words[i], line.place});
    } else if (words[0] == "bind") {
      std::string text = line.Rest().text;
      const std::string meaning = CutAt(text, " => ");
      design_.bindings.push_back({text, {meaning, line.place}});
    } else {
      line.Abort();
    }
  }

  void AddToChart(const Line& line, Chart& chart, int state) {
    using enum Vertex::Kind;
    const std::map<std::string, Vertex::Kind> kinds = {
        {"state", kState},         {"final", kFinal},
        {"initial", kInitial},     {"history", kShallowHistory},
        {"deep", kDeepHistory},    {"choice", kChoice},
        {"junction", kJunction},   {"fork", kFork},
        {"join", kJoin},           {"entrypoint", kEntryPoint},
        {"exitpoint", kExitPoint}, {"terminate", kTerminate}};
    const std::string& word = line.words[0];
    if (word == "--") {
      AddRegion(chart, state);
    } else if (kinds.contains(word)) {
      const std::vector<int>& regions = state == kNone ? chart.top : chart.vertices[state].regions;
      int region = kNone;
      if (!word.ends_with("point"))
        region = regions.empty() ? AddRegion(chart, state) : regions.back();
      open_.emplace_back(line.indent, AddVertex(chart, region,
                                                {.kind = kinds.at(word),
                                                 .name = line.words.at(1),
                                                 .place = line.place,
                                                 .parent = state,
                                                 .valid_end = line.Has("valid_end"),
                                                 .progress = line.Has("progress"),
                                                 .accept = line.Has("accept")}));
    } else if (word == "defer") {
      chart.vertices.at(state).deferred.push_back({.text = line.Rest()});
    } else if (word == "entry" || word == "exit" || word == "do") {
      Vertex& it = chart.vertices.at(state);
      (word == "do"     ? it.activity
       : word == "exit" ? it.exit
                        : it.entry)
          .texts.push_back(line.Rest());
    } else {
      line.Abort();
    }
  }

  Design design_ = {.files = {"sketch"}};
  std::vector<std::pair<size_t, int>> open_;     // Indents, with a vertex, or kNone for the chart.
  std::vector<std::pair<Line, size_t>> arrows_;  // With their charts.
  std::vector<Line> objects_;
};

}  // namespace

absl::StatusOr<Design> Sketch(absl::string_view text) {
  Sketcher sketcher;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    const std::string place = absl::StrCat("sketch:", ++number);
    const size_t indent = line.find_first_not_of(' ');
    if (indent == absl::string_view::npos) continue;
    sketcher.Add({indent, absl::StrSplit(line, ' ', absl::SkipEmpty()),
                  std::string(line.substr(indent)), place});
  }
  Design design = std::move(sketcher).Finish();
  RETURN_IF_ERROR(Compile(design));
  return design;
}

}  // namespace lockstep::statechart
