// Campaigns of invented runs, judged by what the writers say of them.

#include "tester/run/campaign/campaign.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <random>

#include "absl/strings/match.h"
#include "gtest/gtest.h"
#include "tester/report/outcome_of.h"
#include "tester/run/campaign/collisions.h"
#include "tester/run/campaign/isolation.h"
#include "tester/run/campaign/results_file.h"
#include "vclock/base/json.h"

namespace lockstep::campaign {
namespace {

using report::OutcomeOf;

std::string AsText(const Results& results) { return OutcomeOf(results).text(); }
std::string AsJson(const Results& results) { return OutcomeOf(results).json(); }
std::string Reason(const Results& results) {
  return vclock::Json::parse(AsJson(results))["reason"];
}

// Seeds that 7 divides fail, and the others that 3 divides are inconclusive.
run::Report Invented(uint64_t seed) {
  run::Report report = {.seed = seed};
  if (seed % 3 == 0) report.result.verdict = Verdict::kInconclusive;
  if (seed % 7 == 0) report.result.verdict = Verdict::kFail;
  report.result.inputs = seed;
  if (seed % 5 == 2) report.unrepeatable = seed % 2 == 0 ? "it was busy" : "it was signalled";
  report.result.coverage.edges = {{true, seed == 11, false}};
  return report;
}

Results Blank(uint64_t runs, uint64_t shard = 1, uint64_t shards = 1) {
  return {.identity = {.runs = runs, .shards = shards},
          .shards = {shard},
          .edge_names = {{"always", "rarely", "never"}}};
}

Workload WorkloadFor(const Results& blank, size_t jobs) {
  return {.seeds = blank.identity.SeedsOf(*blank.shards.begin()),
          .jobs = jobs,
          .run = Invented,
          .shrink = [](run::Report& report) { report.notes = {"shrunk"}; },
          .describe =
              [](const run::Report& report) {
                return Detail{report.seed, report.notes.empty() ? "" : report.notes[0]};
              }};
}

Results ResultsOf(Results results, const Workload& workload) {
  EXPECT_TRUE(RunAll(workload, results).ok());
  results.real_time = {};
  return results;
}

Results ResultsOf(const Results& blank, size_t jobs) {
  return ResultsOf(blank, WorkloadFor(blank, jobs));
}

TEST(Campaign, ShowsTheFirstOfTheWorstRunsShrunk) {
  const Results results = ResultsOf(Blank(20), 4);
  EXPECT_EQ(Reason(results), "2 of 20 runs failed and 6 were inconclusive");
  EXPECT_EQ(results.detail.value().seed, 7U);
  EXPECT_EQ(results.detail.value().text, "shrunk");
  EXPECT_EQ(results.EdgesMissed(), std::vector<std::string>{"never"});
  EXPECT_EQ(ResultsOf(Blank(6), 2).verdict(), Verdict::kInconclusive);
  EXPECT_EQ(ResultsOf(Blank(2), 2).verdict(), Verdict::kPass);
}

TEST(Suite, DoesNotPassWithAnEmptyTest) {
  Results results = Blank(2);
  results.before_seed = {"--only"};
  results.runs = {{1, {}}, {2, {.verdict = Verdict::kInconclusive, .idle = true}}};
  EXPECT_EQ(results.verdict(), Verdict::kInconclusive);
  EXPECT_NE(report::junit::AsXml(OutcomeOf(results).junit()).find("<error"), std::string::npos);
}

TEST(Campaign, AnyJobsAndShardsInAnyOrderGiveTheSame) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 8; ++trial) {
    const uint64_t runs = 1 + random() % 25;
    const uint64_t shards = 1 + random() % 5;
    std::vector<ShardFile> files;
    for (uint64_t shard = 1; shard <= shards; ++shard) {
      const Results part = ResultsOf(Blank(runs, shard, shards), 1 + random() % 3);
      files.insert(files.begin() + random() % shard, {"", Decode(Encode(part)).value()});
    }
    const Results merged = Merge(files).value();
    const Results whole = ResultsOf(Blank(runs), 1);
    EXPECT_EQ(AsText(merged), AsText(whole));
    EXPECT_EQ(AsJson(merged), AsJson(whole));
  }
}

TEST(Campaign, SaysOnceForEachReasonWhichRunsMayNotRepeat) {
  const Results results = Decode(Encode(ResultsOf(Blank(13), 4))).value();
  EXPECT_TRUE(absl::StrContains(AsText(results),
                                "\nThe runs of seeds 2, 12 may not repeat: it was busy.\n"
                                "The run of seed 7 may not repeat: it was signalled.\n"));
  const vclock::Json json = vclock::Json::parse(AsJson(results));
  EXPECT_EQ(json["seed"], 7);
  EXPECT_EQ(json["unrepeatable"], "it was signalled");
  EXPECT_FALSE(json["runs"][0].contains("unrepeatable"));
  EXPECT_EQ(json["runs"][1]["unrepeatable"], "it was busy");
}

TEST(Campaign, ResultsThatDoNotSayWhichRunsMayNotRepeatOpenWhole) {
  Results results = ResultsOf(Blank(13), 1);
  vclock::Json stored = vclock::Json::parse(Encode(results));
  ASSERT_EQ(stored.erase("unrepeatable"), 1);
  for (auto& [seed, run] : results.runs) run.unrepeatable.clear();
  EXPECT_EQ(AsJson(Decode(stored.dump()).value()), AsJson(results));
}

TEST(Campaign, AnErrorIsThatOfTheFirstSeedWithOne) {
  Results results = Blank(50);
  Workload workload = WorkloadFor(results, 4);
  workload.run = [](uint64_t seed) -> absl::StatusOr<run::Report> {
    if (seed >= 5) return absl::InternalError("broken");
    return Invented(seed);
  };
  EXPECT_EQ(RunAll(workload, results).message(), "with seed 5: broken");
}

TEST(Campaign, EachWorkerKeepsOneCpu) {
  Workload workload = WorkloadFor(Blank(2), 2);
  workload.run = [](uint64_t seed) {
    return run::Report{.result = {.inputs = UsableCpus()}, .seed = seed};
  };
  for (const auto& [seed, run] : ResultsOf(Blank(2), workload).runs) EXPECT_EQ(run.inputs, 1U);
}

TEST(Campaign, InPrivateNetworksEveryRunGetsTheSamePort) {
  if (const absl::Status can = ProbePrivateNetworks(); !can.ok()) GTEST_SKIP() << can;
  Workload workload = WorkloadFor(Blank(4), 2);
  workload.private_networks = true;
  workload.run = [](uint64_t seed) {
    const sockaddr_in address = {AF_INET, htons(4000), {htonl(INADDR_LOOPBACK)}};
    const auto* generic = reinterpret_cast<const sockaddr*>(&address);
    const int server = socket(AF_INET, SOCK_STREAM, 0);  // Left open, to be in the next run's way.
    const bool works = bind(server, generic, sizeof address) == 0 && listen(server, 1) == 0 &&
                       connect(socket(AF_INET, SOCK_STREAM, 0), generic, sizeof address) == 0;
    return run::Report{.result = {works ? Verdict::kPass : Verdict::kFail}, .seed = seed};
  };
  EXPECT_EQ(Reason(ResultsOf(Blank(4), workload)), "all 4 runs passed");
}

TEST(Collisions, AreWhatRecursInCompanyAndNeverAlone) {
  for (const size_t jobs : {2, 3, 64}) {
    EXPECT_TRUE(IsCollision(jobs, [](size_t at_once) { return at_once - 1; }));
    EXPECT_FALSE(IsCollision(jobs, [](size_t at_once) { return at_once; }));
    EXPECT_FALSE(IsCollision(jobs, [](size_t) { return 0; }));
    EXPECT_FALSE(IsCollision(jobs, [](size_t) { return std::nullopt; }));
  }
}

TEST(Collisions, AFlakyProgramIsRarelyTakenForOne) {
  constexpr int kPrograms = 5000;
  std::mt19937 random(1);
  for (const double rate : {0.02, 0.2, 0.5, 0.9}) {
    for (const size_t jobs : {2, 16}) {
      int excused = 0;
      for (int program = 0; program < kPrograms; ++program) {
        excused += IsCollision(jobs,
                               [&](size_t at_once) {
                                 size_t failed = 0;
                                 while (at_once-- > 0)
                                   failed += std::bernoulli_distribution(rate)(random) ? 1 : 0;
                                 return failed;
                               })
                       ? 1
                       : 0;
      }
      EXPECT_LE(excused, kPrograms / 1000) << rate << " with " << jobs;
    }
  }
}

TEST(ResultsFile, DamageIsRefusedOrHarmless) {
  const std::string text = Encode(ResultsOf(Blank(8, 1, 2), 1));
  size_t refused = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    for (const char byte : {'9', '0', '-'}) {
      std::string damaged = text;
      damaged[at] = byte;
      const absl::StatusOr<Results> results = Decode(damaged);
      refused += results.ok() ? 0 : 1;
      if (!results.ok()) continue;
      const Results merged = Merge({{"", *results}}).value();
      EXPECT_TRUE(absl::StartsWith(AsText(merged), "FAIL")) << damaged;
      EXPECT_TRUE(absl::StrContains(OutcomeOf(merged).page(), R"("campaign":{)"));
    }
  }
  EXPECT_GT(refused, text.size());
  EXPECT_FALSE(Decode(std::string(100'000, '[')).ok());
  EXPECT_TRUE(Decode("\xEF\xBB\xBF" + text + "\r\n").ok());
  EXPECT_EQ(Decode(R"({"format": "lockstep-results", "version": 2})").status().message(),
            "its format is version 2, and this lockstep reads version 1");
}

TEST(Junit, WhatXmlCannotHoldIsSpelledOut) {
  const std::string text("é<&\"\0\x1b\xff\xed\xa0\x80\xef\xbf\xbf\xc3", 15);
  const std::string xml = report::junit::AsXml({"suite", {}, {{"case", Verdict::kFail, "", text}}});
  EXPECT_TRUE(
      absl::StrContains(xml, R"("é&lt;&amp;&quot;\x00\x1b\xff\xed\xa0\x80\xef\xbf\xbf\xc3")"))
      << xml;
}

}  // namespace
}  // namespace lockstep::campaign
