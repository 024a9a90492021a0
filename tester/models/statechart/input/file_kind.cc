#include "tester/models/statechart/input/file_kind.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "pugixml.hpp"
#include "tester/text/xml_file.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"

namespace lockstep::statechart {
namespace {

constexpr size_t kStartBytes = size_t{64} << 10;

struct ProjectFormat {
  absl::string_view signs;  // Extensions, and names of root elements.
  absl::string_view advice;
};

constexpr auto kProjectFormats = std::to_array<ProjectFormat>({
    {".zargo .argo",
     "this is an ArgoUML project; write XMI with File > Export XMI, and name that file"},
    {".mdzip",
     "this is a packed MagicDraw or Cameo project; write XMI with File > Export To > UML 2.5 XMI "
     "File, or save the project as .mdxml, and name that file"},
    {".mdj",
     "this is a StarUML project; install StarUML's XMI extension, write XMI with File > Export > "
     "XMI Export, and name that file"},
    {"XPD:PROJECT",
     "this is a StarUML 1 project; write XMI with File > Export > XMI, and name that file"},
    {".eap .eapx .feap .qea .qeax",
     "this is an Enterprise Architect project; select the package, write XMI 2.1 with Publish > "
     "Export XMI, and name that file"},
    {".di .notation", "this holds only Papyrus's diagrams; name the .uml file beside it"},
});

}  // namespace

absl::StatusOr<FileKind> KindOfFile(const std::string& path, absl::string_view bytes) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  if (extension == ".toml") return FileKind::kSystem;
  // pugixml keeps what it has parsed when the text ends too soon.
  pugi::xml_document start;
  start.load_buffer(bytes.data(), std::min(bytes.size(), kStartBytes));
  const pugi::xml_node root = start.document_element();
  for (const auto& [signs, advice] : kProjectFormats) {
    if (!text::Lists(signs, extension) && !text::Lists(signs, root.name())) continue;
    return Invalid(advice);
  }
  const absl::string_view tag = text::LocalName(root.name());
  if (tag == "scxml") return FileKind::kScxml;
  if (tag == "XMI" || !root.attribute("xmlns:xmi").empty() ||
      absl::StartsWithIgnoreCase(root.name(), "uml:")) {
    return FileKind::kXmi;
  }
  if (extension == ".scxml") return FileKind::kScxml;
  return text::Lists(".uml .xmi .mdxml", extension) ? FileKind::kXmi : FileKind::kOther;
}

bool IsDesignFile(const std::string& path) {
  std::error_code unknown;
  // What is read from a pipe would be lost to the reader that comes next.
  const std::string start = std::filesystem::is_regular_file(path, unknown)
                                ? vclock::ReadStart(path, kStartBytes).value_or("")
                                : "";
  const absl::StatusOr<FileKind> kind = KindOfFile(path, start);
  return !kind.ok() || *kind != FileKind::kOther;
}

}  // namespace lockstep::statechart
