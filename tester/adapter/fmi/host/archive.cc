// An FMU's file is a zip archive. Only this source uses libzip.
#include <sys/stat.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "tester/adapter/fmi/host/unpacked.h"
#include "vclock/base/errors.h"

namespace lockstep::fmi {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMostEntries = 20'000;
constexpr uint64_t kMostUnpackedBytes = uint64_t{1} << 30;

struct Entry {
  fs::path path;
  uint64_t size = 0;
};

absl::Status BadEntry(const fs::path& path, absl::string_view why) {
  return Invalid("its entry '", absl::Utf8SafeCHexEscape(path.string()), "' ", why);
}

bool IsLink(zip_t* zip, int64_t index) {
  uint8_t system = 0;
  uint32_t attributes = 0;
  return zip_file_get_external_attributes(zip, index, 0, &system, &attributes) == 0 &&
         system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16);
}

absl::StatusOr<std::vector<Entry>> ListEntries(zip_t* zip) {
  const int64_t count = zip_get_num_entries(zip, 0);
  if (count > kMostEntries) return Invalid("it has more than 20,000 entries");
  std::vector<Entry> entries;
  uint64_t room = kMostUnpackedBytes;
  for (int64_t index = 0; index < count; ++index) {
    zip_stat_t listed;
    if (zip_stat_index(zip, index, 0, &listed) != 0) return absl::DataLossError(zip_strerror(zip));
    // Some exporters on Windows write backslashes.
    const fs::path path = absl::StrReplaceAll(listed.name, {{"\\", "/"}});
    if (path.is_absolute() || std::ranges::count(path, fs::path("..")) > 0) {
      return BadEntry(path, "has a path that leads out of the archive");
    }
    if (IsLink(zip, index)) return BadEntry(path, "is a symbolic link");
    if (listed.size > room) return Invalid("it unpacks to more than 1 GiB");
    room -= listed.size;
    entries.push_back({path, listed.size});
  }
  return entries;
}

absl::Status Extract(zip_t* zip, size_t index, const Entry& entry, const fs::path& folder,
                     absl::FunctionRef<void()> on_progress) {
  const auto refuse = [&](const std::string& why) {
    return BadEntry(entry.path, "cannot be unpacked: " + why);
  };
  const fs::path target = folder / entry.path;
  std::error_code error;
  fs::create_directories(target.parent_path(), error);
  if (error) return refuse(error.message());
  if (!target.has_filename()) return absl::OkStatus();

  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> packed(zip_fopen_index(zip, index, 0),
                                                                 zip_fclose);
  if (packed == nullptr) return refuse(zip_strerror(zip));
  std::ofstream file(target, std::ios::binary);
  std::array<char, size_t{64} << 10> buffer;  // NOLINT(*-member-init): zip_fread() fills it.
  for (uint64_t left = entry.size; file; on_progress()) {
    const int64_t size = zip_fread(packed.get(), buffer.data(), buffer.size());
    if (size < 0) return refuse(zip_file_strerror(packed.get()));
    if (size == 0) break;
    if (std::cmp_greater(size, left)) return refuse("it is larger than the archive says");
    left -= size;
    file.write(buffer.data(), size);
  }
  if (!file.flush()) return refuse(std::generic_category().message(errno));
  fs::permissions(target, fs::perms::owner_all, error);  // An FMU may run its own resources.
  return absl::OkStatus();
}

}  // namespace

absl::Status Unpack(const std::string& archive, const fs::path& folder,
                    absl::FunctionRef<void()> on_progress) {
  std::error_code error;
  if (!fs::is_regular_file(archive, error)) {
    return absl::NotFoundError("cannot read the FMU: " +
                               (error ? error.message() : "it is not a file"));
  }
  int code = 0;
  const std::unique_ptr<zip_t, void (*)(zip_t*)> zip(zip_open(archive.c_str(), ZIP_RDONLY, &code),
                                                     zip_discard);
  if (zip == nullptr) {
    zip_error_t reason;
    zip_error_init_with_code(&reason, code);
    const std::string text = zip_error_strerror(&reason);
    zip_error_fini(&reason);
    return Invalid("cannot open the FMU as a zip archive: " + text);
  }
  ASSIGN_OR_RETURN(const std::vector<Entry> entries, ListEntries(zip.get()));
  for (size_t index = 0; index < entries.size(); ++index) {
    RETURN_IF_ERROR(Extract(zip.get(), index, entries[index], folder, on_progress));
  }
  return absl::OkStatus();
}

}  // namespace lockstep::fmi
