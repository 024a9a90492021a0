// The folder of a suite. Its index lists the files that were generated, each with a digest, so
// that a later suite replaces just those.
#ifndef TESTER_RUN_SUITE_FOLDER_H_
#define TESTER_RUN_SUITE_FOLDER_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/run/suite/test.h"

namespace lockstep::suite {

using Files = std::map<std::string, std::string>;  // Texts, by their names in the folder.

// Without a byte-order mark or carriage returns.
absl::StatusOr<std::string> ReadText(const std::string& path);

// Is the same on every machine. A text's line ends do not count, since checkouts change them.
std::string Digest(absl::string_view bytes, bool is_text = true);

// Changes nothing if that would cost a file that was not generated, or has been edited since.
absl::Status WriteFolder(const std::string& folder, const run::Setup& setup, Files files);

struct Folder {
  std::vector<Test> tests;  // All files named *.test, in order.
  std::string digest;       // Of those.
  std::vector<std::string> warnings;
};

absl::StatusOr<Folder> ReadFolder(const std::string& folder, const run::Setup& setup);

}  // namespace lockstep::suite

#endif  // TESTER_RUN_SUITE_FOLDER_H_
