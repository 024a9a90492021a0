#include "tester/report/files.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>

#include "tester/report/page/page.h"
#include "vclock/base/errors.h"
#include "vclock/base/named_files.h"
#include "vclock/base/output_file.h"

namespace lockstep::report {
namespace {

using vclock::OutputFile;
using vclock::OutputKind;

struct FileFlag {
  const char* name;
  OutputKind kind;
  std::string Sinks::* path;
};

constexpr FileFlag kFileFlags[] = {{"--report", OutputKind::kPage, &Sinks::page},
                                   {"--junit", OutputKind::kJunit, &Sinks::junit},
                                   {"--results", OutputKind::kResults, &Sinks::results}};

struct FollowedFile {
  OutputKind kind{};                            // Of what is held.
  std::unique_ptr<vclock::TemporaryPath> held;  // An earlier file, which a forced end removes.
  std::unique_ptr<OutputFile> reserved;         // Until it is written.
  std::optional<junit::TestSuite> written;
};

std::map<std::string, FollowedFile> followed_files;  // By path.

void Discard(OutputKind kind, const std::string& path) {
  if (kind != OutputKind::kResults || !vclock::WriteWholeFile(path, "").ok()) {
    vclock::RemoveOutput(path);
  }
}

// Returns whether an earlier file was held.
bool StopHolding(FollowedFile& file) {
  if (file.held) file.held->Keep();
  return std::exchange(file.held, nullptr) != nullptr;
}

// The last value of the flag, which is taken out of `words`.
std::string TakeValue(const std::string& flag, std::vector<std::string>& words) {
  std::string value;
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (words[i] == flag && i + 1 < words.size()) {
      value = std::exchange(words[++i], "");
    } else if (words[i].starts_with(flag + "=")) {
      value = std::exchange(words[i], "").substr(flag.size() + 1);
    }
  }
  return value;
}

void AddErrorCase(const std::string& path, junit::TestSuite& suite) {
  if (vclock::StartOfFile(path).empty()) return;  // A pipe has had its say.
  suite.cases.push_back({"whole command", Verdict::kInconclusive, "other",
                         "lockstep ended in an error; see its standard error"});
  if (!vclock::WriteWholeFile(path, junit::AsXml(suite)).ok()) vclock::RemoveOutput(path);
}

}  // namespace

size_t Sinks::EventsNeeded() const { return NeedsPageData() ? page::kMostEvents : 0; }

void DiscardEarlierFile(const std::string& flag, const std::vector<std::string>& words) {
  const FileFlag* known = std::ranges::find(kFileFlags, flag, &FileFlag::name);
  if (known == std::end(kFileFlags)) return;
  std::vector<std::string> others = words;
  const std::string path = TakeValue(flag, others);
  if (path.empty() || !vclock::IsOutput(vclock::StartOfFile(path), known->kind)) return;
  const std::vector<std::string> named = vclock::FilesNamedBy(others);
  if (vclock::CheckOutput(flag, path, named).ok()) return Discard(known->kind, path);
  if (vclock::CheckOutput(flag, path, {}, named).ok()) {
    followed_files[path] = {known->kind, std::make_unique<vclock::TemporaryPath>(path)};
  }
}

absl::Status ReserveFiles(const Sinks& sinks, std::vector<std::string> sources,
                          const std::vector<std::string>& named,
                          const std::vector<std::pair<const char*, std::string>>& others) {
  for (const auto& [flag, path] : others) {
    RETURN_IF_ERROR(vclock::CheckOutput(flag, path, sources, named));
    sources.push_back(path);
  }
  for (const FileFlag& flag : kFileFlags) {
    RETURN_IF_ERROR(ReserveFile(flag.name, sinks.*flag.path, sources, named));
    sources.push_back(sinks.*flag.path);
  }
  return absl::OkStatus();
}

absl::Status ReserveFile(const char* flag, const std::string& path,
                         const std::vector<std::string>& sources,
                         const std::vector<std::string>& named) {
  if (path.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(vclock::CheckOutput(flag, path, sources, named));
  auto file = OutputFile::Prepare(path, OutputFile::Mode::kWhole);
  if (!file.ok()) {
    return Invalid(flag, " ", file.status().message());
  }
  followed_files[path].reserved = *std::move(file);
  return absl::OkStatus();
}

absl::Status WriteReserved(const std::string& path, const std::string& text) {
  FollowedFile& file = followed_files[path];
  const std::unique_ptr<OutputFile> output = std::move(file.reserved);
  if (!output) return vclock::WriteWholeFile(path, text);  // A stream that two flags share.
  output->Write(text);
  absl::Status status = output->Close();
  if (status.ok() || output->WasOpened()) StopHolding(file);
  return status;
}

absl::Status WriteReserved(const std::string& path, junit::TestSuite suite) {
  RETURN_IF_ERROR(WriteReserved(path, junit::AsXml(suite)));
  followed_files[path].written = std::move(suite);
  return absl::OkStatus();
}

void ReleaseFiles(bool in_error) {
  for (auto& [path, file] : followed_files) {
    if (StopHolding(file) && !(file.reserved && file.reserved->WasOpened())) {
      Discard(file.kind, path);
    }
    if (in_error && file.written) AddErrorCase(path, *file.written);
  }
}

}  // namespace lockstep::report
