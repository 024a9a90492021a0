#include "tester/adapter/process/start.h"

#include <sys/epoll.h>

#include <cerrno>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "re2/re2.h"
#include "tester/adapter/process/process.h"
#include "tester/text/source.h"
#include "vclock/base/containers.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::adapter {
namespace {

using online::Observation;
using vclock::Descriptor;

// Up to here we look for a listener at each of the program's timeouts, and then ever more rarely.
constexpr int kExactLooks = 200;

vclock::Duration StartLimit(const spec::Spec& spec) {
  return spec.sut.start_limit.value_or(std::chrono::seconds(spec.attached() ? 10 : 600));
}

// The names in an address that only the `ready` line can fill.
std::vector<std::string> PrintedParts(const spec::Connection& connection, const Codec& codec) {
  std::vector<std::string> names;
  if (connection.address.empty()) return names;
  const RE2 placeholder(R"(\{(\w+)\})");
  re2::StringPiece rest = connection.address;
  for (std::string name; RE2::FindAndConsume(&rest, placeholder, &name);) {
    const bool printed = !connection.listens && codec.ReadyHasGroup(name);
    if (printed || !Placeholders::Has(name)) names.push_back(name);
  }
  return names;
}

absl::StatusOr<Codec> CheckedCodec(const spec::Spec& spec) {
  ASSIGN_OR_RETURN(Codec codec, Codec::Create(spec));
  for (const spec::Connection& connection : spec.connections) {
    for (const std::string& name : PrintedParts(connection, codec)) {
      if (!connection.listens && codec.ReadyHasGroup(name)) continue;
      return text::InvalidAt(
          connection.place, "{", name, "} is none of {port}, {port2} to {port9}, {dir} and {seed}",
          connection.listens ? "" : ", and ready has no group (?P<" + name + ">...)");
    }
  }
  return codec;
}

absl::Status CheckAttached(const spec::Spec& spec) {
  const auto refuse = [&](const std::string& place, const std::string& why) {
    return text::InvalidAt(place, "with no command the program must be running already, so " + why);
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

// Opens the connections round the start of the program, each as soon as it can be.
class Startup {
 public:
  explicit Startup(ProcessAdapter& program)
      : program_(program), traffic_(program.traffic()), spec_(traffic_.codec.spec()) {}

  absl::Status Run(const vclock::WorldOptions& options) {
    ASSIGN_OR_RETURN(vclock::Command command, program_.placeholders().CommandOf(spec_));
    std::array<Descriptor, 3> stdio;
    for (Connection& connection : program_.connections()) {
      RETURN_IF_ERROR(Prefixed(connection.spec().place, Prepare(connection, stdio)));
    }
    RETURN_IF_ERROR(program_.StartWorld(std::move(command), options, std::move(stdio)));
    limit_ = program_.world().Now() + StartLimit(spec_);
    RETURN_IF_ERROR(AwaitReady());
    for (Connection& connection : program_.connections()) {
      RETURN_IF_ERROR(Prefixed(connection.spec().place, AwaitConnection(connection)));
    }
    program_.StartModelTime();
    return absl::OkStatus();
  }

 private:
  bool ended() const { return traffic_.seen.last.has_value(); }

  absl::Status Prepare(Connection& connection, std::array<Descriptor, 3>& stdio) {
    const spec::Connection& spec = connection.spec();
    if (std::vector<std::string> words = spec.filter; !words.empty()) {
      for (std::string& word : words) word = program_.placeholders().Expand(word);
      RETURN_IF_ERROR(connection.AddFilter().Start(std::move(words), spec_.folder));
    }
    if (spec.is_console()) {
      ASSIGN_OR_RETURN(auto ends, connection.transport().MakeConsole());
      std::ranges::move(ends, stdio.begin());
      return absl::OkStatus();
    }
    if (!PrintedParts(spec, traffic_.codec).empty()) return absl::OkStatus();
    RETURN_IF_ERROR(SetAddress(connection));
    if (spec.listens) return connection.transport().Listen();
    const bool just_found_free = spec.has_port() && absl::EndsWith(spec.address, "}");
    return just_found_free ? absl::OkStatus() : connection.transport().endpoint().Vacate();
  }

  absl::Status SetAddress(Connection& connection) {
    const spec::Connection& spec = connection.spec();
    Captures printed;
    for (const std::string& name : PrintedParts(spec, traffic_.codec)) {
      printed["{" + name + "}"] = traffic_.ready.value_or(Captures())[name];
    }
    std::string address =
        program_.placeholders().Expand(absl::StrReplaceAll(spec.address, printed));
    if (!spec.has_port() && !absl::StartsWith(address, "@")) {
      address = std::filesystem::path(spec_.folder) / address;
    }
    return connection.transport().endpoint().Resolve(address, spec.outside || spec_.attached());
  }

  absl::Status AwaitReady() {
    while (!traffic_.ready && !ended()) {
      if (!program_.Run(limit_)) return GiveUp("the program printed no line that matches ready");
    }
    return traffic_.ready ? absl::OkStatus() : EndedBefore("it was ready");
  }

  absl::Status AwaitConnection(Connection& connection) {
    const spec::Connection& spec = connection.spec();
    Transport& transport = connection.transport();
    const bool connects_in_the_test =
        spec.listens && (!spec.open || connection.OutputOn(spec::Wording::Change::kConnect));
    if (transport.has_opened() || connects_in_the_test || ended()) return absl::OkStatus();
    if (transport.endpoint().text().empty()) RETURN_IF_ERROR(SetAddress(connection));
    vclock::World& world = program_.world();
    const vclock::Instant began = world.Now();
    for (int looks = 0;; ++looks) {
      while (!ended() && program_.Run(std::nullopt)) continue;
      if (transport.has_opened()) return absl::OkStatus();
      if (ended()) return EndedBefore(spec.listens ? "it connected" : "it listened");
      absl::Status tried =
          spec.listens
              ? absl::UnavailableError("nothing connected to " + transport.endpoint().text())
              : transport.endpoint().CheckListener();
      if (tried.ok() && spec.open) tried = connection.Open(world);
      if (!absl::IsUnavailable(tried)) return tried;
      const vclock::Instant now = world.Now();
      if (now >= limit_) return GiveUp("there was no connection: " + std::string(tried.message()));
      const vclock::Duration least = looks < kExactLooks ? vclock::Duration() : (now - began) / 20;
      program_.Run(std::min(std::max(world.NextChange(), now + least), limit_));
    }
  }

  // That is no error, but the test's first observation.
  absl::Status EndedBefore(const std::string& what) {
    Observation& end = *traffic_.seen.last;
    if (end.kind == Observation::Kind::kOutput) {
      end = {.kind = Observation::Kind::kFault, .text = "the program exited"};
    }
    end.text += " before " + what;
    return absl::OkStatus();
  }

  absl::Status GiveUp(const std::string& what) const {
    const std::string limit = spec_.sut.start_limit || spec_.attached()
                                  ? vclock::FormatDuration(StartLimit(spec_))
                                  : "10 minutes";
    std::vector<std::string> clauses = {absl::StrCat("in ", limit, " ", what)};
    Diagnosis diagnosis = program_.Diagnose();
    Extend(clauses, std::move(diagnosis.hints));
    if (!traffic_.ready && !traffic_.last_startup_line.empty()) {
      clauses.push_back("its last line was " + traffic_.last_startup_line);
    } else if (!diagnosis.error_lines.empty()) {
      clauses.push_back("its last line on standard error was: " + diagnosis.error_lines.back());
    }
    return absl::FailedPreconditionError(absl::StrJoin(clauses, "; "));
  }

  ProcessAdapter& program_;
  Traffic& traffic_;
  const spec::Spec& spec_;
  vclock::Instant limit_;
};

}  // namespace

absl::Status CheckProgram(const spec::Spec& spec) {
  // A monitor's spec starts no program, but is also read to replay its log.
  return spec.network_place().empty() ? CheckedCodec(spec).status() : absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<System>> StartProgram(const spec::Spec& spec,
                                                     online::Settings& settings,
                                                     const vclock::WorldOptions& world) {
  if (const std::string place = spec.network_place(); !place.empty()) {
    return text::InvalidAt(
        place, "this action is about a network's nodes, so the spec is a monitor for lockstep net");
  }
  ASSIGN_OR_RETURN(auto codec, CheckedCodec(spec));
  if (spec.attached()) {
    RETURN_IF_ERROR(CheckAttached(spec));
  } else if (spec.sut.command.empty()) {
    return text::InvalidAt(spec.path, "stdio and pty need a command in [sut]");
  }
  const bool virtual_time = world.clock == vclock::ClockKind::kVirtual && !spec.needs_host_clock();
  ASSIGN_OR_RETURN(auto placeholders, Placeholders::Choose(spec, settings.seed, virtual_time));
  Descriptor epoll(epoll_create1(EPOLL_CLOEXEC));
  if (!epoll.valid()) return absl::ErrnoToStatus(errno, "cannot make an epoll set");
  auto program =
      std::make_unique<ProcessAdapter>(std::move(placeholders), std::move(codec), std::move(epoll));
  RETURN_IF_ERROR(Startup(*program).Run(world));
  return program;
}

}  // namespace lockstep::adapter
