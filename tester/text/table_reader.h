// toml/ opens TOML files of limited size, and takes typed values out of their tables.
#ifndef TESTER_TEXT_TABLE_READER_H_
#define TESTER_TEXT_TABLE_READER_H_

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include "toml++/toml.h"

namespace lockstep::toml_file {

// It keeps the first error and reads on, so that no step needs a check. A PlacedText has the
// two strings `text` and `place`.
template <typename PlacedText>
class TableReader {
 public:
  explicit TableReader(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  const absl::Status& error() const { return error_; }

  std::string Place(const toml::source_region& source) const {
    return absl::StrCat(path_, ":", source.begin.line);
  }

  void Refuse(const std::string& place, absl::string_view message) {
    error_.Update(absl::InvalidArgumentError(absl::StrCat(place, ": ", message)));
  }

  void AllowKeys(const toml::table& table, absl::string_view where,
                 const std::vector<std::string>& known) {
    for (const auto& [key, value] : table) {
      const std::string name(key.str());
      if (std::ranges::count(known, name) > 0) continue;
      Refuse(Place(key.source()), absl::StrCat("unknown key '", name, "'; the keys ", where,
                                               " are ", absl::StrJoin(known, ", ")));
    }
  }

  std::optional<PlacedText> Text(const toml::table& table, const std::string& key) {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    if (node->is_string()) return PlacedText{node->as_string()->get(), Place(node->source())};
    Refuse(Place(node->source()), key + " must be a string in quotes");
    return std::nullopt;
  }

  std::vector<PlacedText> PlacedList(const toml::table& table, const std::string& key) {
    std::vector<PlacedText> texts;
    const toml::node* node = table.get(key);
    if (node == nullptr) return texts;
    const toml::array* items = node->as_array();
    if (items == nullptr || !(items->empty() || items->is_homogeneous(toml::node_type::string))) {
      Refuse(Place(node->source()), key + R"( must be a list of strings, such as ["a", "b"])");
      return texts;
    }
    for (const toml::node& item : *items) {
      texts.push_back({item.as_string()->get(), Place(item.source())});
    }
    return texts;
  }

  std::vector<std::string> List(const toml::table& table, const std::string& key) {
    std::vector<std::string> texts;
    for (const PlacedText& item : PlacedList(table, key)) texts.push_back(WithoutNul(item));
    return texts;
  }

  // For text that goes to the kernel, which would cut it short.
  std::string WithoutNul(const PlacedText& item) {
    if (absl::StrContains(item.text, '\0')) Refuse(item.place, "a NUL character cannot stand here");
    return item.text;
  }

  template <typename Value>
  Value Checked(const PlacedText& from, absl::StatusOr<Value> parsed) {
    if (parsed.ok()) return *std::move(parsed);
    Refuse(from.place, parsed.status().message());
    return {};
  }

  std::optional<bool> Flag(const toml::table& table, const std::string& key) {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    if (!node->is_boolean()) Refuse(Place(node->source()), key + " must be true or false");
    return node->value_exact<bool>();
  }

  template <typename Value>
  std::optional<Value> Number(const toml::table& table, const std::string& key, Value least,
                              Value most) {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    const std::optional<Value> number = node->is_number() ? node->value<Value>() : std::nullopt;
    if (number && *number >= least && *number <= most) return number;
    Refuse(Place(node->source()),
           absl::StrCat(key, " must be a ", std::is_integral_v<Value> ? "whole " : "",
                        "number from ", least, " to ", most));
    return std::nullopt;
  }

  // `header` is what stands between the double brackets.
  std::vector<const toml::table*> Tables(const toml::table& table, const std::string& key,
                                         const std::string& header) {
    std::vector<const toml::table*> tables;
    const toml::node* node = table.get(key);
    if (node == nullptr) return tables;
    const toml::array* items = node->as_array();
    if (items == nullptr || !(items->empty() || items->is_array_of_tables())) {
      Refuse(Place(node->source()),
             absl::StrCat("write each ", key, " as a table that starts with [[", header, "]]"));
      return tables;
    }
    for (const toml::node& item : *items) tables.push_back(item.as_table());
    return tables;
  }

 private:
  std::string path_;
  absl::Status error_;
};

}  // namespace lockstep::toml_file

#endif  // TESTER_TEXT_TABLE_READER_H_
