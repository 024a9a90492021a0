// What the connections can tell once a run is over, beyond its events.
#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "tester/adapter/process/last_words.h"
#include "tester/adapter/process/process.h"

namespace lockstep::adapter {
namespace {

constexpr vclock::Duration kLeastGrace = std::chrono::seconds(1);

// On the host's clock, how long a program may take to react to a close.
constexpr vclock::Duration kReaction = std::chrono::milliseconds(500);

constexpr const char* kCutOff =
    "the program had just closed half of a connection, and the tester the rest";

}  // namespace

online::Evidence::Inputs ProcessAdapter::FateOfInputs() {
  using Inputs = online::Evidence::Inputs;
  bool written = false;
  for (Channel& channel : channels_) {
    if (channel.link.receipt().IsConfirmed()) return Inputs::kRead;
    written = written || channel.link.receipt().has_written();
  }
  if (!written || signalled_) return Inputs::kRead;
  const auto hidden = [](Channel& channel) { return channel.link.receipt().IsOutOfSight(); };
  return std::ranges::any_of(channels_, hidden) ? Inputs::kUnread : Inputs::kQueued;
}

// A client that has only finished its request may rightly complain if it gets no reply.
std::optional<online::Evidence::Loss> ProcessAdapter::CutOff() const {
  if (!cut_off_) return std::nullopt;
  return {{*cut_off_, *cut_off_ + (on_host_clock_ ? kReaction : vclock::Duration()), kCutOff}};
}

online::Observation ProcessAdapter::UnlessProvoked(online::Observation seen) const {
  if (seen.kind != online::Observation::Kind::kFault || !cut_off_ || !CutOff()->Covers(Now()))
    return seen;
  return {.kind = online::Observation::Kind::kObstacle,
          .text = absl::StrCat(seen.text, ", but ", kCutOff)};
}

online::Evidence ProcessAdapter::Inspect() {
  const vclock::Duration added = world_->time_added();
  online::Evidence evidence = {
      .time_added = fast_spins_ && added != added_at_origin_ ? added : added - added_at_origin_,
      .inputs = FateOfInputs()};
  if (const auto loss = CutOff()) evidence.losses.push_back(*loss);
  if (hung_up_) {
    evidence.losses.push_back({.from = *hung_up_,
                               .why = "the program closed its terminal, and the kernel discards "
                                      "what was written just before"});
  }
  return evidence;
}

// Nothing for a prompt: text that is no output, though it may be the start of the next one.
std::optional<std::string> ProcessAdapter::Unfinished(const Channel& channel) const {
  if (!channel.reply.empty()) return codec_.Show(channel.index, channel.reply.back());
  const std::string rest(channel.link.unfinished());
  if (rest.empty()) return std::nullopt;
  Echoes unused;
  const Codec::Decoded decoded = codec_.Decode(channel.index, {&rest, 1}, unused);
  if (decoded.frames > 0 && !decoded.seen) return std::nullopt;
  if (decoded.unmatched && (channel.spec.has_lines() || channel.prompts)) return std::nullopt;
  return codec_.Show(channel.index, rest);
}

// The end of a run may cut a slow writer short, so that gets as long again.
std::optional<std::string> ProcessAdapter::Drain() {
  std::vector<std::tuple<const Channel*, uint64_t, std::string>> begun;
  for (const Channel& channel : channels_) {
    const std::optional<std::string> text = ending_ ? std::nullopt : Unfinished(channel);
    if (text) begun.emplace_back(&channel, channel.outputs, *text);
  }
  const vclock::Instant limit =
      world_->Now() + (on_host_clock_ ? kLeastGrace : std::max(kLeastGrace, Now()));
  const auto faulty = [](const online::Observation& seen) {
    return seen.kind != online::Observation::Kind::kOutput;
  };
  for (const auto& [channel, outputs, text] : begun) {
    bool spoilt = false;
    while (channel->outputs == outputs && !spoilt && Run(limit)) {
      spoilt =
          ending_ || world_->wait_status() || std::ranges::any_of(std::exchange(seen_, {}), faulty);
    }
    if (channel->outputs == outputs || spoilt) {
      return absl::StrCat("the program has left an output unfinished, after ", text);
    }
  }
  return std::nullopt;
}

Diagnostics ProcessAdapter::Diagnose() const {
  std::vector<std::string> hints;
  for (const Channel& channel : channels_) {
    const size_t first = hints.size();
    AddHints(channel, hints);
    for (size_t i = first; i < hints.size() && !channel.spec.name.empty(); ++i) {
      hints[i] = absl::StrCat("on '", channel.spec.name, "', ", hints[i]);
    }
  }
  const std::vector<std::string> printed = LastLines(commentary_[0].tail);
  if (!printed.empty() &&
      (ending_ ? ending_->kind == online::Observation::Kind::kFault : ready_ && !started_)) {
    hints.push_back("its last line on standard output was: " + printed.back());
  }
  return {.hints = std::move(hints),
          .error_lines = LastLines(commentary_[1].tail),
          .interrupting_signal = interrupting_signal_};
}

void ProcessAdapter::AddHints(const Channel& channel, std::vector<std::string>& hints) const {
  const std::string said = channel.spec.is_console() ? "the program printed " : "the program sent ";
  if (!channel.reply.empty()) {
    hints.push_back(absl::StrCat(said, channel.reply.size(),
                                 " of the lines of a longer reply, up to ",
                                 Quote(channel.reply.back())));
  }
  if (const absl::string_view rest =
          ending_ ? absl::string_view(channel.cut_short) : channel.link.unfinished();
      !rest.empty()) {
    hints.push_back(absl::StrCat(said, codec_.Show(channel.index, rest), " and has not ended that ",
                                 channel.spec.has_lines() ? "line" : "frame"));
  }
  if (ending_) return;
  if (const int unread = channel.link.unread(); unread > 0) {
    hints.push_back(absl::StrCat("the program has not read the last ", unread, " bytes of input"));
  }
  if (!channel.sent_line_end && channel.spec.has_lines()) {
    hints.emplace_back(R"(the last input's send does not end with "\n")");
  }
  if (!channel.heard && channel.spec.is_console()) {
    hints.emplace_back("the program has printed nothing; if it buffers its output, it must flush");
  }
}

}  // namespace lockstep::adapter
