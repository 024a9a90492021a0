#include "tester/adapter/process/placeholders.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "vclock/base/containers.h"
#include "vclock/base/errors.h"
#include "vclock/base/port_claim.h"
#include "vclock/page/mix.h"

namespace lockstep::adapter {
namespace {

namespace fs = std::filesystem;

constexpr int kLowestPort = 10'000;
constexpr int kPortCount = 65'536 - kLowestPort;
constexpr std::array kPortNames = {"port",  "port2", "port3", "port4", "port5",
                                   "port6", "port7", "port8", "port9"};

bool Uses(const spec::Spec& spec, absl::string_view placeholder) {
  const auto has = [&](const std::string& text) { return absl::StrContains(text, placeholder); };
  return std::ranges::any_of(spec.sut.command, has) ||
         std::ranges::any_of(spec.sut.environment, has) || has(spec.sut.cwd.value_or("")) ||
         std::ranges::any_of(spec.connections, [&](const spec::Connection& connection) {
           return has(connection.address) || std::ranges::any_of(connection.filter, has);
         });
}

// At every address, for TCP and for UDP.
bool IsFree(int port, bool virtual_time) {
  for (const int type : {SOCK_STREAM, SOCK_DGRAM}) {
    const sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(port)};
    const sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    const auto taken = [&](int family, const auto& address) {
      const vclock::Descriptor probe(socket(family, type | SOCK_CLOEXEC, 0));
      const int reuses = virtual_time && type == SOCK_STREAM ? 1 : 0;
      setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &reuses, sizeof reuses);
      return bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
             errno == EADDRINUSE;
    };
    if (taken(AF_INET, four) || taken(AF_INET6, six)) return false;
  }
  return true;
}

// Ports that the kernel hands out by itself come last, since it could do so before the program
// binds.
absl::StatusOr<int> ClaimFreePort(uint64_t seed, bool virtual_time, vclock::Descriptor& claim) {
  const vclock::EphemeralRange ephemeral;
  const int64_t start = vclock::Spread(seed, kPortCount);
  for (int i = 0; i < 2 * kPortCount; ++i) {
    const int port = kLowestPort + static_cast<int>((start + i * int64_t{7919}) % kPortCount);
    if (i < kPortCount && port >= ephemeral.first && port <= ephemeral.last) continue;
    std::optional<vclock::Descriptor> name = vclock::ClaimPort(port);
    if (!name) continue;
    claim = *std::move(name);
    if (!claim.valid()) break;
    if (IsFree(port, virtual_time)) return port;
  }
  return absl::ErrnoToStatus(errno, "cannot find a free port for {port}");
}

}  // namespace

bool Placeholders::Has(const std::string& name) {
  return name == "dir" || name == "seed" || std::ranges::count(kPortNames, name) > 0;
}

absl::StatusOr<Placeholders> Placeholders::Choose(const spec::Spec& spec, uint64_t seed,
                                                  bool virtual_time) {
  Placeholders chosen;
  chosen.values_["{seed}"] = absl::StrCat(seed);
  for (const char* name : kPortNames) {
    const std::string placeholder = absl::StrCat("{", name, "}");
    if (!Uses(spec, placeholder)) continue;
    ASSIGN_OR_RETURN(const int port,
                     ClaimFreePort(seed, virtual_time, chosen.port_claims_.emplace_back()));
    chosen.values_[placeholder] = absl::StrCat(port);
  }
  if (!Uses(spec, "{dir}")) return chosen;
  ASSIGN_OR_RETURN(chosen.scratch_folder_, vclock::MakeSeededFolder(seed));
  chosen.values_["{dir}"] = chosen.scratch_folder_->path();
  return chosen;
}

std::string Placeholders::Expand(const std::string& text) const {
  return absl::StrReplaceAll(text, values_);
}

absl::StatusOr<vclock::Command> Placeholders::CommandOf(const spec::Spec& spec) const {
  const spec::SystemUnderTest& sut = spec.sut;
  vclock::Command command;
  if (sut.command.empty()) return command;
  const auto expand = [&](const std::string& text) { return Expand(text); };
  command.arguments = Map(sut.command, expand);
  command.extra_environment = Map(sut.environment, expand);
  command.directory = sut.command_folder;
  if (sut.cwd) {
    command.directory = fs::path(spec.folder) / expand(*sut.cwd);
    std::error_code ignored;  // Starting the command will report what is wrong with its path.
    if (!fs::is_directory(command.directory, ignored)) {
      return absl::NotFoundError("cwd in [sut] is '" + command.directory + "', which is no folder");
    }
    std::string& program = command.arguments.front();
    if (absl::StrContains(program, '/')) {
      program = fs::absolute(fs::path(sut.command_folder) / program, ignored);
    }
  }
  return command;
}

}  // namespace lockstep::adapter
