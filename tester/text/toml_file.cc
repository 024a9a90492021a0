#define TOML_IMPLEMENTATION
#include "tester/text/toml_file.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "vclock/base/files.h"

namespace lockstep::text {

constexpr size_t kMaxTomlBytes = size_t{1} << 20;
constexpr size_t kMaxLineBytes = size_t{16} << 10;  // toml++ recurses for each dot in a key.

absl::StatusOr<std::string> ReadTomlText(const std::string& path, absl::string_view kind) {
  return vclock::ReadStart(path, kMaxTomlBytes + 1, absl::StrCat(path, ": cannot read the ", kind));
}

absl::StatusOr<toml::table> ParseToml(absl::string_view text, const std::string& path,
                                      absl::string_view kind) {
  if (text.size() > kMaxTomlBytes) {
    return InvalidAt(path, "a ", kind, " can have 1 MiB at most");
  }
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (line.size() <= kMaxLineBytes) continue;
    return InvalidAt(FileLine(path, number), "a line of a ", kind, " can have 16 KiB at most");
  }
  toml::parse_result parsed = toml::parse(std::string_view(text.data(), text.size()));
  if (parsed) return std::move(parsed).table();
  return InvalidAt(
      FileLine(path, parsed.error().source().begin.line), "a ", kind,
      " is TOML in UTF-8, and this is not: ", std::string(parsed.error().description()));
}

std::string TableReader::Place(const toml::source_region& source) const {
  return FileLine(path_, source.begin.line);
}

std::string TableReader::Place(const toml::table& table, const std::string& key) const {
  return table.contains(key) ? Place(table.get(key)->source()) : path_;
}

void TableReader::AllowKeys(const toml::table& table, absl::string_view where,
                            const std::vector<std::string>& known) {
  for (const auto& [key, value] : table) {
    const std::string name(key.str());
    if (std::ranges::count(known, name) > 0) continue;
    Refuse(Place(key.source()), "unknown key '", name, "'; the keys ", where, " are ",
           absl::StrJoin(known, ", "));
  }
}

std::optional<PlacedText> TableReader::Text(const toml::table& table, const std::string& key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return std::nullopt;
  if (node->is_string()) return PlacedText{node->as_string()->get(), Place(node->source())};
  Refuse(*node, key + " must be a string in quotes");
  return std::nullopt;
}

std::optional<std::string> TableReader::Path(const toml::table& table, const std::string& key) {
  const std::optional<PlacedText> name = Text(table, key);
  if (!name) return std::nullopt;
  return std::filesystem::path(path_).parent_path() / WithoutNul(*name);
}

const toml::table& TableReader::Table(const toml::table& table, const std::string& key,
                                      absl::string_view form) {
  static const toml::table& none = *new toml::table;
  if (const toml::table* inner = table.get_as<toml::table>(key)) return *inner;
  if (table.contains(key)) Refuse(Place(table, key), key, " must be ", form);
  return none;
}

std::vector<PlacedText> TableReader::PlacedList(const toml::table& table, const std::string& key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return {};
  const toml::array* items = node->as_array();
  if (items == nullptr || !(items->empty() || items->is_homogeneous(toml::node_type::string))) {
    Refuse(*node, key + R"( must be a list of strings, such as ["a", "b"])");
    return {};
  }
  return Map(*items, [&](const toml::node& item) {
    return PlacedText{item.as_string()->get(), Place(item.source())};
  });
}

std::vector<std::string> TableReader::List(const toml::table& table, const std::string& key) {
  return Map(PlacedList(table, key), [&](const PlacedText& item) { return WithoutNul(item); });
}

std::string TableReader::WithoutNul(const PlacedText& item) {
  if (absl::StrContains(item.text, '\0')) Refuse(item.place, "a NUL character cannot stand here");
  return item.text;
}

std::optional<bool> TableReader::Flag(const toml::table& table, const std::string& key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_boolean()) Refuse(*node, key + " must be true or false");
  return node->value_exact<bool>();
}

std::vector<const toml::table*> TableReader::Tables(const toml::table& table,
                                                    const std::string& key,
                                                    const std::string& header) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return {};
  const toml::array* items = node->as_array();
  if (items == nullptr || !(items->empty() || items->is_array_of_tables())) {
    Refuse(*node, "write each ", key, " as a table that starts with [[", header, "]]");
    return {};
  }
  return Map(*items, [](const toml::node& item) { return item.as_table(); });
}

}  // namespace lockstep::text
