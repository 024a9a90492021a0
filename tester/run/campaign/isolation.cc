#include "tester/run/campaign/isolation.h"

#include <sched.h>

#include <cerrno>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tester/run/campaign/workers.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/loopback.h"
#include "vclock/base/name_claim.h"
#include "vclock/base/pid_namespace.h"
#include "vclock/base/terminal.h"

namespace lockstep::campaign {
namespace {

constexpr int kSeats = 1024;

void PauseForOtherShards() { absl::SleepFor(absl::Milliseconds(10)); }

// Programs keep their user and group, and lose at exec the powers that this gives us.
bool EnterUserNamespace() {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  return unshare(CLONE_NEWUSER) == 0 && vclock::MapOwnUser(user, group);
}

// What parallel runs would share and no namespace can give each of them, as a clause.
std::optional<std::string> SharedThing(const spec::Spec& spec) {
  if (spec.needs_host_clock()) return "they talk to something outside their worlds";
  for (const spec::Connection& connection : spec.connections) {
    if (!connection.is_console() && !connection.has_port() &&
        !absl::StrContains(connection.address, '{')) {
      return absl::StrCat("they all use ", connection.address, ", which could be under {dir}");
    }
  }
  return std::nullopt;
}

}  // namespace

absl::Status EnterPrivateNetwork() {
  if (unshare(CLONE_NEWNET) != 0 &&
      (errno != EPERM || !EnterUserNamespace() || unshare(CLONE_NEWNET) != 0)) {
    return absl::ErrnoToStatus(errno, "cannot make a network namespace");
  }
  return vclock::BringUpLoopback();
}

absl::Status ProbePrivateNetworks() {
  Workers probe(1,
                [](Task) { return Reply{.error = std::string(EnterPrivateNetwork().message())}; });
  RETURN_IF_ERROR(probe.Give(0, {}));
  std::optional<Reply> reply;
  while (!reply) reply = probe.Await();
  if (!reply->loss.empty()) return absl::UnavailableError("a trial " + reply->loss);
  return reply->error.empty() ? absl::OkStatus() : absl::UnavailableError(reply->error);
}

// Namespaces are used even for one job, so that the result does not depend on the number of jobs.
absl::Status KeepRunsApart(const spec::Spec& spec, bool asked_for, Workload& workload) {
  if (spec.attached()) {
    workload.alone = true;
    if (!asked_for || workload.jobs == 1) return absl::OkStatus();
    return Invalid(
        "--jobs must be 1 for a program that is already running, since all runs share it");
  }
  std::optional<std::string> shared = SharedThing(spec);
  if (!shared && spec.uses_fixed_ports()) {
    const absl::Status allowed = ProbePrivateNetworks();
    workload.private_networks = allowed.ok();
    if (!allowed.ok()) {
      shared = absl::StrCat("they use a fixed port and not {port} (", allowed.message(), ")");
    }
  }
  workload.alone = shared.has_value();
  if (shared && workload.jobs > 1 && workload.seeds.size() > 1) {
    vclock::Warn("the runs go one at a time, because " + *shared);
  }
  return absl::OkStatus();
}

ShardLock::ShardLock(const std::string& campaign)
    : name_(campaign.empty() ? "" : "lockstep-campaign-" + campaign) {}

std::optional<vclock::Descriptor> ShardLock::ClaimSeat(int seat) const {
  return vclock::ClaimName(absl::StrCat(name_, "-", seat));
}

// A sharer sits down before it looks at the gate, and the other way round, so one sees the other.
bool ShardLock::TryShare() {
  if (name_.empty() || gate_) return true;
  for (int seat = 0; !seat_ && seat < kSeats; ++seat) seat_ = ClaimSeat(seat);
  return seat_ && vclock::ClaimName(name_);
}

bool ShardLock::Share() {
  while (vclock::EndingSignal() == 0 && !TryShare()) {
    Release();
    PauseForOtherShards();
  }
  return vclock::EndingSignal() == 0;
}

void ShardLock::TakeAlone() {
  if (name_.empty() || gate_) return;
  seat_.reset();
  while (vclock::EndingSignal() == 0 && !(gate_ = vclock::ClaimName(name_))) PauseForOtherShards();
  for (int seat = 0; seat < kSeats; ++seat) {
    while (vclock::EndingSignal() == 0 && !ClaimSeat(seat)) PauseForOtherShards();
  }
}

void ShardLock::Release() {
  seat_.reset();
  gate_.reset();
}

}  // namespace lockstep::campaign
