// An FMU's file is a zip archive. Only this source uses libzip.
#ifndef TESTER_ADAPTER_FMI_HOST_ARCHIVE_H_
#define TESTER_ADAPTER_FMI_HOST_ARCHIVE_H_

#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace lockstep::fmi {

inline constexpr int64_t kMostEntries = 20'000;
inline constexpr uint64_t kMostUnpackedBytes = uint64_t{1} << 30;

// Writes only folders and plain files, all inside `folder`, and nothing if the archive's list
// breaks a rule. An error is a clause about the archive.
absl::Status Unpack(const std::string& archive, const std::filesystem::path& folder,
                    absl::FunctionRef<void()> on_progress);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_ARCHIVE_H_
