#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "tester/report/format.h"
#include "tester/report/outcome_of.h"
#include "tester/report/page/page.h"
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

constexpr size_t kMostNumbersListed = 10;
constexpr size_t kMostEdgesListed = 30;

// "seed 3", or "seeds 3, 5, 8 and 20 more".
template <typename Numbers>
std::string Listed(const char* noun, const Numbers& numbers) {
  const size_t shown = std::min(numbers.size(), kMostNumbersListed);
  std::string text =
      absl::StrCat(noun, numbers.size() == 1 ? " " : "s ",
                   absl::StrJoin(numbers.begin(), std::next(numbers.begin(), shown), ", "));
  if (shown < numbers.size()) absl::StrAppend(&text, " and ", numbers.size() - shown, " more");
  return text;
}

const char* Noun(const Results& results) { return results.IsSuite() ? "test" : "seed"; }

// Clauses on what keeps the results from being whole.
std::vector<std::string> Gaps(const Results& results) {
  std::vector<std::string> gaps;
  if (const uint64_t left = results.Planned() - results.runs.size(); left > 0) {
    gaps.push_back("the campaign was interrupted with " + vclock::Plural(left, "run") + " to go");
  }
  if (const std::set<uint64_t>& missing = results.missing_shards; !missing.empty()) {
    gaps.push_back(absl::StrCat(Listed("shard", missing), " of ", results.identity.shards,
                                missing.size() == 1 ? " is" : " are", " missing"));
  }
  return gaps;
}

// One sentence, without a capital or a full stop.
std::string Reason(const Results& results) {
  const std::string runs = vclock::Plural(results.runs.size(), results.IsSuite() ? "test" : "run");
  const uint64_t failed = results.Count(Verdict::kFail);
  const uint64_t open = results.Count(Verdict::kInconclusive);
  const char* were = open == 1 ? " was inconclusive" : " were inconclusive";
  std::vector<std::string> clauses = Gaps(results);
  std::string counts;
  if (failed > 0) {
    counts = absl::StrCat(failed, " of ", runs, " failed");
    if (open > 0) absl::StrAppend(&counts, " and ", open, were);
  } else if (results.seed_elsewhere) {
    counts = absl::StrCat("this shard has only ", vclock::Plural(open, "empty run"),
                          ", but that of seed ", *results.seed_elsewhere,
                          " in another shard is not empty");
  } else if (open > 0 && results.verdict() == Verdict::kPass) {
    counts = absl::StrCat(results.Count(Verdict::kPass), " of ", runs, " passed and ", open, were);
  } else if (open > 0) {
    counts = absl::StrCat(open, " of ", runs, were);
  } else if (results.runs.empty()) {
    counts = clauses.empty() ? "this shard has no runs" : "no run finished";
  } else {
    counts =
        absl::StrCat(clauses.empty() && results.runs.size() > 1 ? "all " : "", runs, " passed");
  }
  if (results.verdict() == Verdict::kPass) counts += run::PulseProviso(results.unseen_pulse);
  clauses.insert(clauses.begin(), counts);
  const statistics::Assessment assessment = results.Assess();
  if (assessment.claim) clauses.insert(clauses.begin(), "the claim " + ClaimInWords(assessment));
  if (const auto rejection = assessment.Rejection()) clauses.insert(clauses.begin(), *rejection);
  return absl::StrJoin(clauses, "; ");
}

// The groups of runs that did not pass, and one of those in full.
std::string TroubleText(const Results& results) {
  const char* heading = results.IsSuite() ? "Test " : "Seed ";
  std::string text;
  for (const Group& group : results.Groups()) {
    const uint64_t seed = group.seeds.front();
    absl::StrAppendFormat(&text, "\n%s %s (%s): %s\n  %s%d: %s.\n  %s\n",
                          vclock::Plural(group.seeds.size(), "run"),
                          group.verdict == Verdict::kFail ? "failed" : "inconclusive", group.kind,
                          Listed(Noun(results), group.seeds), heading, seed,
                          results.runs.at(seed).reason, results.Repeat(seed));
  }
  const std::optional<campaign::Detail>& detail = results.detail;
  if (!detail || results.runs.at(detail->seed).verdict == Verdict::kPass) return text;
  return absl::StrCat(text, "\n---- ", heading, detail->seed, " in full ----\n", detail->text,
                      "----\n");
}

// A line for each reason.
std::string UnrepeatableText(const Results& results) {
  std::string text;
  for (const auto& [why, seeds] : results.Unrepeatable()) {
    const std::string runs = seeds.size() == 1 ? "The run of " : "The runs of ";
    text += MayNotRepeat(runs + Listed(Noun(results), seeds), why);
  }
  return text;
}

size_t CountEdges(const Results& results) {
  size_t edges = 0;
  for (const std::vector<std::string>& names : results.edge_names) edges += names.size();
  return edges;
}

std::string CoverageText(const Results& results) {
  if (results.edge_names.empty()) return "\n";  // There was no model.
  const size_t edges = CountEdges(results);
  const std::vector<std::string> missed = results.EdgesMissed();
  const std::string text = absl::StrCat("\nCoverage: ", edges - missed.size(), " of ",
                                        vclock::Plural(edges, results.words.edge), ".");
  if (missed.empty()) return text + "\n";
  return text + Section(" Never taken",
                        Abridged(missed, kMostEdgesListed, ", which --json and --report list"));
}

template <typename Part>
auto SumOver(const Results& results, Part part) {
  std::decay_t<std::invoke_result_t<Part, const Run&>> sum{};
  for (const auto& [seed, run] : results.runs) sum += std::invoke(part, run);
  return sum;
}

std::string CampaignTotals(const Results& results) {
  // The sum may be beyond 64 bits of nanoseconds.
  const auto time = SumOver(results, [](const Run& run) { return absl::FromChrono(run.time); });
  const Identity& identity = results.identity;
  std::string seeds = absl::StrCat(Noun(results), "s ", identity.first_seed, " to ",
                                   identity.first_seed + (identity.runs - 1));
  if (results.shards.size() < identity.shards) {
    seeds = absl::StrCat(Listed("shard", results.shards), " of ", identity.shards, " of ", seeds);
  }
  return absl::StrFormat("%s and %s over %s, in %.2fs of real time, with %s.\n",
                         vclock::Plural(SumOver(results, &Run::inputs), "input"),
                         vclock::Plural(SumOver(results, &Run::outputs), "output"),
                         absl::FormatDuration(absl::Trunc(time, absl::Milliseconds(1))),
                         Seconds(results.real_time), seeds);
}

void AppendAsObject(uint64_t seed, const Run& run, std::string& text) {
  absl::StrAppend(&text, R"({"seed":)", seed, R"(,"verdict":")", Name(run.verdict),
                  R"(","inputs":)", run.inputs, R"(,"outputs":)", run.outputs,
                  R"(,"virtual_seconds":)", vclock::FormatSeconds(run.time), R"(,"real_seconds":)",
                  vclock::FormatSeconds(run.real_time));
  if (run.verdict != Verdict::kPass) {
    absl::StrAppend(&text, R"(,"kind":)", Dump(run.kind), R"(,"reason":)", Dump(run.reason));
  }
  if (!run.unrepeatable.empty())
    absl::StrAppend(&text, R"(,"unrepeatable":)", Dump(run.unrepeatable));
  text += '}';
}

// What --json and the page have in common.
Json Overview(const Results& results) {
  Json json = {
      {"verdict", Name(results.verdict())},
      {"reason", Reason(results)},
      {"inputs", SumOver(results, &Run::inputs)},
      {"outputs", SumOver(results, &Run::outputs)},
      {"virtual_seconds", SumOver(results, [](const Run& run) { return Seconds(run.time); })},
      {"real_seconds", Seconds(results.real_time)},
      {"passed", results.Count(Verdict::kPass)},
      {"failed", results.Count(Verdict::kFail)},
      {"inconclusive", results.Count(Verdict::kInconclusive)},
      {"unfinished", results.Planned() - results.runs.size()},
      {"missing_shards", results.missing_shards}};
  if (results.questions.any()) json["statistics"] = StatisticsJson(results.Assess());
  return json;
}

std::string TextOf(const Results& results) {
  const std::string figures = StatisticsText(results.Assess());
  return absl::StrCat(Headline(results.verdict(), Reason(results)), ".\n", TroubleText(results),
                      figures.empty() ? "" : "\n", figures, CoverageText(results),
                      UnrepeatableText(results), CampaignTotals(results));
}

// A case for each run, and one that errs if runs or shards are missing. A claim and the check of
// output frequencies have one each.
junit::TestSuite SuiteOf(const Results& results) {
  junit::TestSuite suite = {.name = results.identity.name, .time = results.real_time};
  const bool skips = results.SkipsEmptyRuns();
  suite.cases.reserve(results.runs.size());
  for (const auto& [seed, run] : results.runs) {
    std::string text;
    if (results.detail && results.detail->seed == seed) {
      text = results.detail->text;
    } else if (run.verdict != Verdict::kPass) {
      text = absl::StrCat(run.reason, "\nTo repeat this run: ", results.Repeat(seed), "\n",
                          MayNotRepeat("This run", run.unrepeatable));
    }
    suite.cases.push_back({absl::StrCat(Noun(results), " ", seed), run.verdict, run.kind,
                           run.reason, std::move(text), run.real_time, skips && run.IsEmpty()});
  }
  if (const std::string gaps = absl::StrJoin(Gaps(results), "; "); !gaps.empty()) {
    suite.cases.push_back({"whole campaign", Verdict::kInconclusive, "incomplete", gaps, gaps});
  }
  const statistics::Assessment assessment = results.Assess();
  if (assessment.claim) {
    const std::string words = ClaimInWords(assessment);
    suite.cases.push_back({"claim", assessment.claim->verdict(), "claim", words, words});
  }
  if (results.questions.frequencies) {
    const std::optional<std::string> rejection = assessment.Rejection();
    suite.cases.push_back({"output frequencies", rejection ? Verdict::kFail : Verdict::kPass,
                           "frequencies", rejection.value_or(""), StatisticsText(assessment)});
  }
  return suite;
}

std::string JsonOf(const Results& results) {
  const std::vector<Group> groups = results.Groups();
  uint64_t seed = results.runs.empty() ? results.identity.first_seed : results.runs.begin()->first;
  if (!groups.empty()) seed = groups.front().seeds.front();
  const bool in_full = results.detail && results.detail->seed == seed;
  Json json =
      in_full && !results.detail->json.empty() ? Json::parse(results.detail->json) : Json::object();
  json.update(Overview(results));
  json["seed"] = seed;
  json["repeat"] = results.Repeat(seed);
  json["unrepeatable"] =
      results.runs.empty() ? Json() : UnlessEmpty(results.runs.at(seed).unrepeatable);
  if (results.verdict() != Verdict::kPass) {
    for (const char* key : {"allowed", "states", "notes", "stderr"})
      json.emplace(key, Json::array());
  }
  json["groups"] = Map(groups, [&](const Group& group) -> Json {
    return {{"verdict", Name(group.verdict)},
            {"kind", group.kind},
            {"seeds", group.seeds},
            {"repeat", results.Repeat(group.seeds.front())}};
  });
  const std::vector<std::string> missed = results.EdgesMissed();
  const size_t edges = CountEdges(results);
  json["coverage"] = {
      {"edges", edges - missed.size()}, {"edges_total", edges}, {"never_taken", missed}};
  return campaign::WithRuns(Dump(json), results, AppendAsObject) + "\n";
}

// Seeds are text, or offsets from the first, since JavaScript's numbers end at 2^53.
std::string PageDataOf(const Results& results) {
  constexpr size_t kMostReasons = 1000;  // For each group.
  const Identity& identity = results.identity;
  std::string marks(identity.runs, '-');
  for (const auto& [seed, run] : results.runs) {
    marks[seed - identity.first_seed] = Name(run.verdict).front();
  }
  Json json = Overview(results);
  json.update({{"first_seed", absl::StrCat(identity.first_seed)},
               {"marks", marks},
               {"unrepeatable", UnrepeatableText(results)},
               {"before_seed", vclock::ShellLine(results.before_seed)},
               {"after_seed", vclock::ShellLine(results.after_seed)}});
  const auto run = [&](uint64_t seed) -> Json {
    return {seed - identity.first_seed, results.runs.at(seed).reason};
  };
  json["groups"] = Map(results.Groups(), [&](const Group& group) -> Json {
    const std::span listed(group.seeds.data(), std::min(group.seeds.size(), kMostReasons));
    return {{"verdict", Name(group.verdict)},
            {"kind", group.kind},
            {"count", group.seeds.size()},
            {"runs", Map(listed, run)}};
  });
  return Dump(json);
}

}  // namespace

Outcome OutcomeOf(const campaign::Results& results) {
  const auto html = [&results] {
    return page::AsHtml({.title = results.identity.name,
                         .drawing = results.drawing,
                         .run = results.detail ? results.detail->page : "",
                         .campaign = PageDataOf(results),
                         .coverage = results.coverage});
  };
  return {.exit_code = ExitCodeOf(results.verdict()),
          .text = [&results] { return TextOf(results); },
          .json = [&results] { return JsonOf(results); },
          .junit = [&results] { return SuiteOf(results); },
          .page = html,
          .results = [&results] { return campaign::Encode(results); }};
}

}  // namespace lockstep::report
