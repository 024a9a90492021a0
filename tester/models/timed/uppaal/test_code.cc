#include "tester/models/timed/uppaal/test_code.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "tester/text/xml_file.h"

namespace lockstep::uppaal {
namespace {

TestCode::Snippet Label(const text::LineIndex& lines, pugi::xml_node owner, const char* kind) {
  const pugi::xml_node label = owner.find_child_by_attribute("label", "kind", kind);
  if (label.empty()) return {};
  return {text::TextIn(label), lines.At(label.offset_debug())};
}

// Edges come in the compiler's order: one into a branchpoint gives one for each branch.
TestCode::Process ReadProcess(const text::LineIndex& lines, pugi::xml_node element) {
  const auto end_of = [](pugi::xml_node edge, const char* end) {
    return edge.child(end).attribute("ref").value();
  };
  const auto branchpoint = [&](pugi::xml_node edge, const char* end) {
    return element.find_child_by_attribute("branchpoint", "id", end_of(edge, end));
  };
  TestCode::Process process;
  for (const pugi::xml_node location : element.children("location")) {
    process.entries.push_back(Label(lines, location, "testcodeEnter"));
    process.exits.push_back(Label(lines, location, "testcodeExit"));
  }
  for (const pugi::xml_node edge : element.children("transition")) {
    if (!branchpoint(edge, "source").empty()) continue;
    const TestCode::Snippet own = Label(lines, edge, "testcode");
    const pugi::xml_node fork = branchpoint(edge, "target");
    if (fork.empty()) {
      process.edges.push_back(own);
      continue;
    }
    for (const pugi::xml_node branch : element.children("transition")) {
      if (branchpoint(branch, "source") != fork) continue;
      const TestCode::Snippet rest = Label(lines, branch, "testcode");
      const char* between = own.text.empty() || rest.text.empty() ? "" : "\n";
      process.edges.push_back({own.text + between + rest.text, std::max(own.line, rest.line)});
    }
  }
  return process;
}

void ReadSettings(absl::string_view text, TestCode& code) {
  for (size_t start = text.find("/**"); start != absl::string_view::npos;
       start = text.find("/**")) {
    text = absl::StripLeadingAsciiWhitespace(text.substr(start + 3));
    absl::string_view line = text.substr(0, text.find("*/"));
    if (absl::ConsumePrefix(&line, "TEST_FILENAME")) {
      code.file_name = std::string(absl::StripAsciiWhitespace(line));
    } else if (absl::ConsumePrefix(&line, "TEST_FILEEXT")) {
      code.extension = std::string(absl::StripAsciiWhitespace(line));
    } else if (const bool prefix = absl::ConsumePrefix(&line, "TEST_PREFIX");
               prefix || absl::ConsumePrefix(&line, "TEST_POSTFIX")) {
      text.remove_prefix(line.end() - text.begin());
      line = line.substr(0, line.find_last_not_of(" \t") + 1);
      line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
      (prefix ? code.prefix : code.postfix) = std::string(absl::StripPrefix(line, "\n"));
    }
  }
}

}  // namespace

absl::StatusOr<TestCode> ReadTestCode(const model::Model& model) {
  const std::string& source = model.sources.front().text;
  const text::LineIndex lines(source);
  pugi::xml_document xml;
  xml.load_buffer(source.data(), source.size(), pugi::parse_default, pugi::encoding_utf8);
  const pugi::xml_node root = xml.child("nta");
  TestCode code;
  bool any = false;
  for (const model::Process& process : model.processes) {
    const pugi::xml_node element = root.find_child([&](pugi::xml_node child) {
      return absl::StripAsciiWhitespace(child.child_value("name")) == process.template_name;
    });
    TestCode::Process& own = code.processes.emplace_back(ReadProcess(lines, element));
    // A process that is written as text has no labels.
    own.entries.resize(process.locations.size());
    own.exits.resize(process.locations.size());
    own.edges.resize(process.edges.size());
    for (const auto* snippets : {&own.entries, &own.exits, &own.edges}) {
      for (const TestCode::Snippet& snippet : *snippets) any = any || !snippet.text.empty();
    }
  }
  if (!any) return absl::NotFoundError(model.file + ": no location or edge has test code");
  ReadSettings(text::TextIn(root.child("system")), code);
  return code;
}

}  // namespace lockstep::uppaal
