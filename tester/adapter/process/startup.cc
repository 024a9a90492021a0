// From a spec to model time 0.
#include <fcntl.h>
#include <sys/epoll.h>

#include <cerrno>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "re2/re2.h"
#include "tester/adapter/process/process.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::adapter {
namespace {

using online::Observation;
using vclock::Descriptor;

// Up to here we look for a listener at each of the program's timeouts, and then ever more rarely.
constexpr int kExactLooks = 200;

vclock::Duration StartLimit(const spec::Spec& spec) {
  return spec.sut.start_limit.value_or(std::chrono::seconds(spec.attached() ? 10 : 600));
}

absl::Status Placed(const std::string& place, const absl::Status& status) {
  return status.ok() ? status
                     : absl::Status(status.code(), absl::StrCat(place, ": ", status.message()));
}

// The names in an address that only the `ready` line can fill.
std::vector<std::string> PrintedParts(const spec::Connection& connection, const Codec& codec) {
  std::vector<std::string> names;
  if (connection.address.empty()) return names;
  const RE2 placeholder(R"(\{(\w+)\})");
  re2::StringPiece rest = connection.address;
  for (std::string name; RE2::FindAndConsume(&rest, placeholder, &name);) {
    const bool printed = !connection.listens && codec.ReadyHasGroup(name);
    if (printed || !Launch::IsPlaceholder(name)) names.push_back(name);
  }
  return names;
}

absl::StatusOr<Codec> CheckedCodec(const spec::Spec& spec) {
  ASSIGN_OR_RETURN(Codec codec, Codec::Create(spec));
  for (const spec::Connection& connection : spec.connections) {
    for (const std::string& name : PrintedParts(connection, codec)) {
      if (!connection.listens && codec.ReadyHasGroup(name)) continue;
      return absl::InvalidArgumentError(
          absl::StrCat(connection.place, ": {", name,
                       "} is none of {port}, {port2} to {port9}, {dir} and {seed}",
                       connection.listens ? "" : ", and ready has no group (?P<" + name + ">...)"));
    }
  }
  return codec;
}

absl::Status CheckAttached(const spec::Spec& spec) {
  const auto refuse = [&](const std::string& place, const char* why) {
    return absl::InvalidArgumentError(
        absl::StrCat(place, ": with no command the program must be running already, so ", why));
  };
  if (!spec.tolerance) {
    return refuse(spec.path, R"(state how uncertain its times are, as in tolerance = "50ms")");
  }
  if (spec.sut.ready) return refuse(spec.sut.ready->place, "its ready line cannot be seen");
  for (size_t i = 0; i < spec.wordings.size(); ++i) {
    if (spec.wordings[i].signal == 0 && !spec.wordings[i].on_exit) continue;
    return refuse(spec.actions[i].place, "signals and its exit are out of reach");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckProgram(const spec::Spec& spec) { return CheckedCodec(spec).status(); }

absl::StatusOr<std::unique_ptr<Program>> StartProgram(const spec::Spec& spec,
                                                      online::Settings& settings,
                                                      const vclock::WorldOptions& world) {
  ASSIGN_OR_RETURN(auto codec, CheckedCodec(spec));
  if (spec.attached()) {
    RETURN_IF_ERROR(CheckAttached(spec));
  } else if (spec.sut.command.empty()) {
    return absl::InvalidArgumentError(spec.path + ": stdio and pty need a command in [sut]");
  }
  ASSIGN_OR_RETURN(auto launch, Launch::Prepare(spec, settings.seed));
  auto adapter = std::make_unique<ProcessAdapter>(std::move(launch), std::move(codec));
  RETURN_IF_ERROR(adapter->Begin(world));
  return adapter;
}

absl::Status ProcessAdapter::Begin(vclock::WorldOptions options) {
  epoll_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  if (!epoll_.valid()) return absl::ErrnoToStatus(errno, "cannot make an epoll set");
  if (!codec_.has_ready_pattern()) ready_.emplace();
  std::array<Descriptor, 3> stdio;
  for (const spec::Connection& connection : spec().connections) {
    Channel& channel = channels_.emplace_back(connection, epoll_.get(), channels_.size());
    const absl::Status prepared = Prepare(channel, stdio);
    if (!prepared.ok()) return Placed(connection.place, prepared);
  }
  absl::Status status = StartWorld(launch_->command(), std::move(options), std::move(stdio));
  RETURN_IF_ERROR(status);

  const vclock::Instant limit = world_->Now() + StartLimit(spec());
  status = AwaitReady(limit);
  for (Channel& channel : channels_) {
    if (status.ok()) status = Placed(channel.spec.place, AwaitConnection(channel, limit));
  }
  RETURN_IF_ERROR(status);
  if (!ending_) Run(std::nullopt);
  origin_ = world_->Now();
  added_at_origin_ = world_->time_added();
  started_ = true;
  return absl::OkStatus();
}

absl::Status ProcessAdapter::Prepare(Channel& channel, std::array<Descriptor, 3>& stdio) {
  if (std::vector<std::string> words = channel.spec.filter; !words.empty()) {
    for (std::string& word : words) word = launch_->Expand(word);
    ASSIGN_OR_RETURN(channel.filter, Filter::Start(std::move(words), spec().folder));
  }
  if (channel.spec.is_console()) {
    auto ends = channel.link.MakeConsole();
    if (ends.ok()) std::ranges::move(*ends, stdio.begin());
    return ends.status();
  }
  if (!PrintedParts(channel.spec, codec_).empty()) return absl::OkStatus();
  RETURN_IF_ERROR(SetAddress(channel));
  if (channel.spec.listens) return channel.link.Listen();
  const bool just_found_free = channel.spec.has_port() && absl::EndsWith(channel.spec.address, "}");
  return just_found_free ? absl::OkStatus() : channel.link.CheckVacant();
}

absl::Status ProcessAdapter::SetAddress(Channel& channel) {
  Captures printed;
  for (const std::string& name : PrintedParts(channel.spec, codec_)) {
    printed["{" + name + "}"] = ready_.value_or(Captures())[name];
  }
  std::string address = launch_->Expand(absl::StrReplaceAll(channel.spec.address, printed));
  if (!channel.spec.has_port() && !absl::StartsWith(address, "@")) {
    address = std::filesystem::path(spec().folder) / address;
  }
  return channel.link.SetAddress(address, channel.spec.outside || spec().attached());
}

absl::Status ProcessAdapter::StartWorld(vclock::Command command, vclock::WorldOptions options,
                                        std::array<Descriptor, 3> stdio) {
  if (spec().needs_host_clock()) options.clock = vclock::ClockKind::kHost;
  on_host_clock_ = options.clock == vclock::ClockKind::kHost;
  fast_spins_ = options.fast_spins;
  options.stop_when_busy = !on_host_clock_;
  options.stop_at_crash = !spec().sut.children_may_crash;
  options.forward_signals = false;
  if (spec().attached() && command.arguments.empty()) {
    world_ = vclock::World::StartEmpty(options);
    return absl::OkStatus();
  }
  for (size_t stream = 0; stream < stdio.size(); ++stream) {
    if (!stdio[stream].valid()) {
      std::array<int, 2> ends{};
      if (pipe2(ends.data(), O_CLOEXEC) != 0)
        return absl::ErrnoToStatus(errno, "cannot make a pipe");
      if (stream == STDIN_FILENO) std::swap(ends[0], ends[1]);
      stdio[stream] = Descriptor(ends[1]);
      fcntl(ends[0], F_SETFL, O_NONBLOCK);
      (stream == STDIN_FILENO ? idle_input_ : commentary_[stream - 1].pipe) = Descriptor(ends[0]);
      if (stream != STDIN_FILENO) WatchInput(epoll_.get(), ends[0], channels_.size() + stream - 1);
    }
    command.stdio[stream] = stdio[stream].get();
  }
  command.line_buffered = true;
  command.own_process_group = true;
  ASSIGN_OR_RETURN(world_, vclock::World::Start(command, options));
  world_->KeepWatching(epoll_.get());
  for (const Channel& channel : channels_) ShareTerminal(channel.link);
  return absl::OkStatus();
}

void ProcessAdapter::ShareTerminal(const Link& link) {
  for (const int end : link.terminal_ends()) {
    if (end >= 0) world_->ShareTerminal(end);
  }
}

void ProcessAdapter::NoteStartupLine(absl::string_view line) {
  ready_ = codec_.MatchReady(line);
  last_startup_line_ = Quote(line);
}

absl::Status ProcessAdapter::AwaitReady(vclock::Instant limit) {
  while (!ready_ && !ending_) {
    if (!Run(limit)) return GiveUp("the program printed no line that matches ready");
  }
  if (!ready_) EndedBefore("it was ready");
  return absl::OkStatus();
}

absl::Status ProcessAdapter::AwaitConnection(Channel& channel, vclock::Instant limit) {
  const bool connects_in_the_test =
      channel.spec.listens &&
      (!channel.spec.open || codec_.DecodeChange(channel.index, spec::Wording::Change::kConnect));
  if (channel.link.has_opened() || connects_in_the_test || ending_) return absl::OkStatus();
  if (channel.link.address().empty()) {
    RETURN_IF_ERROR(SetAddress(channel));
  }
  const vclock::Instant began = world_->Now();
  for (int looks = 0;; ++looks) {
    while (!ending_ && Run(std::nullopt)) {
    }
    if (channel.link.has_opened()) return absl::OkStatus();
    if (ending_) {
      EndedBefore(channel.spec.listens ? "it connected" : "it listened");
      return absl::OkStatus();
    }
    const absl::Status tried = TryConnection(channel);
    if (!absl::IsUnavailable(tried)) return tried;
    const vclock::Instant now = world_->Now();
    if (now >= limit) return GiveUp("there was no connection: " + std::string(tried.message()));
    const vclock::Duration least = looks < kExactLooks ? vclock::Duration() : (now - began) / 20;
    Run(std::min(std::max(world_->NextChange(), now + least), limit));
  }
}

absl::Status ProcessAdapter::TryConnection(Channel& channel) {
  if (channel.spec.listens) {
    return absl::UnavailableError("nothing connected to " + channel.link.address());
  }
  const absl::Status listener = channel.link.CheckListener();
  return listener.ok() && channel.spec.open ? Open(channel) : listener;
}

absl::Status ProcessAdapter::Open(Channel& channel) {
  absl::Status opened = channel.link.Open();
  if (opened.ok()) ShareTerminal(channel.link);
  return opened;
}

void ProcessAdapter::EndedBefore(const std::string& what) {
  if (!ending_ || ending_->kind == Observation::Kind::kOutput) {
    ending_ = {Observation::Kind::kFault, {}, "the program exited"};
  }
  ending_->text += " before " + what;
}

absl::Status ProcessAdapter::GiveUp(const std::string& what) const {
  const std::string limit = spec().sut.start_limit || spec().attached()
                                ? vclock::FormatDuration(StartLimit(spec()))
                                : "10 minutes";
  std::vector<std::string> clauses = {absl::StrCat("in ", limit, " ", what)};
  Diagnostics diagnostics = Diagnose();
  std::ranges::move(diagnostics.hints, std::back_inserter(clauses));
  if (!ready_ && !last_startup_line_.empty()) {
    clauses.push_back("its last line was " + last_startup_line_);
  } else if (!diagnostics.error_lines.empty()) {
    clauses.push_back("its last line on standard error was: " + diagnostics.error_lines.back());
  }
  return absl::FailedPreconditionError(absl::StrJoin(clauses, "; "));
}

}  // namespace lockstep::adapter
