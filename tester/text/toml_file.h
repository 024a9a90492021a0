// Opens TOML files of limited size, and takes typed values out of their tables.
#ifndef TESTER_TEXT_TOML_FILE_H_
#define TESTER_TEXT_TOML_FILE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/text/source.h"

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#define TOML_HEADER_ONLY 0  // Its parser is compiled once, in toml_file.cc.
#include "toml++/toml.h"

namespace lockstep::text {

// `kind` names the file in errors: "spec", say. ParseToml() refuses a text that is too large.
absl::StatusOr<std::string> ReadTomlText(const std::string& path, absl::string_view kind);
absl::StatusOr<toml::table> ParseToml(absl::string_view text, const std::string& path,
                                      absl::string_view kind);

// It keeps the first error and reads on, so that no step needs a check.
class TableReader {
 public:
  explicit TableReader(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  const absl::Status& error() const { return error_; }

  std::string Place(const toml::source_region& source) const;
  std::string Place(const toml::table& table, const std::string& key) const;  // Or else the file.

  // The message is given in parts, as for absl::StrCat.
  void Refuse(const std::string& place, const auto&... message) {
    error_.Update(InvalidAt(place, message...));
  }
  void Refuse(const toml::node& node, const auto&... message) {
    Refuse(Place(node.source()), message...);
  }

  void AllowKeys(const toml::table& table, absl::string_view where,
                 const std::vector<std::string>& known);

  std::optional<PlacedText> Text(const toml::table& table, const std::string& key);
  std::vector<PlacedText> PlacedList(const toml::table& table, const std::string& key);
  std::vector<std::string> List(const toml::table& table, const std::string& key);
  std::optional<bool> Flag(const toml::table& table, const std::string& key);

  // One that can be opened as it is. A relative one starts at this file's folder.
  std::optional<std::string> Path(const toml::table& table, const std::string& key);

  // Empty if the key is missing, or is no table. The error then says "KEY must be FORM".
  const toml::table& Table(const toml::table& table, const std::string& key,
                           absl::string_view form);

  // `header` is what stands between the double brackets.
  std::vector<const toml::table*> Tables(const toml::table& table, const std::string& key,
                                         const std::string& header);

  // For text that goes to the kernel, which would cut it short.
  std::string WithoutNul(const PlacedText& item);

  template <typename Value>
  Value Checked(const PlacedText& from, absl::StatusOr<Value> parsed) {
    if (parsed.ok()) return *std::move(parsed);
    Refuse(from.place, parsed.status().message());
    return {};
  }

  // What `parse` makes of the key's string, if there is one.
  template <typename Value, typename Argument>
  std::optional<Value> Parsed(const toml::table& table, const std::string& key,
                              absl::StatusOr<Value> (*parse)(Argument)) {
    const std::optional<PlacedText> text = Text(table, key);
    return text ? std::optional(Checked(*text, parse(text->text))) : std::nullopt;
  }

  template <typename Value>
  std::optional<Value> Number(const toml::table& table, const std::string& key, Value least,
                              Value most) {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    const std::optional<Value> number = node->is_number() ? node->value<Value>() : std::nullopt;
    if (number && *number >= least && *number <= most) return number;
    Refuse(*node, key, " must be a ", std::is_integral_v<Value> ? "whole " : "", "number from ",
           least, " to ", most);
    return std::nullopt;
  }

 private:
  std::string path_;
  absl::Status error_;
};

}  // namespace lockstep::text

#endif  // TESTER_TEXT_TOML_FILE_H_
