#include "tester/run/sources.h"

#include <algorithm>
#include <filesystem>

#include "tester/run/usage.h"
#include "vclock/base/named_files.h"

namespace lockstep::run {

std::vector<std::string> ProgramFilesOf(const spec::Spec& spec) {
  const spec::SystemUnderTest& sut = spec.sut;
  std::vector<std::string> files;
  const auto add = [&](const std::vector<std::string>& words, const std::string& folder) {
    std::ranges::move(vclock::FilesNamedBy(words, folder, sut.environment),
                      std::back_inserter(files));
  };
  add(sut.command, sut.command_folder);
  if (sut.cwd) add(sut.command, std::filesystem::path(spec.folder) / *sut.cwd);
  for (const spec::Connection& connection : spec.connections) {
    if (!connection.filter.empty()) add(connection.filter, spec.folder);
  }
  return files;
}

std::vector<std::string> SourcesOf(const Setup& setup) {
  std::vector<std::string> sources = FilesOf(setup);
  sources.push_back(setup.spec.model);
  return sources;
}

}  // namespace lockstep::run
