// `lockstep merge`.
#include <filesystem>
#include <memory>

#include "absl/strings/str_cat.h"
#include "tester/run/campaign/results_file.h"
#include "tools/lockstep/campaign.h"
#include "tools/lockstep/test.h"
#include "vclock/base/files.h"

namespace lockstep::cli {
namespace {

constexpr size_t kMostBytes = size_t{1} << 30;

struct MergeOptions {
  std::vector<std::string> paths;
  ReportFiles files;
  bool json = false;
};

absl::StatusOr<std::string> ReadText(const std::string& path) {
  return vclock::ReadFile(path, kMostBytes, "cannot read " + path);
}

int RunMerge(const MergeOptions& options) {
  // In `merge --report *.json`, the first shard's file has become the report's name.
  for (const std::string& path : {options.files.page, options.files.junit}) {
    if (std::error_code missing; std::filesystem::is_regular_file(path, missing) &&
                                 campaign::Decode(ReadText(path).value_or("")).ok()) {
      return Refuse("a report would overwrite " + path + ", which holds a shard's results");
    }
  }
  const absl::Status usable = CheckReportFiles(options.files, options.paths);
  if (!usable.ok()) return Refuse(usable.message());
  std::vector<campaign::ShardFile> shards;
  for (const std::string& path : options.paths) {
    const absl::StatusOr<std::string> text = ReadText(path);
    if (!text.ok()) return Refuse(text.status().message());
    if (text->empty()) {
      Complain("warning: " + path + " is empty, so its shard has not finished");
      continue;
    }
    absl::StatusOr<campaign::Results> results = campaign::Decode(*text);
    if (!results.ok()) return Refuse(absl::StrCat(path, ": ", results.status().message()));
    shards.push_back({path, *std::move(results)});
  }
  if (shards.empty()) return Refuse("there are no results to merge");
  const absl::StatusOr<campaign::Results> whole = campaign::Merge(std::move(shards));
  if (!whole.ok()) return Refuse(whole.status().message());
  return Conclude(*whole, options.files, options.json);
}

}  // namespace

Subcommand MergeSubcommand() {
  const auto options = std::make_shared<MergeOptions>();
  Subcommand merge = {.name = "merge",
                      .summary = "Sum up the shards of a campaign",
                      .flags = ReportFlags(&options->files),
                      .run = [options] { return RunMerge(*options); }};
  merge.flags.push_back(Switch("--json", "Print the result as one JSON object", &options->json));
  merge.flags.push_back(CommandWords("The files that --results has written", &options->paths));
  merge.flags.back().name = "FILE";
  merge.flags.back().kind = Flag::Kind::kArguments;
  return merge;
}

}  // namespace lockstep::cli
