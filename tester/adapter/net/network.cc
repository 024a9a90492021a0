#include "tester/adapter/net/network.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "tester/adapter/system.h"
#include "vclock/base/containers.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/terminal.h"
#include "vclock/base/wording.h"

namespace lockstep::net {
namespace {

using vclock::Wake;
using Kind = NodeEvent::Kind;
using Seen = online::Observation::Kind;

constexpr size_t kErrorLinesKept = 10;
constexpr size_t kErrorLineBytesKept = 500;

}  // namespace

// The clocks and the losses draw from different streams.
Network::Network(const Topology& topology, uint64_t seed)
    : clocks_(PickClocks(topology, seed)),
      radio_(topology.hearers, topology.radio, ~seed, quota_),
      consoles_(quota_, std::bind_front(&Network::TakeLine, this)),
      error_lines_(topology.size()) {}

absl::StatusOr<std::unique_ptr<Network>> Network::Start(const Topology& topology,
                                                        vclock::WorldOptions world,
                                                        bool takes_input) {
  // A radio and two or three pipes each. The clock takes up to a quarter of the limit, and some
  // more.
  const int needed = ((takes_input ? 4 : 3) * topology.size() + 96) * 4 / 3;
  if (const int limit = vclock::HardDescriptorLimit(); limit < needed) {
    return absl::ResourceExhaustedError(absl::StrCat(topology.size(), " nodes need ", needed,
                                                     " open files, but ulimit -Hn is ", limit));
  }
  std::unique_ptr<Network> network(new Network(topology, world.seed.value_or(0)));
  world.stop_when_busy = true;
  world.stop_at_crash = true;
  world.forward_signals = false;
  ASSIGN_OR_RETURN(network->world_, vclock::World::Create(world));
  RETURN_IF_ERROR(network->SpawnNodes(topology, takes_input, world.seed.value_or(0)));
  network->FinishInstant();
  if (network->ending_) RETURN_IF_ERROR(network->ending_->launched);
  return network;
}

absl::Status Network::SpawnNodes(const Topology& topology, bool takes_input, uint64_t seed) {
  ASSIGN_OR_RETURN(folder_, vclock::MakeSeededFolder(seed));
  for (int node = 0; node < topology.size(); ++node) {
    const std::string radio = absl::StrCat(folder_->path(), "/", node, ".radio");
    RETURN_IF_ERROR(radio_.AddNode(radio, topology.command_folder));
    ASSIGN_OR_RETURN(const auto streams, consoles_.AddNode(takes_input));
    if (vclock::EndingSignal() != 0) continue;  // Thousands of nodes take seconds to start.
    const vclock::Command command = {
        .arguments = topology.command,
        .extra_environment = {absl::StrCat("LOCKSTEP_NODE=", node), "LOCKSTEP_RADIO=" + radio},
        .directory = topology.command_folder,
        .stdio = {streams[0].get(), streams[1].get(), streams[2].get()},
        .line_buffered = true,
        .own_process_group = true};
    const absl::Status spawned = world_->Spawn(command, clocks_[node]).status();
    if (absl::IsResourceExhausted(spawned)) {
      return absl::ResourceExhaustedError(
          absl::StrCat("cannot start node ", node, ": ", spawned.message()));
    }
    RETURN_IF_ERROR(spawned);
    radio_.SetRunning(node, world_->Now() + clocks_[node].boot);
  }
  world_->Attach(consoles_);
  world_->Attach(radio_);
  return absl::OkStatus();
}

absl::Status Network::Type(int node, const std::string& text) {
  instant_finished_ = false;
  return consoles_.Type(node, text);
}

void Network::Signal(int node, int number) {
  instant_finished_ = false;
  world_->Signal(number, node);
}

std::optional<NodeEvent> Network::Next(Duration deadline, bool finishes_deadline) {
  while (events_.empty() && !ending_ && (Now() < deadline || !instant_finished_)) {
    instant_finished_ = false;
    const Wake wake = world_->WaitUntil(vclock::kWorldStart + deadline, {});
    Handle(wake);
    if (Now() < deadline || finishes_deadline) {
      FinishInstant();
    } else if (wake == Wake::kDone) {
      EndRound();
      break;
    }
  }
  if (events_.empty()) return std::nullopt;
  NodeEvent next = std::move(events_.front());
  events_.pop_front();
  return next;
}

void Network::FinishSpins() {
  if (!ending_) FinishInstant(true);
}

void Network::FinishInstant(bool spins) {
  while (!halted_) {
    const Wake wake = spins ? world_->SettleSpins() : world_->Settle();
    if (wake == Wake::kDone) break;
    // A node that spins until a time has come is no obstacle.
    if (wake != Wake::kBusy || !std::exchange(spins, false)) Handle(wake);
  }
  // What was on the air when the nodes were halted is still recorded.
  while (radio_.next() <= world_->Now()) {
    radio_.Step(world_->Now());
    TakeFrames();
  }
  EndRound();
  instant_finished_ = true;
  if (exited_ == clocks_.size() && radio_.next() == vclock::kNever) {
    End({{.kind = Seen::kGone, .text = "all nodes have exited"}});
  }
}

void Network::Handle(Wake wake) {
  const auto halt = [&](online::Observation obstacle) {
    halted_ = true;
    if (wake != Wake::kReady) {
      // The world reads its devices only when it is still, which this one may never have been.
      consoles_.Read(0, world_->Now());
      for (size_t node = 0; node < clocks_.size(); ++node) radio_.Read(node, world_->Now());
    }
    EndRound();
    End({std::move(obstacle)});
  };
  switch (wake) {
    case Wake::kReady:
      if (quota_.flooded()) round_.clear();
      TakeFrames();
      if (quota_.exceeded()) halt({.kind = Seen::kObstacle, .text = quota_.why()});
      return;
    case Wake::kCrashed: {
      const vclock::Crash crash = world_->crash();
      const std::string text = absl::StrCat("node ", crash.command, "'s ", Describe(crash));
      failures_[crash.command] = {{.kind = Seen::kFault, .text = text}, crash.command};
      return;
    }
    case Wake::kExited:
      for (const vclock::CommandExit& exit : world_->TakeExits()) TakeExit(exit);
      return;
    case Wake::kInterrupted:
      return halt({.kind = Seen::kObstacle,
                   .text = "the run was stopped by " + vclock::SignalName(interrupting_signal())});
    case Wake::kBusy:
      return halt(adapter::BusyObstacle(world_->busy_thread()));
    case Wake::kDone:
      return;
  }
}

void Network::TakeLine(int node, int stream, absl::string_view line) {
  if (stream == STDERR_FILENO) {
    std::deque<std::string>& kept = error_lines_[node];
    if (kept.size() == kErrorLinesKept) kept.pop_front();
    kept.emplace_back(line.substr(0, kErrorLineBytesKept));
  }
  round_.push_back({.kind = stream == STDERR_FILENO ? Kind::kWarns : Kind::kPrints,
                    .time = Now(),
                    .node = node,
                    .line = std::string(line)});
}

// The radio steps only when the nodes are at rest, so each step ends a round.
void Network::TakeFrames() {
  if (radio_.events().empty()) return;
  EndRound();
  for (auto& [node, frame, fate] : radio_.events()) {
    if (fate) {
      const Kind kind = fate == Fate::kReceived ? Kind::kReceives : Kind::kMisses;
      round_.push_back({kind, Now(), node, std::move(frame), *fate});
    } else {
      events_.push_back({Kind::kSends, Now(), node, std::move(frame)});
    }
  }
  radio_.events().clear();
}

void Network::TakeExit(const vclock::CommandExit& exit) {
  const int node = exit.command;
  consoles_.Finish(node);
  if (!exit.launch_error.ok()) {
    const std::string text(exit.launch_error.message());
    failures_[node] = {
        {.kind = Seen::kObstacle, .text = text}, {}, absl::FailedPreconditionError(text)};
  } else if (exit.wait_status != 0) {
    const std::string text =
        absl::StrCat("node ", node, " ", vclock::DescribeExit(exit.wait_status));
    failures_.try_emplace(node, NetworkEnd{{.kind = Seen::kFault, .text = text}, node});
  } else {
    radio_.SetRunning(node, vclock::kNever);
    ++exited_;
    round_.push_back({Kind::kExits, Now(), node});
  }
}

// The kernel has decided who ran first, so that order is replaced by one that repeats.
void Network::EndRound() {
  // A node's arrivals, of either kind, keep their order.
  const auto place = [](const NodeEvent& one) {
    return std::pair(one.node, std::max(one.kind, Kind::kMisses));
  };
  if (!std::ranges::is_sorted(round_, {}, place)) std::ranges::stable_sort(round_, {}, place);
  std::ranges::move(round_, std::back_inserter(events_));
  round_.clear();
  quota_.Renew();
  if (!failures_.empty()) End(failures_.begin()->second);
}

void Network::End(NetworkEnd ending) {
  if (!ending_) ending_ = std::move(ending);
}

std::vector<std::string> Network::LastErrorLines(int node) const {
  return Map(error_lines_[node], vclock::EscapeControls);
}

}  // namespace lockstep::net
