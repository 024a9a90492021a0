// Opens XML files for the readers of other tools' formats: any encoding, limits of size and
// depth, and a line for each element. Nothing is fetched, and no entity of a DTD is expanded.
#ifndef TESTER_TEXT_XML_FILE_H_
#define TESTER_TEXT_XML_FILE_H_

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "pugixml.hpp"
#include "tester/text/encoding.h"
#include "tester/text/source.h"

namespace lockstep::text {

inline constexpr size_t kMaxXmlBytes = size_t{64} << 20;
inline constexpr int kMaxXmlDepth = 400;  // Of elements, so that readers may recurse.

// Errors are ready to print: they start with "FILE:LINE: " or "FILE: ".
class XmlFile {
 public:
  static absl::StatusOr<XmlFile> Read(const std::string& path);

  // The same for the bytes of a file. `path` is only used in messages.
  static absl::StatusOr<XmlFile> Parse(absl::string_view bytes, const std::string& path);

  const std::string& path() const { return path_; }

  // Its text is valid UTF-8. Nodes stay valid when the file is moved.
  pugi::xml_node root() const { return document_->document_element(); }

  int Line(pugi::xml_node node) const { return lines_.At(node.offset_debug()); }
  std::string Place(pugi::xml_node node) const { return FileLine(path_, Line(node)); }
  Source SourceOf(pugi::xml_node element) const;  // Its text, and where that starts.
  absl::Status ErrorAt(pugi::xml_node node, const auto&... message) const {
    return InvalidAt(Place(node), message...);
  }

 private:
  XmlFile() = default;

  std::string path_;
  LineIndex lines_;
  std::unique_ptr<pugi::xml_document> document_;
};

// All the text and CDATA in an element, which may be missing.
std::string TextIn(pugi::xml_node element);

// "State" for "uml:State".
absl::string_view LocalName(absl::string_view name);

// For a list with blanks between its words, as an attribute may be.
std::vector<std::string> WordsOf(absl::string_view list);
bool Lists(absl::string_view list, absl::string_view word);

}  // namespace lockstep::text

#endif  // TESTER_TEXT_XML_FILE_H_
