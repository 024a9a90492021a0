#include "tester/adapter/net/network.h"

#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tester/adapter/net/nodes.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/wording.h"

namespace lockstep::net {
namespace {

using Kind = Happening::Kind;

constexpr size_t kMostBacklog = 4096;
constexpr size_t kErrorLinesKept = 10;
constexpr size_t kErrorLineBytesKept = 500;

std::string Decimal(const std::string& bytes) {
  std::string text = ":";
  for (const char byte : bytes) absl::StrAppend(&text, " ", int{static_cast<uint8_t>(byte)});
  return text;
}

}  // namespace

std::string Name(Fate fate) {
  constexpr std::array<const char*, kFates.size()> kNames = {
      "received", "sending", "collision", "loss", "not-listening", "overrun"};
  return kNames[static_cast<size_t>(fate)];
}

std::string Describe(const Happening& happening) {
  const std::string node = absl::StrCat("node ", happening.node);
  const Frame* frame = happening.frame.get();
  switch (happening.kind) {
    case Kind::kSends:
      return absl::StrCat(node, " sends", Decimal(frame->bytes));
    case Kind::kArrives:
      if (happening.fate == Fate::kReceived) {
        return absl::StrCat(node, " receives from ", frame->sender, Decimal(frame->bytes));
      }
      return absl::StrCat(node, " misses from ", frame->sender, " (", Name(happening.fate), ")",
                          Decimal(frame->bytes));
    case Kind::kPrints:
      return absl::StrCat(node, " prints: ", happening.line);
    case Kind::kWarns:
      return absl::StrCat(node, " warns: ", happening.line);
    case Kind::kExits:
      break;
  }
  return node + " exits";
}

std::string Printable(absl::string_view text) {
  return absl::StrReplaceAll(absl::Utf8SafeCHexEscape(text),
                             {{"\\\"", "\""}, {"\\'", "'"}, {"\\\\", "\\"}, {"\\t", "\t"}});
}

// The clocks and the losses draw from different streams.
Network::Network(const Topology& topology, uint64_t seed)
    : clocks_(PickClocks(topology, seed)),
      medium_(topology.hearers, topology.radio, ~seed),
      stations_(topology.size()) {}

Network::~Network() = default;

absl::StatusOr<std::unique_ptr<Network>> Network::Start(const Topology& topology,
                                                        const vclock::WorldOptions& world) {
  std::unique_ptr<Network> network(new Network(topology, world.seed.value_or(0)));
  ASSIGN_OR_RETURN(network->nodes_, Nodes::Start(topology, network->clocks_, world));
  network->FinishInstant();
  if (const auto& ending = network->ending_; ending && ending->kind == Ending::Kind::kNotLaunched) {
    return absl::FailedPreconditionError(ending->text);
  }
  return network;
}

Duration Network::Now() const { return nodes_->Now(); }

Duration Network::time_added() const { return nodes_->time_added(); }

void Network::FinishSpins() {
  if (ending_) return;
  Gather(true);
  FinishInstant();
}

int Network::interrupting_signal() const { return nodes_->interrupting_signal(); }

bool Network::IsRunning(int node) const {
  return !stations_[node].exited && clocks_[node].boot <= Now();
}

bool Network::NeverListened(int node) const {
  return stations_[node].unreachable && tally(node).count(Fate::kReceived) == 0;
}

std::optional<Happening> Network::Next(Duration deadline) {
  while (happenings_.empty()) {
    if (ending_ || Now() >= deadline) return std::nullopt;
    nodes_->Wait(std::min(deadline, medium_.next().value_or(deadline)));
    FinishInstant();
  }
  Happening next = std::move(happenings_.front());
  happenings_.pop_front();
  return next;
}

// First the nodes' timeouts, then the frames that end, and last those that start. So all that start
// together are known before any is recorded.
void Network::FinishInstant() {
  Gather();
  Deliver(medium_.Finish(Now()));
  for (auto& frame : medium_.Begin(Now())) {
    ++stations_[frame->sender].tally.sent;
    ++total_.sent;
    happenings_.push_back({Kind::kSends, Now(), frame->sender, frame});
  }
  if (exited_ == stations_.size() && !medium_.next()) End({.text = "all nodes have exited"});
}

// A node gets one frame in a round. With two, the kernel would decide whether it wakes in between.
void Network::Deliver(std::vector<Arrival> arrivals) {
  std::ranges::stable_sort(arrivals, {}, &Arrival::receiver);
  while (!arrivals.empty()) {
    std::vector<int> running;
    for (const Arrival& arrival : arrivals) {
      if (IsRunning(arrival.receiver)) running.push_back(arrival.receiver);
    }
    nodes_->antennas().FindListeners(running);

    const auto round = std::ssize(happenings_);
    std::vector<Arrival> later;
    int last_served = -1;
    for (auto& [node, fate, frame] : arrivals) {
      if (node == last_served) {
        later.push_back({node, fate, std::move(frame)});
        continue;
      }
      if (fate == Fate::kReceived) {
        if (IsRunning(node) && nodes_->antennas().MayListenUnseen(node)) {
          End({Ending::Kind::kObstacle,
               absl::StrCat("this kernel has no unix_diag to tell whether node ", node,
                            " listens; let it send an empty datagram first")});
        }
        fate = nodes_->antennas().Deliver(node, frame->bytes);
        stations_[node].unreachable |= fate == Fate::kNotListening && IsRunning(node);
        last_served = node;
      }
      ++stations_[node].tally.arrivals[static_cast<size_t>(fate)];
      ++total_.arrivals[static_cast<size_t>(fate)];
      happenings_.push_back({Kind::kArrives, Now(), node, std::move(frame), fate});
    }
    const auto answers = std::ssize(happenings_);
    Gather();
    std::ranges::inplace_merge(happenings_.begin() + round, happenings_.begin() + answers,
                               happenings_.end(), {}, &Happening::node);
    arrivals = std::move(later);
  }
}

void Network::Gather(bool spins) {
  for (News& news : nodes_->Gather(spins)) Take(news);
  if (!nodes_->obstacle().empty()) {
    End({.kind = Ending::Kind::kObstacle, .text = nodes_->obstacle(), .busy = nodes_->busy()});
  }
}

void Network::Take(News& news) {
  const int node = news.node;
  if (!news.launch_error.empty()) return End({Ending::Kind::kNotLaunched, news.launch_error});
  for (std::string& line : news.lines) {
    happenings_.push_back(
        {.kind = Kind::kPrints, .time = Now(), .node = node, .line = std::move(line)});
  }
  for (std::string& line : news.error_lines) {
    std::deque<std::string>& kept = stations_[node].error_lines;
    if (kept.size() == kErrorLinesKept) kept.pop_front();
    kept.push_back(line.substr(0, kErrorLineBytesKept));
    happenings_.push_back(
        {.kind = Kind::kWarns, .time = Now(), .node = node, .line = std::move(line)});
  }
  for (std::string& frame : news.frames) {
    if (medium_.backlog(node) == kMostBacklog) {
      return End({Ending::Kind::kObstacle,
                  absl::StrCat("node ", node, " sends faster than its radio: ", kMostBacklog,
                               " frames wait for the air")});
    }
    medium_.Send(node, Now(), std::move(frame));
  }
  if (news.crash) {
    End({Ending::Kind::kNodeFailed,
         absl::StrCat("node ", node, "'s process ", Printable(news.crash->program), " ",
                      vclock::DescribeExit(W_EXITCODE(0, news.crash->signal))),
         node});
  }
  if (news.wait_status) NoteExit(node, *news.wait_status);
}

void Network::NoteExit(int node, int wait_status) {
  if (wait_status != 0) {
    return End({Ending::Kind::kNodeFailed,
                absl::StrCat("node ", node, " ", vclock::DescribeExit(wait_status)), node});
  }
  stations_[node].exited = true;
  ++exited_;
  happenings_.push_back({Kind::kExits, Now(), node});
}

void Network::End(Ending ending) {
  if (!ending_) ending_ = std::move(ending);
}

std::vector<Happening> Network::UnendedLines() const {
  std::vector<Happening> lines;
  for (int node = 0; node < std::ssize(stations_); ++node) {
    const std::string& line = nodes_->unended_line(node);
    if (!line.empty()) lines.push_back({.kind = Kind::kPrints, .node = node, .line = line});
  }
  return lines;
}

std::vector<std::string> Network::LastErrorLines(int node) const {
  std::vector<std::string> lines;
  std::ranges::transform(stations_[node].error_lines, std::back_inserter(lines), Printable);
  return lines;
}

}  // namespace lockstep::net
