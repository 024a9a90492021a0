#include "tester/adapter/process/process.h"

#include <sys/epoll.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>

#include "absl/container/inlined_vector.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/adapter/process/last_words.h"
#include "vclock/base/wording.h"

namespace lockstep::adapter {
namespace {

using namespace std::chrono_literals;
using online::Observation;
using vclock::Wake;
using Kind = Observation::Kind;
using Change = spec::Wording::Change;

constexpr size_t kMaxBytesAtOneInstant = size_t{64} << 20;
constexpr size_t kMaxOutputsBeforeStart = 200'000;
constexpr size_t kTailBytes = 2048;

// On the host's clock a dying program's sockets close a moment before we hear of its death.
constexpr vclock::Duration kDeathAfterDeclaredClose = 2ms;
constexpr vclock::Duration kDeathAfterSurprise = 500ms;

std::string NameOf(const spec::Connection& connection) {
  return connection.name.empty() ? "the connection" : "the connection '" + connection.name + "'";
}

// It has no pid, so that a rerun gives the same reason.
std::string CrashBelow(const vclock::Crash& crash) {
  return absl::StrCat("the program's process ", absl::Utf8SafeCEscape(crash.program),
                      " crashed with ", vclock::DescribeSignal(crash.signal));
}

// A connection that has given outputs. The kernel ranks all but terminals by their first write.
struct Speaker {
  size_t outputs = 0;
  bool ranked = true;
};
using Speakers = absl::InlinedVector<Speaker, 2>;

// The speakers' outputs are those in `seen` from `first` on.
void BundleIfOrderIsUnknown(const Speakers& speakers, size_t first, std::deque<Observation>& seen) {
  const auto known = [](Speaker speaker) { return speaker.outputs == 1 && speaker.ranked; };
  if (speakers.size() < 2 || std::ranges::all_of(speakers, known)) return;
  auto next = seen.begin() + static_cast<ptrdiff_t>(first);
  if (std::any_of(next, seen.end(), [](const auto& one) { return one.kind != Kind::kOutput; }))
    return;
  std::vector<online::Strand> strands;
  for (const Speaker speaker : speakers) {
    strands.push_back({.ranked = speaker.ranked});
    for (size_t i = 0; i < speaker.outputs; ++i) strands.back().outputs.push_back(next++->action);
  }
  seen.resize(first + 1);
  seen.back().strands = std::move(strands);
}

}  // namespace

Observation ProcessAdapter::WaitUntil(online::Duration time) { return Next(origin_ + time); }

Observation ProcessAdapter::Settle() { return Next(std::nullopt); }

Observation ProcessAdapter::Next(std::optional<vclock::Instant> deadline) {
  do {
    if (!seen_.empty()) {
      Observation first = std::move(seen_.front());
      seen_.pop_front();
      return UnlessProvoked(std::move(first));
    }
    if (!ending_) continue;
    if (ending_->kind != Kind::kOutput) return UnlessProvoked(*ending_);
    return std::exchange(*ending_, {.kind = Kind::kGone});
  } while (Run(deadline));
  return {};
}

bool ProcessAdapter::Run(std::optional<vclock::Instant> deadline) {
  if (std::exchange(cutting_off_, false)) cut_off_ = Now();
  watched_.assign({{epoll_.get(), POLLIN}});
  for (const Channel& channel : channels_) {
    if (const int end = channel.link.terminal_ends()[0]; end >= 0)
      watched_.push_back({end, POLLIN});
  }
  if (!deadline) return Heed(world_->Settle(), true);
  if (on_host_clock_ && started_) return Heed(WaitOnHost(*deadline), false);
  return Heed(world_->WaitUntil(std::max(*deadline, world_->Now()), watched_), false);
}

Wake ProcessAdapter::WaitOnHost(vclock::Instant deadline) {
  while (true) {
    const vclock::Instant look = std::min(deadline, world_->Now() + online::Stalls::kLookInterval);
    const Wake wake = world_->WaitUntil(look, watched_);
    stalls_.Look(Now());
    if (wake != Wake::kDone || look == deadline) return wake;
  }
}

bool ProcessAdapter::Heed(Wake wake, bool settled) {
  switch (wake) {
    case Wake::kReady:
      Harvest();
      return true;
    case Wake::kDone:
      return settled && Harvest();
    case Wake::kCrashed:
      crash_ = world_->crash();
      Harvest();
      return true;
    case Wake::kExited:
      if (!Harvest()) NoteExit(world_->wait_status().value_or(0));
      return true;
    case Wake::kInterrupted:
      interrupting_signal_ = world_->interrupting_signal();
      EndWith(Kind::kObstacle,
              "the test was stopped by " + vclock::DescribeSignal(interrupting_signal_));
      return true;
    case Wake::kBusy:
      Harvest();
      if (ending_) return true;
      ending_ = {.kind = Kind::kObstacle,
                 .text = world_->busy_thread() +
                         " reached the busy limit: it kept computing, and never waited "
                         "(--busy-limit allows more)",
                 .busy = true};
      return true;
  }
  return false;
}

bool ProcessAdapter::Harvest() {
  std::array<epoll_event, 64> events;  // NOLINT(*-member-init): epoll_wait() fills it.
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), 0);
  size_t bytes = 0;
  const size_t seen_before = seen_.size();
  Speakers speakers;
  const auto read = [&](Channel& channel) {
    const size_t seen_so_far = seen_.size();
    bytes += Read(channel);
    if (seen_.size() == seen_so_far) return;
    speakers.push_back({seen_.size() - seen_so_far, !channel.link.is_terminal()});
  };
  for (int i = 0; i < count; ++i) {
    const size_t tag = events[i].data.u64;
    if (tag >= channels_.size()) {
      bytes += Read(commentary_[tag - channels_.size()]);
    } else if (!channels_[tag].link.is_terminal()) {
      read(channels_[tag]);
    }
  }
  for (Channel& channel : channels_) {
    if (channel.link.is_terminal()) read(channel);  // This waits for the kernel's worker.
  }
  BundleIfOrderIsUnknown(speakers, seen_before, seen_);
  // What has been drained keeps its place in the set's queue until the set is asked again.
  if (count > 0 && channels_.size() > 1) epoll_wait(epoll_.get(), events.data(), events.size(), 0);

  const vclock::Instant now = world_->Now();
  if (std::exchange(last_read_, now) != now) bytes_at_last_read_ = 0;
  bytes_at_last_read_ += bytes;
  if (bytes_at_last_read_ > kMaxBytesAtOneInstant) {
    EndWith(Kind::kObstacle, "the program printed more than 64 MiB without letting time pass");
  }
  if (!started_ && seen_.size() > kMaxOutputsBeforeStart) {
    EndWith(Kind::kObstacle, "the program gave more than 200,000 outputs");
  }
  // This comes last, so that what was said on other connections still counts.
  if (crash_) EndWith(Kind::kFault, CrashBelow(*crash_));
  return bytes > 0;
}

size_t ProcessAdapter::Read(Commentary& commentary) {
  std::array<char, size_t{64} << 10> buffer;  // NOLINT(*-member-init): read() fills it.
  const ssize_t size = read(commentary.pipe.get(), buffer.data(), buffer.size());
  if (size < 0) return 0;
  if (size == 0) commentary.pipe = vclock::Descriptor();
  std::string& tail = commentary.tail;
  tail.append(buffer.data(), size);
  tail.erase(0, tail.size() - std::min(tail.size(), kTailBytes));
  if (!ready_) {
    if (commentary.lines.rest().size() > spec::kMaxFrameBytes) commentary.lines = {};
    commentary.lines.Append({buffer.data(), static_cast<size_t>(size)});
    while (const auto line = ready_ ? std::nullopt : commentary.lines.TakeLine()) {
      NoteStartupLine(*line);
    }
  }
  return size + 1;
}

size_t ProcessAdapter::Read(Channel& channel) {
  const size_t bytes = channel.link.Read(arrivals_);
  channel.heard |= bytes > 0;
  Take(channel, arrivals_);
  return bytes;
}

void ProcessAdapter::Take(Channel& channel, std::vector<Arrival>& arrivals) {
  for (Arrival& arrival : arrivals) {
    if (ending_) break;
    if (arrival.kind == Arrival::Kind::kFrame) {
      TakeFrame(channel, std::move(arrival.text));
      continue;
    }
    DecodeReplies(channel);
    if (arrival.kind == Arrival::Kind::kClose) {
      TakeClose(channel, std::move(arrival));
    } else if (arrival.kind != Arrival::Kind::kConnect) {
      EndWith(arrival.kind == Arrival::Kind::kFault ? Kind::kFault : Kind::kObstacle, arrival.text);
    } else if (const auto output = codec_.DecodeChange(channel.index, Change::kConnect)) {
      seen_.push_back({Kind::kOutput, *output});
    }
  }
  arrivals.clear();
  DecodeReplies(channel);
}

void ProcessAdapter::TakeFrame(Channel& channel, std::string frame) {
  if (!ready_ && channel.spec.is_console()) return NoteStartupLine(frame);
  if (channel.filter != nullptr) {
    absl::StatusOr<std::string> filtered = channel.filter->Apply("output", frame);
    if (absl::IsDataLoss(filtered.status())) {
      return EndWith(Kind::kFault,
                     absl::StrCat("the program sent ", codec_.Show(channel.index, frame),
                                  ", which the filter rejects: ", filtered.status().message()));
    }
    if (!filtered.ok()) return EndWith(Kind::kObstacle, std::string(filtered.status().message()));
    if (filtered->empty() && !frame.empty()) return;
    frame = *std::move(filtered);
  }
  channel.prompts = channel.prompts || channel.unfinished_at_input;
  channel.reply.push_back(std::move(frame));
}

void ProcessAdapter::DecodeReplies(Channel& channel) {
  std::span<const std::string> left = channel.reply;
  while (!left.empty()) {
    Codec::Decoded decoded = codec_.Decode(channel.index, left, echoes_);
    if (decoded.frames == 0) break;
    if (decoded.seen) seen_.push_back(*std::move(decoded.seen));
    ++channel.outputs;
    left = left.subspan(decoded.frames);
  }
  channel.reply.erase(channel.reply.begin(), channel.reply.end() - std::ssize(left));
}

// A close at the instant of the program's end is part of that end.
void ProcessAdapter::TakeClose(Channel& channel, Arrival close) {
  std::string& rest = close.text;
  const auto output = codec_.DecodeChange(channel.index, Change::kClose);
  if (channel.spec.kind == spec::Connection::Kind::kDevice && !channel.spec.listens) {
    hung_up_ = Now();
  }
  if (close.half && !output && channel.spec.listens) cutting_off_ = true;
  const bool surprising = !output && !channel.spec.is_console() && !channel.spec.listens;
  if (!output && !surprising && rest.empty() && channel.reply.empty()) return;
  vclock::Duration patience{};
  if (on_host_clock_ && !spec().attached()) {
    patience = surprising ? kDeathAfterSurprise : kDeathAfterDeclaredClose;
  }
  if (!crash_ && !world_->wait_status() &&
      world_->WaitUntil(world_->Now() + patience, {}) == Wake::kCrashed) {
    crash_ = world_->crash();
  }
  if (crash_) return;
  const std::optional<int> status = world_->wait_status();
  const bool failed =
      status && *status != 0 && !(WIFEXITED(*status) && codec_.DecodeExit(WEXITSTATUS(*status)));
  if (!failed && !rest.empty() && channel.spec.has_lines()) {
    if (rest.back() == '\r') rest.pop_back();
    TakeFrame(channel, std::exchange(rest, {}));
    DecodeReplies(channel);
  }
  channel.cut_short = std::move(rest);
  if (failed) return;
  if (!channel.cut_short.empty() || !channel.reply.empty()) {
    EndWith(Kind::kFault,
            "the program closed " + NameOf(channel.spec) + " in the middle of an output");
  } else if (!status && output) {
    seen_.push_back({Kind::kOutput, *output});
  } else if (!status && surprising) {
    EndWith(Kind::kFault,
            "the program closed " + NameOf(channel.spec) + R"(, and no output has on = "close")");
  }
}

void ProcessAdapter::NoteExit(int wait_status) {
  for (Channel& channel : channels_) {
    channel.link.Finish(arrivals_);
    Take(channel, arrivals_);
  }
  if (ending_) return;
  const bool killed = WIFSIGNALED(wait_status);
  if (const auto output = killed ? codec_.DecodeDeath(WTERMSIG(wait_status))
                                 : codec_.DecodeExit(WEXITSTATUS(wait_status))) {
    ending_ = {Kind::kOutput, *output};
  } else if (killed) {
    EndWith(Kind::kFault, "the program " + vclock::DescribeExit(wait_status));
  } else {
    EndWith(Kind::kFault,
            absl::StrCat("the program exited with status ", WEXITSTATUS(wait_status)));
  }
}

void ProcessAdapter::EndWith(Kind kind, std::string text) {
  if (!ending_) ending_ = {kind, {}, std::move(text)};
}

absl::Status ProcessAdapter::Send(online::Event& input) {
  const spec::Wording& wording = spec().wordings[input.action.declaration];
  if (wording.signal != 0) {
    world_->Signal(wording.signal);
    signalled_ = true;
    return absl::OkStatus();
  }
  Channel& channel = channels_[wording.connection];
  absl::StatusOr<std::string> bytes = codec_.Encode(input.action, input.envelopes, echoes_);
  const bool writes = wording.change == Change::kNone || wording.send || wording.bytes;
  if (bytes.ok() && writes && channel.filter != nullptr) {
    bytes = channel.filter->Apply("input", *bytes);
    if (absl::IsDataLoss(bytes.status())) {
      return absl::UnavailableError(
          absl::StrCat("the filter rejects it: ", bytes.status().message()));
    }
  }
  absl::Status status = bytes.status();
  if (status.ok() && wording.change == Change::kConnect) {
    channel.reply.clear();
    status = Open(channel);
  }
  if (status.ok() && writes) {
    channel.unfinished_at_input = !channel.link.unfinished().empty();
    status = channel.link.Write(*bytes);
    channel.sent_line_end = wording.bytes || absl::EndsWith(*bytes, "\n");
  }
  if (status.ok() && wording.change == Change::kClose) channel.link.Close();
  return status;
}

// kBusy means that the program spins until a time has come, and that is no obstacle.
void ProcessAdapter::FinishSpins() {
  while (!ending_ && !on_host_clock_) {
    const Wake wake = world_->SettleSpins();
    if (wake == Wake::kBusy || !Heed(wake, true) || !seen_.empty()) return;
  }
}

}  // namespace lockstep::adapter
