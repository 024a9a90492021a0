// `lockstep status`: lists the threads of running worlds.
#include "vclock/world/status.h"

#include <cstdio>
#include <memory>

#include "absl/strings/numbers.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/system.h"

namespace lockstep::cli {
namespace {

absl::StatusOr<int> ParsePid(const std::string& text) {
  if (int pid = 0; absl::SimpleAtoi(text, &pid) && pid > 0) return pid;
  return IsNot(text, "a process id");
}

int ShowStatus(std::optional<int> pid) {
  const std::vector<int> worlds = pid ? std::vector{*pid} : vclock::FindWorlds();
  if (worlds.empty()) {
    vclock::Warn("no world of yours is running");
    return report::kExitFail;
  }
  int code = report::kExitFail;
  for (const int world : worlds) {
    const absl::StatusOr<std::string> description = vclock::DescribeWorld(world);
    if (!description.ok()) {
      vclock::Warn(std::string(description.status().message()));
      continue;
    }
    std::printf("%s%s", code == 0 ? "\n" : "", description->c_str());
    code = 0;
  }
  return code;
}

}  // namespace

Subcommand StatusSubcommand() {
  const auto pid = std::make_shared<std::optional<int>>();
  return {"status",
          "List a running world's threads, and what each waits for",
          report::kExitError,
          {{"PID", "", "The daemon or any member; by default, all your worlds",
            Into(pid.get(), ParsePid), Flag::Kind::kOptionalArgument}},
          [pid] { return ShowStatus(*pid); }};
}

}  // namespace lockstep::cli
