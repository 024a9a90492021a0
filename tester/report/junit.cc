#include "tester/report/junit.h"

#include <algorithm>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "pugixml.hpp"
#include "re2/re2.h"
#include "tester/report/format.h"

namespace lockstep::report::junit {
namespace {

// XML has no way at all to write most control characters, or bytes that are not UTF-8.
std::string Legal(const std::string& text) {
  static const RE2 kLegal(R"(([\t\n\x20-\x{D7FF}\x{E000}-\x{FFFD}\x{10000}-\x{10FFFE}]*))");
  if (std::ranges::all_of(text, [](char c) { return c == '\n' || absl::ascii_isprint(c); })) {
    return text;
  }
  std::string legal;
  re2::StringPiece rest(text);
  for (std::string part; RE2::Consume(&rest, kLegal, &part); rest.remove_prefix(1)) {
    legal += part;
    if (rest.empty()) break;
    absl::StrAppendFormat(&legal, "\\x%02x", static_cast<unsigned char>(rest[0]));
  }
  return legal;
}

void Set(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = Legal(value).c_str();
}

void SetTime(pugi::xml_node node, vclock::Duration time) {
  Set(node, "time", absl::StrFormat("%.3f", Seconds(time)));
}

void SetTotals(pugi::xml_node node, const TestSuite& suite) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(suite.cases, verdict, &TestCase::verdict);
  };
  const auto skipped = std::ranges::count(suite.cases, true, &TestCase::skipped);
  Set(node, "name", suite.name);
  Set(node, "tests", std::to_string(suite.cases.size()));
  Set(node, "failures", std::to_string(count(Verdict::kFail)));
  Set(node, "errors", std::to_string(count(Verdict::kInconclusive) - skipped));
  if (skipped > 0) Set(node, "skipped", std::to_string(skipped));
  SetTime(node, suite.time);
}

void AddCase(pugi::xml_node suite, const TestCase& one) {
  pugi::xml_node node = suite.append_child("testcase");
  Set(node, "name", one.name);
  Set(node, "classname", suite.attribute("name").value());
  SetTime(node, one.time);
  if (one.verdict == Verdict::kPass) return;
  if (one.skipped) return Set(node.append_child("skipped"), "message", one.reason);
  pugi::xml_node problem = node.append_child(one.verdict == Verdict::kFail ? "failure" : "error");
  Set(problem, "type", one.kind);
  Set(problem, "message", one.reason);
  problem.text() = Legal(one.text).c_str();
}

}  // namespace

std::string AsXml(const TestSuite& suite) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  pugi::xml_node cases = root.append_child("testsuite");
  SetTotals(root, suite);
  SetTotals(cases, suite);
  for (const TestCase& one : suite.cases) AddCase(cases, one);
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace lockstep::report::junit
