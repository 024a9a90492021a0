#include "tester/run/campaign/results_file.h"

#include <filesystem>
#include <limits>

#include "absl/strings/str_cat.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"
#include "vclock/base/json.h"
#include "vclock/base/terminal.h"

namespace lockstep::campaign {
namespace {

using vclock::Dump;
using vclock::Json;

constexpr const char* kFormat = "lockstep-results";
constexpr int kVersion = 1;
constexpr int kDeepest = 16;
constexpr size_t kMostBytes = size_t{1} << 30;

// Thrown and caught within this file, like the library's own errors.
struct Damage {
  std::string what;
};

void Require(bool holds, const char* otherwise) {
  if (!holds) throw Damage{otherwise};
}

Json Parse(absl::string_view text) {
  return Json::parse(text.begin(), text.end(), [](int depth, Json::parse_event_t, Json&) {
    Require(depth <= kDeepest, "it is nested too deeply");
    return true;
  });
}

uint64_t Whole(const Json& json) {
  Require(json.is_number_unsigned(), "a count is not a whole number");
  return json.get<uint64_t>();
}

vclock::Duration Nanoseconds(const Json& json) { return vclock::Duration(Whole(json)); }

Verdict ReadVerdict(const std::string& name) {
  if (const std::optional<Verdict> verdict = online::VerdictNamed(name)) return *verdict;
  throw Damage{"a verdict is unknown"};
}

// Text that is itself a JSON object, or empty.
std::string Embedded(const Json& json) {
  const std::string text = json;
  Require(text.empty() || Parse(text).is_object(), "a part is not an object");
  return text;
}

double Chance(const Json& json) {
  Require(json.is_number() && json > 0 && json < 1, "a chance is out of range");
  return json;
}

Json QuestionsJson(const statistics::Questions& questions) {
  return {{"reliability", questions.reliability},
          {"frequencies", questions.frequencies},
          {"fails_under", questions.fails_under ? Json(*questions.fails_under) : Json()},
          {"confidence", questions.confidence},
          {"false_alarm", questions.false_alarm}};
}

statistics::Questions ReadQuestions(const Json& json) {
  const Json& claim = json.at("fails_under");
  return {json.at("reliability"), json.at("frequencies"),
          claim.is_null() ? std::nullopt : std::optional(Chance(claim)),
          Chance(json.at("confidence")), Chance(json.at("false_alarm"))};
}

Json CountsJson(const statistics::OutputCounts& counts) {
  Json json = {{"skipped", counts.skipped}, {"tallies", Json::array()}};
  for (const auto& [key, frequency] : counts.frequencies) {
    json["tallies"].push_back(
        {key.first, key.second, frequency.trials, frequency.observed, frequency.expected});
    if (frequency.leeway > 0) json["tallies"].back().push_back(frequency.leeway);
  }
  return json;
}

statistics::OutputCounts ReadCounts(const Json& json) {
  using statistics::Frequency;
  statistics::OutputCounts counts = {.skipped = Whole(json.at("skipped"))};
  for (const Json& row : json.at("tallies")) {
    const Frequency frequency = {Whole(row.at(2)), Whole(row.at(3)), Whole(row.at(4)),
                                 row.size() > 5 ? Whole(row[5]) : 0};
    Require(frequency.trials > 0 && frequency.trials < UINT64_MAX / Frequency::kCertain &&
                frequency.observed <= frequency.trials &&
                frequency.expected <= frequency.trials * Frequency::kCertain &&
                frequency.leeway <= (frequency.trials * Frequency::kCertain) - frequency.expected,
            "a count of outputs is out of range");
    counts.frequencies[{row.at(0).get<std::string>(), row.at(1).get<std::string>()}] = frequency;
  }
  return counts;
}

std::string Quoted(const std::string& text) { return text.empty() ? R"("")" : Dump(text); }

// A list, since objects would make a large campaign's file several times the size.
void AppendAsList(uint64_t seed, const Run& run, std::string& text) {
  absl::StrAppend(&text, "[", seed, R"(,")", Name(run.verdict), R"(",)", Quoted(run.kind), ",",
                  Quoted(run.reason), ",", run.inputs, ",", run.outputs, ",", run.time.count(), ",",
                  run.real_time.count(), run.idle ? ",true]" : ",false]");
}

// Without the runs.
Json Findings(const Results& results) {
  Json json = {{"coverage", Json::array()}};
  if (results.unseen_pulse.count() > 0) json["unseen_pulse"] = results.unseen_pulse.count();
  for (const auto& [why, seeds] : results.Unrepeatable()) {
    json["unrepeatable"].push_back({{"why", why}, {"seeds", seeds}});
  }
  for (const std::vector<bool>& edges : results.coverage.edges) {
    std::string marks;
    for (const bool taken : edges) marks += taken ? '1' : '0';
    json["coverage"].push_back(marks);
  }
  if (results.output_counts.skipped > 0 || !results.output_counts.frequencies.empty()) {
    json["output_counts"] = CountsJson(results.output_counts);
  }
  if (const std::optional<Detail>& detail = results.detail) {
    json["detail"] = {{"seed", detail->seed},
                      {"text", detail->text},
                      {"json", detail->json},
                      {"page", detail->page}};
  }
  return json;
}

Results ReadFindings(const Json& json) {
  Results results;
  for (const Json& row : json.at("runs")) {
    Run run = {ReadVerdict(row.at(1)), row.at(2),        row.at(3),
               Whole(row.at(4)),       Whole(row.at(5)), Nanoseconds(row.at(6)),
               Nanoseconds(row.at(7))};
    run.idle = row.size() > 8 ? row[8].get<bool>()
                              : run.verdict == Verdict::kPass && run.inputs + run.outputs == 0;
    Require(results.runs.emplace(Whole(row.at(0)), run).second, "a seed comes twice");
  }
  for (const Json& group : json.value("unrepeatable", Json::array())) {
    for (const Json& seed : group.at("seeds")) {
      const auto run = results.runs.find(Whole(seed));
      Require(run != results.runs.end(), "a run that may not repeat is not among the runs");
      group.at("why").get_to(run->second.unrepeatable);
    }
  }
  for (const Json& marks : json.at("coverage")) {
    std::vector<bool>& edges = results.coverage.edges.emplace_back();
    for (const char mark : marks.get<std::string>()) edges.push_back(mark == '1');
  }
  if (json.contains("unseen_pulse")) results.unseen_pulse = Nanoseconds(json["unseen_pulse"]);
  if (json.contains("output_counts")) results.output_counts = ReadCounts(json["output_counts"]);
  if (json.contains("detail")) {
    const Json& detail = json["detail"];
    results.detail = {Whole(detail.at("seed")), detail.at("text"), Embedded(detail.at("json")),
                      Embedded(detail.at("page"))};
  }
  return results;
}

void CheckConsistency(const Results& results) {
  const Identity& identity = results.identity;
  Require(identity.runs >= 1 && identity.runs <= kMostRuns && identity.shards >= 1 &&
              identity.shards <= kMostRuns &&
              identity.runs - 1 <= std::numeric_limits<uint64_t>::max() - identity.first_seed,
          "the number of runs or shards is out of range");
  Require(!results.shards.empty() && *results.shards.begin() >= 1 &&
              *results.shards.rbegin() <= identity.shards,
          "the shard's number is out of range");
  for (const auto& [seed, run] : results.runs) {
    const uint64_t position = seed - identity.first_seed;
    Require(position < identity.runs && results.shards.contains(position % identity.shards + 1),
            "a seed is not of this shard");
  }
  Require(!results.detail || results.runs.contains(results.detail->seed),
          "the run in full is not among the runs");
  const auto size = [](const auto& edges) { return edges.size(); };
  Require(results.coverage.edges.empty() ||
              std::ranges::equal(results.coverage.edges, results.edge_names, {}, size, size),
          "the coverage does not fit the model");
}

Results ReadResults(const Json& json) {
  Results results = ReadFindings(json);
  const Json& campaign = json.at("campaign");
  results.identity = {campaign.at("name"),        campaign.at("digest"),
                      campaign.at("flags"),       Whole(campaign.at("first_seed")),
                      Whole(campaign.at("runs")), Whole(campaign.at("shards"))};
  if (campaign.contains("program")) campaign["program"].get_to(results.identity.program);
  for (const Json& shard : json.at("shards")) results.shards.insert(Whole(shard));
  json.at("before_seed").get_to(results.before_seed);
  json.at("after_seed").get_to(results.after_seed);
  json.at("edges").get_to(results.edge_names);
  if (json.value("of_charts", false)) results.words = run::kStatechartWords;
  results.drawing = Embedded(json.at("drawing"));
  results.real_time = Nanoseconds(json.at("real_nanoseconds"));
  if (json.contains("questions")) results.questions = ReadQuestions(json["questions"]);
  CheckConsistency(results);
  return results;
}

template <typename Read>
absl::StatusOr<Results> Guarded(Read read) {
  const std::string damaged = "it is not a whole results file: ";
  try {
    return read();
  } catch (const Json::parse_error& error) {
    return Invalid(damaged, "its JSON breaks at byte ", error.byte);
  } catch (const Json::exception& error) {
    return Invalid(damaged + error.what());
  } catch (const Damage& damage) {
    return Invalid(damaged + damage.what);
  }
}

}  // namespace

std::string WithRuns(std::string object, const Results& results,
                     void (*append)(uint64_t, const Run&, std::string&)) {
  object.back() = ',';
  object += R"("runs":[)";
  for (const auto& [seed, run] : results.runs) {
    if (object.back() != '[') object += ',';
    append(seed, run, object);
  }
  object += "]}";
  return object;
}

std::string Encode(const Results& results) {
  const Identity& identity = results.identity;
  Json json = {{"format", kFormat},
               {"version", kVersion},
               {"campaign",
                {{"name", identity.name},
                 {"digest", identity.digest},
                 {"flags", identity.flags},
                 {"first_seed", identity.first_seed},
                 {"runs", identity.runs},
                 {"shards", identity.shards},
                 {"program", identity.program}}},
               {"shards", results.shards},
               {"real_nanoseconds", results.real_time.count()},
               {"before_seed", results.before_seed},
               {"after_seed", results.after_seed},
               {"edges", results.edge_names},
               {"drawing", results.drawing}};
  if (results.questions.any()) json["questions"] = QuestionsJson(results.questions);
  if (results.words == run::kStatechartWords) json["of_charts"] = true;
  json.update(Findings(results));
  return WithRuns(Dump(json), results, AppendAsList) + "\n";
}

absl::StatusOr<Results> Decode(absl::string_view text) {
  return Guarded([&]() -> absl::StatusOr<Results> {
    const Json json = Parse(text);
    if (!json.contains("format") || json["format"] != kFormat) {
      return Invalid("it is not a file that --results has written");
    }
    if (const uint64_t version = Whole(json.at("version")); version != kVersion) {
      return Invalid("its format is version ", version, ", and this lockstep reads version ",
                     kVersion);
    }
    return ReadResults(json);
  });
}

absl::StatusOr<Results> MergeFiles(const std::vector<std::string>& paths) {
  std::vector<ShardFile> shards;
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(const std::string text,
                     vclock::ReadFile(path, kMostBytes, "cannot read " + path));
    if (text.empty()) {
      vclock::Warn("warning: " + path + " is empty, so its shard has not finished");
      continue;
    }
    ASSIGN_OR_RETURN(Results results, Prefixed(path, Decode(text)));
    shards.push_back({path, std::move(results)});
  }
  if (shards.empty()) return Invalid("there are no results to merge");
  return Merge(std::move(shards));
}

bool HoldsResults(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) &&
         Decode(vclock::ReadFile(path, kMostBytes).value_or("")).ok();
}

std::string EncodeFindings(const Results& results) {
  return WithRuns(Dump(Findings(results)), results, AppendAsList);
}

absl::StatusOr<Results> DecodeFindings(absl::string_view text) {
  return Guarded([&] { return ReadFindings(Parse(text)); });
}

}  // namespace lockstep::campaign
