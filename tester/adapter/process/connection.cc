#include "tester/adapter/process/connection.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "vclock/base/errors.h"

namespace lockstep::adapter {

using Change = spec::Wording::Change;
using Seen = online::Observation::Kind;

// Any queue of the kernel's has room for more after one of this size.
constexpr size_t kShortMessageBytes = 512;

void Traffic::NoteStartupLine(absl::string_view line) {
  ready = codec.MatchReady(line);
  last_startup_line = Quote(line);
}

absl::Status Connection::Open(vclock::World& world) {
  RETURN_IF_ERROR(transport_.Open());
  ShareTerminal(world);
  return absl::OkStatus();
}

void Connection::ShareTerminal(vclock::World& world) const {
  for (const int end : transport_.terminal_ends()) {
    if (end >= 0) world.ShareTerminal(end);
  }
}

absl::Status Connection::Send(online::Event& input, vclock::World& world) {
  const Codec& codec = traffic_.codec;
  const spec::Wording& wording = codec.spec().wordings[input.action.declaration];
  absl::StatusOr<std::string> bytes = codec.Encode(input.action, input.envelopes, traffic_.echoes);
  const bool writes = wording.change == Change::kNone || wording.send || wording.bytes;
  if (bytes.ok() && writes && filter_) {
    bytes = filter_->Apply("input", *bytes);
    if (absl::IsDataLoss(bytes.status())) {
      return absl::UnavailableError(
          absl::StrCat("the filter rejects it: ", bytes.status().message()));
    }
  }
  RETURN_IF_ERROR(bytes.status());
  if (wording.change == Change::kConnect) {
    reply_.clear();
    RETURN_IF_ERROR(Open(world));
  }
  if (writes) {
    unfinished_at_input_ = !transport_.unfinished().empty();
    sent_line_end_ = wording.bytes || absl::EndsWith(*bytes, "\n");
    RETURN_IF_ERROR(transport_.Write(*bytes));
  }
  const bool is_line = !wording.bytes && !filter_ && absl::EndsWith(*bytes, "\n");
  sent_message_ = wording.change == Change::kNone && bytes->size() <= kShortMessageBytes &&
                  (is_line || spec_.has_datagrams());
  if (wording.change == Change::kClose) transport_.Close();
  return absl::OkStatus();
}

bool Connection::TakesAnother() const {
  // A program may flush a terminal, and a client may hang up and call again, between two inputs.
  if (!sent_message_ || spec_.is_terminal() || spec_.listens) return false;

  // A server may insist that we await a reply which the model knows nothing of.
  return spec_.is_console() || (spec_.ignore.empty() && spec_.ignore_bytes.empty() &&
                                traffic_.codec.spec().sut.ignore.empty());
}

void Connection::Take(WireEvent event) {
  if (event.kind == WireEvent::Kind::kFrame) return TakeFrame(std::move(event.text));
  DecodeReplies();
  if (event.kind != WireEvent::Kind::kConnect) {
    traffic_.seen.End(event.kind == WireEvent::Kind::kFault ? Seen::kFault : Seen::kObstacle,
                      std::move(event.text));
  } else if (const auto output = OutputOn(Change::kConnect)) {
    traffic_.seen.events.push_back({Seen::kOutput, *output});
  }
}

void Connection::TakeFrame(std::string frame) {
  if (!traffic_.ready && spec_.is_console()) return traffic_.NoteStartupLine(frame);
  if (filter_) {
    absl::StatusOr<std::string> filtered = filter_->Apply("output", frame);
    const std::string why(filtered.status().message());
    if (absl::IsDataLoss(filtered.status())) {
      return traffic_.seen.End(Seen::kFault,
                               absl::StrCat("the program sent ", traffic_.codec.Show(index_, frame),
                                            ", which the filter rejects: ", why));
    }
    if (!filtered.ok()) return traffic_.seen.End(Seen::kObstacle, why);
    if (filtered->empty() && !frame.empty()) return;
    frame = *std::move(filtered);
  }
  prompts_ = prompts_ || unfinished_at_input_;
  reply_.push_back(std::move(frame));
}

void Connection::DecodeReplies() {
  std::span<const std::string> left = reply_;
  while (!left.empty()) {
    Codec::Decoded decoded = traffic_.codec.Decode(index_, left, traffic_.echoes);
    if (decoded.frames == 0) break;
    if (decoded.seen) traffic_.seen.events.push_back(*std::move(decoded.seen));
    ++outputs_;
    left = left.subspan(decoded.frames);
  }
  reply_.erase(reply_.begin(), reply_.end() - std::ssize(left));
}

bool Connection::CloseIsFault() const {
  return !OutputOn(Change::kClose) && !spec_.is_console() && !spec_.listens;
}

bool Connection::CloseMatters(const std::string& rest) const {
  return OutputOn(Change::kClose) || CloseIsFault() || !rest.empty() || !reply_.empty();
}

void Connection::TakeClose(std::string rest, Fate fate) {
  if (fate != Fate::kFailed && !rest.empty() && spec_.has_lines()) {
    if (rest.back() == '\r') rest.pop_back();
    TakeFrame(std::exchange(rest, {}));
    DecodeReplies();
  }
  cut_short_ = std::move(rest);
  if (fate == Fate::kFailed) return;
  const std::string closed = absl::StrCat("the program closed the connection",
                                          spec_.name.empty() ? "" : " '" + spec_.name + "'");
  const auto output = OutputOn(Change::kClose);
  if (!cut_short_.empty() || !reply_.empty()) {
    traffic_.seen.End(Seen::kFault, closed + " in the middle of an output");
  } else if (fate == Fate::kRunning && output) {
    traffic_.seen.events.push_back({Seen::kOutput, *output});
  } else if (fate == Fate::kRunning && CloseIsFault()) {
    traffic_.seen.End(Seen::kFault, closed + R"(, and no output has on = "close")");
  }
}

// Nothing for a prompt: text that is no output, though it may be the start of the next one.
std::optional<std::string> Connection::Unfinished() const {
  const Codec& codec = traffic_.codec;
  if (!reply_.empty()) return codec.Show(index_, reply_.back());
  const std::string rest(transport_.unfinished());
  if (rest.empty()) return std::nullopt;
  Echoes unused;
  const Codec::Decoded decoded = codec.Decode(index_, {&rest, 1}, unused);
  if (decoded.frames > 0 && !decoded.seen) return std::nullopt;
  if (decoded.seen && decoded.seen->unmatched && (spec_.has_lines() || prompts_))
    return std::nullopt;
  return codec.Show(index_, rest);
}

std::vector<std::string> Connection::Hints() const {
  std::vector<std::string> hints;
  const auto add = [&](const auto&... words) {
    hints.push_back(absl::StrCat(spec_.name.empty() ? "" : "on '" + spec_.name + "', ", words...));
  };
  const char* said = spec_.is_console() ? "the program printed " : "the program sent ";
  const bool ended = traffic_.seen.last.has_value();
  if (!reply_.empty()) {
    add(said, reply_.size(), " of the lines of a longer reply, up to ", Quote(reply_.back()));
  }
  if (const absl::string_view rest =
          ended ? absl::string_view(cut_short_) : transport_.unfinished();
      !rest.empty()) {
    add(said, traffic_.codec.Show(index_, rest), " and has not ended that ",
        spec_.has_lines() ? "line" : "frame");
  }
  if (ended) return hints;
  if (const int unread = transport_.unread(); unread > 0) {
    add("the program has not read the last ", unread, " bytes of input");
  }
  if (!sent_line_end_ && spec_.has_lines()) add(R"(the last input's send does not end with "\n")");
  if (!transport_.has_heard() && spec_.is_console()) {
    add("the program has printed nothing; if it buffers its output, it must flush");
  }
  return hints;
}

}  // namespace lockstep::adapter
