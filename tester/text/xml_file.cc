#include "tester/text/xml_file.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"

namespace lockstep::text {
namespace {

struct DepthCheck : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    last = node;
    return depth() < kMaxXmlDepth;
  }

  pugi::xml_node last;
};

}  // namespace

std::string TextIn(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node piece : element.children()) text += piece.value();
  return text;
}

Source XmlFile::SourceOf(pugi::xml_node element) const {
  const auto has_text = [](pugi::xml_node piece) { return *piece.value() != '\0'; };
  const pugi::xml_node first = element.find_child(has_text);
  return {path_, Line(first.empty() ? element : first), TextIn(element)};
}

absl::string_view LocalName(absl::string_view name) { return name.substr(name.rfind(':') + 1); }

std::vector<std::string> WordsOf(absl::string_view list) {
  return absl::StrSplit(list, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
}

bool Lists(absl::string_view list, absl::string_view word) {
  return absl::c_linear_search(absl::StrSplit(list, ' '), word);
}

absl::StatusOr<XmlFile> XmlFile::Read(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, vclock::ReadFile(path, kMaxXmlBytes));
  return Parse(bytes, path);
}

absl::StatusOr<XmlFile> XmlFile::Parse(absl::string_view bytes, const std::string& path) {
  RETURN_IF_ERROR(vclock::CheckFileSize(bytes, path, kMaxXmlBytes));
  ASSIGN_OR_RETURN(const std::string text, ToUtf8(bytes, path));

  XmlFile file;
  file.path_ = path;
  file.lines_ = LineIndex(text);
  file.document_ = std::make_unique<pugi::xml_document>();
  const pugi::xml_parse_result parsed = file.document_->load_buffer(
      text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    return InvalidAt(FileLine(path, file.lines_.At(parsed.offset)),
                     "not valid XML: " + absl::AsciiStrToLower(parsed.description()));
  }
  if (DepthCheck check; !file.document_->traverse(check)) {
    return file.ErrorAt(check.last, "elements are nested more than ", kMaxXmlDepth, " deep");
  }
  return file;
}

}  // namespace lockstep::text
