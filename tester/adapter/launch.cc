#include "tester/adapter/launch.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "vclock/descriptor.h"

namespace lockstep::adapter {
namespace {

namespace fs = std::filesystem;

bool Uses(const spec::SystemUnderTest& sut, absl::string_view placeholder) {
  const auto has = [&](const std::string& text) { return absl::StrContains(text, placeholder); };
  return std::ranges::any_of(sut.command, has) || std::ranges::any_of(sut.environment, has) ||
         has(sut.cwd.value_or(""));
}

absl::StatusOr<int> FindFreePort() {
  const vclock::Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) {
    return absl::ErrnoToStatus(errno, "cannot find a free port for {port}");
  }
  return ntohs(address.sin_port);
}

fs::path Absolute(const fs::path& path) {
  std::error_code ignored;  // Starting the command will report what is wrong.
  return fs::absolute(path, ignored);
}

absl::StatusOr<std::string> MakeScratchFolder() {
  std::error_code error;
  std::string name = Absolute(fs::temp_directory_path(error) / "lockstep-XXXXXX");
  if (!error && mkdtemp(name.data()) != nullptr) return name;
  return absl::ErrnoToStatus(error ? error.value() : errno,
                             "cannot make a folder for {dir} in TMPDIR");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Launch>> Launch::Prepare(const spec::Spec& spec, uint64_t seed) {
  const spec::SystemUnderTest& sut = spec.sut;
  auto launch = std::make_unique<Launch>();
  const absl::StatusOr<int> port = Uses(sut, "{port}") ? FindFreePort() : 0;
  if (!port.ok()) return port.status();
  if (Uses(sut, "{dir}")) {
    const absl::StatusOr<std::string> folder = MakeScratchFolder();
    if (!folder.ok()) return folder.status();
    launch->scratch_folder_ = *folder;
  }
  const auto expand = [&](const std::string& text) {
    return absl::StrReplaceAll(text, {{"{port}", absl::StrCat(*port)},
                                      {"{dir}", launch->scratch_folder_},
                                      {"{seed}", absl::StrCat(seed)}});
  };

  vclock::Command& command = launch->command_;
  std::ranges::transform(sut.command, std::back_inserter(command.arguments), expand);
  std::ranges::transform(sut.environment, std::back_inserter(command.extra_environment), expand);
  command.directory = sut.command_folder;
  if (sut.cwd) {
    command.directory = fs::path(spec.folder) / expand(*sut.cwd);
    std::error_code ignored;
    if (!fs::is_directory(command.directory, ignored)) {
      return absl::NotFoundError("cwd in [sut] is '" + command.directory + "', which is no folder");
    }
    std::string& program = command.arguments.front();
    if (absl::StrContains(program, '/')) program = Absolute(fs::path(sut.command_folder) / program);
  }
  return launch;
}

Launch::~Launch() {
  std::error_code ignored;
  if (!scratch_folder_.empty()) fs::remove_all(scratch_folder_, ignored);
}

}  // namespace lockstep::adapter
