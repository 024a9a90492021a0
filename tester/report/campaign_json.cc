#include "absl/strings/str_cat.h"
#include "tester/report/campaign.h"
#include "tester/report/format.h"
#include "tester/report/statistics.h"
#include "tester/run/campaign/results_file.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/wording.h"

namespace lockstep::report {
namespace {

using campaign::Group;
using campaign::Identity;
using campaign::Results;
using campaign::Run;
using online::Verdict;

void AppendAsObject(uint64_t seed, const Run& run, std::string& text) {
  absl::StrAppend(&text, R"({"seed":)", seed, R"(,"verdict":")", online::Name(run.verdict),
                  R"(","inputs":)", run.inputs, R"(,"outputs":)", run.outputs,
                  R"(,"virtual_seconds":)", vclock::FormatSeconds(run.time), R"(,"real_seconds":)",
                  vclock::FormatSeconds(run.real_time));
  if (run.verdict != Verdict::kPass) {
    absl::StrAppend(&text, R"(,"kind":)", Dump(run.kind), R"(,"reason":)", Dump(run.reason));
  }
  text += '}';
}

// What --json and the page have in common.
Json Overview(const Results& results) {
  uint64_t inputs = 0;
  uint64_t outputs = 0;
  double seconds = 0;
  for (const auto& [seed, run] : results.runs) {
    inputs += run.inputs;
    outputs += run.outputs;
    seconds += Seconds(run.time);
  }
  Json json = {{"verdict", online::Name(results.verdict())},
               {"reason", Reason(results)},
               {"inputs", inputs},
               {"outputs", outputs},
               {"virtual_seconds", seconds},
               {"real_seconds", Seconds(results.real_time)},
               {"passed", results.Count(Verdict::kPass)},
               {"failed", results.Count(Verdict::kFail)},
               {"inconclusive", results.Count(Verdict::kInconclusive)},
               {"unfinished", results.Planned() - results.runs.size()},
               {"missing_shards", results.missing_shards}};
  if (results.questions.any()) json["statistics"] = StatisticsJson(results.Assess());
  return json;
}

}  // namespace

std::string AsJson(const Results& results) {
  const std::vector<Group> groups = results.Groups();
  uint64_t seed = results.runs.empty() ? results.identity.first_seed : results.runs.begin()->first;
  if (!groups.empty()) seed = groups.front().seeds.front();
  const bool in_full = results.detail && results.detail->seed == seed;
  Json json =
      in_full && !results.detail->json.empty() ? Json::parse(results.detail->json) : Json::object();
  json.update(Overview(results));
  json["seed"] = seed;
  json["repeat"] = results.Repeat(seed);
  if (results.verdict() != Verdict::kPass) {
    for (const char* key : {"allowed", "states", "notes", "stderr"})
      json.emplace(key, Json::array());
  }
  json["groups"] = Json::array();
  for (const Group& group : groups) {
    json["groups"].push_back({{"verdict", online::Name(group.verdict)},
                              {"kind", group.kind},
                              {"seeds", group.seeds},
                              {"repeat", results.Repeat(group.seeds.front())}});
  }
  const std::vector<std::string> missed = results.EdgesMissed();
  size_t edges = 0;
  for (const std::vector<std::string>& names : results.edge_names) edges += names.size();
  json["coverage"] = {
      {"edges", edges - missed.size()}, {"edges_total", edges}, {"never_taken", missed}};
  return campaign::WithRuns(Dump(json), results, AppendAsObject) + "\n";
}

// Seeds are text, or offsets from the first, since JavaScript's numbers end at 2^53.
std::string AsPageData(const Results& results) {
  constexpr size_t kMostReasons = 1000;  // For each group.
  const Identity& identity = results.identity;
  std::string marks(identity.runs, '-');
  for (const auto& [seed, run] : results.runs) {
    marks[seed - identity.first_seed] = online::Name(run.verdict).front();
  }
  Json json = Overview(results);
  json.update({{"first_seed", absl::StrCat(identity.first_seed)},
               {"marks", marks},
               {"before_seed", vclock::ShellLine(results.before_seed)},
               {"after_seed", vclock::ShellLine(results.after_seed)},
               {"groups", Json::array()}});
  for (const Group& group : results.Groups()) {
    Json runs = Json::array();
    for (const uint64_t seed : group.seeds) {
      if (runs.size() == kMostReasons) break;
      runs.push_back({seed - identity.first_seed, results.runs.at(seed).reason});
    }
    json["groups"].push_back({{"verdict", online::Name(group.verdict)},
                              {"kind", group.kind},
                              {"count", group.seeds.size()},
                              {"runs", runs}});
  }
  return Dump(json);
}

}  // namespace lockstep::report
