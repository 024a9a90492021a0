#include "tester/run/suite/folder.h"

#include <filesystem>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/models/timed/model/outline.h"
#include "tester/text/source.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"
#include "vclock/base/output_file.h"

namespace lockstep::suite {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIndexName = "suite.index";
constexpr size_t kMostBytes = 64 << 20;

std::string DigestOfModel(const model::Model& model) {
  std::string text;
  for (const std::string& file : model::FilesOf(model)) text += ReadText(file).value_or("");
  return Digest(text);
}

bool Exists(const fs::path& path) {
  std::error_code missing;
  return fs::exists(fs::symlink_status(path, missing));
}

struct Index {
  std::string model;                         // Its digest.
  std::map<std::string, std::string> files;  // Digests, by name.
};

absl::StatusOr<Index> ReadIndex(const fs::path& folder) {
  Index index;
  const std::string path = folder / kIndexName;
  if (!Exists(path)) return index;
  ASSIGN_OR_RETURN(const std::string text, ReadText(path));
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    const auto expected = [&](const char* what) {
      return text::InvalidAt(text::FileLine(path, number), "expected ", what);
    };
    if (++number == 1) {
      if (words == std::vector<std::string>{"lockstep-suite", "1"}) continue;
      return expected("'lockstep-suite 1', the only version that this reads");
    }
    if (words.size() == 2 && words[0] == "model") {
      index.model = words[1];
    } else if (words.size() == 3 && words[0] == "file" && !absl::StrContains(words[2], '/')) {
      index.files[words[2]] = words[1];
    } else if (!words.empty()) {
      return expected("'model DIGEST' or 'file DIGEST NAME'");
    }
  }
  return index;
}

absl::Status CheckNothingIsLost(const fs::path& folder, const Index& old, const Files& files) {
  const auto refusal = [&](const std::string& name, const char* why) {
    return absl::FailedPreconditionError(absl::StrCat(
        (folder / name).string(), why, "; rename or remove it, or choose another folder"));
  };
  for (const auto& [name, digest] : old.files) {
    if (Exists(folder / name) && Digest(ReadText(folder / name).value_or("")) != digest) {
      return refusal(name, " has been edited since it was generated");
    }
  }
  for (const auto& [name, text] : files) {
    if (!old.files.contains(name) && Exists(folder / name) &&
        ReadText(folder / name).value_or("\r") != text) {
      return refusal(name, " is in the way, and was not generated");
    }
  }
  return absl::OkStatus();
}

}  // namespace

// FNV-1a.
std::string Digest(absl::string_view bytes, bool is_text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) {
    if (!is_text || byte != '\r') hash = (hash ^ byte) * 0x100000001b3;
  }
  return absl::StrFormat("%016x", hash);
}

absl::StatusOr<std::string> ReadText(const std::string& path) {
  ASSIGN_OR_RETURN(std::string text, vclock::ReadFile(path, kMostBytes));
  std::erase(text, '\r');
  return std::string(absl::StripPrefix(text, "\xEF\xBB\xBF"));
}

absl::Status WriteFolder(const std::string& folder, const run::Setup& setup, Files files) {
  const fs::path root = folder;
  ASSIGN_OR_RETURN(const Index old, ReadIndex(root));
  RETURN_IF_ERROR(CheckNothingIsLost(root, old, files));
  std::string index = absl::StrCat("lockstep-suite 1\nmodel ", DigestOfModel(*setup.model), "\n");
  for (const auto& [name, text] : files) {
    absl::StrAppend(&index, "file ", Digest(text), " ", name, "\n");
  }
  files[kIndexName] = index;

  // All is written aside first, so that a full disk leaves the old suite whole.
  std::error_code error;
  fs::create_directories(root, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot write to " + folder);
  ASSIGN_OR_RETURN(const auto scratch, vclock::MakeScratchFolder(".drafts-", folder));
  const fs::path drafts = scratch->path();
  for (const auto& [name, text] : files) {
    RETURN_IF_ERROR(vclock::WriteWholeFile(drafts / name, text));
  }
  vclock::DeferEndingSignals();  // Half a suite is of no use.
  for (const auto& [name, digest] : old.files) {
    if (!error) fs::remove(root / name, error);
  }
  for (const auto& [name, text] : files) {
    if (!error) fs::rename(drafts / name, root / name, error);
  }
  return error ? absl::ErrnoToStatus(error.value(), "cannot write to " + folder) : absl::OkStatus();
}

absl::StatusOr<Folder> ReadFolder(const std::string& folder, const run::Setup& setup) {
  std::set<std::string> paths;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".test" && path.filename().string()[0] != '.') paths.insert(path);
  }
  if (error) return absl::ErrnoToStatus(error.value(), folder + ": cannot be read");
  if (paths.empty()) return absl::NotFoundError(folder + " has no tests: no file is named *.test");
  ASSIGN_OR_RETURN(const Index index, ReadIndex(folder));

  Folder read;
  for (const std::string& path : paths) {
    const absl::StatusOr<std::string> text = ReadText(path);
    ASSIGN_OR_RETURN(Test test, text.ok() ? ParseTest(*text, path, setup) : text.status());
    read.tests.push_back(std::move(test));
    read.digest = Digest(read.digest + *text);
  }
  if (!index.model.empty() && index.model != DigestOfModel(*setup.model)) {
    read.warnings.push_back(absl::StrCat("warning: ", setup.spec.model, " has changed since ",
                                         folder,
                                         " was generated, so the tests may cover less of it"));
  }
  for (const auto& [name, digest] : index.files) {
    if (const fs::path path = fs::path(folder) / name;
        path.extension() == ".test" && !Exists(path)) {
      read.warnings.push_back(absl::StrCat("warning: ", path.string(), " is missing"));
    }
  }
  return read;
}

}  // namespace lockstep::suite
