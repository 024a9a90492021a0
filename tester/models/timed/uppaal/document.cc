#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "pugixml.hpp"
#include "tester/models/timed/uppaal/parser.h"
#include "tester/text/xml_file.h"

namespace lockstep::uppaal {
namespace {

using ExpressionKind = syntax::Expression::Kind;

constexpr absl::string_view kNoSystemLine = "the model has no system line, such as 'system P, Q;'";

model::Point PointOf(pugi::xml_node element) {
  return {element.attribute("x").as_int(), element.attribute("y").as_int()};
}

class XmlReader {
 public:
  // `file` is the start of the whole text.
  XmlReader(Place file, const text::LineIndex& lines, bool old_precedence, Diagnostics& diagnostics)
      : file_(file), lines_(lines), old_precedence_(old_precedence), diagnostics_(diagnostics) {}

  syntax::Document Read() && {
    // pugixml skips the DOCTYPE and knows only the standard entities, so nothing is ever fetched.
    pugi::xml_document xml;
    const std::string& text = diagnostics_.SourceOf(file_).text;
    const pugi::xml_parse_result result = xml.load_buffer(
        text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata, pugi::encoding_utf8);
    const pugi::xml_node root = xml.child("nta");
    if (!result) {
      diagnostics_.Error({file_.source, static_cast<int32_t>(result.offset)},
                         "malformed XML: " + absl::AsciiStrToLower(result.description()));
      return {};
    }
    if (root.empty()) {
      diagnostics_.Error(PlaceOf(xml.document_element()),
                         "not a UPPAAL model: the root element is not <nta>");
    }
    for (const pugi::xml_node element : root.children()) {
      const absl::string_view name = element.name();
      if (name == "declaration") {
        Parse(element, [&](Parser& parser) { parser.TopLevel(document_.declarations); });
      } else if (name == "template") {
        document_.templates.push_back(ReadTemplate(element));
      } else if (name == "instantiation" || name == "system") {
        Parse(element, [&](Parser& parser) { parser.TopLevel(document_.system_declarations); });
      } else if (name == "lsc") {
        diagnostics_.Warn(PlaceOf(element),
                          "sequence charts (lsc) are not supported; skipping this one");
      }
    }
    for (const pugi::xml_node query : root.child("queries").children("query")) {
      document_.queries.push_back(AddText(query.child("formula")));
    }
    const pugi::xml_node system = root.child("system");
    document_.system_text = text::TextIn(system);
    if (document_.system.empty()) {
      diagnostics_.Error(PlaceOf(system.empty() ? root : system), kNoSystemLine);
    }
    return std::move(document_);
  }

 private:
  Place PlaceOf(pugi::xml_node node) const {
    return {file_.source, static_cast<int32_t>(std::max<ptrdiff_t>(node.offset_debug() - 1, 0))};
  }

  Place AddText(pugi::xml_node element) {
    std::string text;
    int first_line = lines_.At(element.offset_debug());
    for (const pugi::xml_node child : element.children()) {
      if (child.type() == pugi::node_element) {
        diagnostics_.Error(PlaceOf(child), "an element inside text; write '<' as &lt;");
      }
      if (text.empty()) first_line = lines_.At(child.offset_debug());
      text += child.value();
    }
    return diagnostics_.AddSource({diagnostics_.SourceOf(file_).file, first_line, std::move(text)});
  }

  model::TestCode TestCodeOf(pugi::xml_node owner, const char* kind) {
    const pugi::xml_node label = owner.find_child_by_attribute("label", "kind", kind);
    text::Source code = {diagnostics_.SourceOf(file_).file, lines_.At(label.offset_debug())};
    for (const pugi::xml_node piece : label.children()) {
      const bool blank = absl::StripAsciiWhitespace(piece.value()).empty();
      if (!blank || piece.type() == pugi::node_cdata) code.text += piece.value();
    }
    if (code.text.empty()) return {};
    return {diagnostics_.AddSource(std::move(code)).source};
  }

  void Parse(pugi::xml_node element, absl::FunctionRef<void(Parser&)> read) {
    Parser parser(diagnostics_, AddText(element), document_, old_precedence_);
    read(parser);
    parser.ExpectEnd();
  }

  // `read` returns false for a kind of label that it does not know.
  void ForEachLabel(pugi::xml_node owner,
                    absl::FunctionRef<bool(absl::string_view, Parser&)> read) {
    absl::flat_hash_set<std::string> seen;
    for (const pugi::xml_node label : owner.children("label")) {
      const std::string kind = label.attribute("kind").value();
      if (kind == "comments" || absl::StartsWith(kind, "testcode")) continue;
      const Diagnostics::Context context(diagnostics_, kind);
      Parser parser(diagnostics_, AddText(label), document_, old_precedence_);
      if (parser.AtEnd()) continue;
      if (read(kind, parser)) {
        parser.ExpectEnd();
        if (!seen.insert(kind).second)
          diagnostics_.Error(PlaceOf(label), "a second label of this kind");
      } else if (kind != "exponentialrate") {
        diagnostics_.Warn(PlaceOf(label), "a label of this kind is ignored here");
      }
    }
  }

  syntax::Name NameOf(pugi::xml_node owner) {
    syntax::Name name = {"", PlaceOf(owner)};
    Parse(owner.child("name"), [&](Parser& parser) {
      if (!parser.AtEnd()) name = parser.ExpectName();
    });
    return name;
  }

  syntax::Name Reference(pugi::xml_node owner, const char* child) {
    const pugi::xml_node element = owner.child(child);
    if (element.attribute("ref").empty()) {
      diagnostics_.Error(PlaceOf(owner), "<", child, " ref=\"...\"/> is missing");
    }
    return {element.attribute("ref").value(), PlaceOf(element)};
  }

  syntax::Location ReadLocation(pugi::xml_node element) {
    syntax::Location location = {.id = element.attribute("id").value(), .name = NameOf(element)};
    if (location.id.empty() || location.id.size() > kMaxNameLength) {
      diagnostics_.Error(PlaceOf(element), "a location needs an id of 1 to ", kMaxNameLength,
                         " characters");
    }
    if (location.name.text.empty()) location.name.text = "_" + location.id;
    location_names_[location.id] = location.name.text;
    model::Location& drawn = location.drawn;
    if (!element.child("urgent").empty()) drawn.kind = model::Location::Kind::kUrgent;
    if (!element.child("committed").empty()) drawn.kind = model::Location::Kind::kCommitted;
    if (!element.attribute("x").empty()) drawn.position = PointOf(element);
    drawn.entry_code = TestCodeOf(element, "testcodeEnter");
    drawn.exit_code = TestCodeOf(element, "testcodeExit");
    const Diagnostics::Context context(diagnostics_, "location " + location.name.text);
    ForEachLabel(element, [&](absl::string_view kind, Parser& parser) {
      if (kind != "invariant") return false;
      location.invariant = parser.Label(ExpressionKind::kAnd, drawn.invariant_text);
      return true;
    });
    return location;
  }

  syntax::Edge ReadEdge(pugi::xml_node element) {
    syntax::Edge edge = {Reference(element, "source"), Reference(element, "target")};
    model::Edge& drawn = edge.drawn;
    drawn.line = lines_.At(element.offset_debug());
    for (const pugi::xml_node nail : element.children("nail")) drawn.nails.push_back(PointOf(nail));
    drawn.test_code = TestCodeOf(element, "testcode");
    const auto shown = [&](const syntax::Name& id) {
      return location_names_.try_emplace(id.text, id.text).first->second;
    };
    const Diagnostics::Context context(
        diagnostics_, absl::StrCat("edge ", shown(edge.source), " -> ", shown(edge.target)));
    ForEachLabel(element, [&](absl::string_view kind, Parser& parser) {
      return parser.EdgeLabel(kind, edge);
    });
    return edge;
  }

  syntax::Template ReadTemplate(pugi::xml_node element) {
    syntax::Template process = {.name = NameOf(element)};
    if (process.name.text.empty())
      diagnostics_.Error(PlaceOf(element), "this template has no name");
    const Diagnostics::Context context(diagnostics_, "template " + process.name.text);
    Parse(element.child("parameter"),
          [&](Parser& parser) { process.parameters = parser.Parameters(); });
    for (const pugi::xml_node text : element.children("declaration")) {
      Parse(text, [&](Parser& parser) { parser.LocalDeclarations(process.declarations); });
    }
    location_names_.clear();
    for (const pugi::xml_node location : element.children("location")) {
      process.locations.push_back(ReadLocation(location));
    }
    for (const pugi::xml_node branchpoint : element.children("branchpoint")) {
      process.locations.push_back(ReadLocation(branchpoint));
      process.locations.back().is_branchpoint = true;
    }
    // A template that is not in the system may be an unfinished drawing.
    const pugi::xml_node initial = element.child("init");
    process.initial = {initial.attribute("ref").value(),
                       PlaceOf(initial.empty() ? element : initial)};
    for (const pugi::xml_node edge : element.children("transition")) {
      process.edges.push_back(ReadEdge(edge));
    }
    return process;
  }

  Place file_;
  const text::LineIndex& lines_;
  bool old_precedence_;
  Diagnostics& diagnostics_;
  syntax::Document document_;
  absl::flat_hash_map<std::string, std::string> location_names_;  // By id, in this template.
};

}  // namespace

syntax::Document ParseDocument(Place file, bool old_precedence, Diagnostics& diagnostics) {
  const absl::string_view text = diagnostics.SourceOf(file).text;
  const text::LineIndex lines(text);
  if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "<")) {
    return XmlReader(file, lines, old_precedence, diagnostics).Read();
  }
  syntax::Document document;
  Parser parser(diagnostics, file, document, old_precedence);
  parser.TopLevel(document.declarations);
  if (document.system.empty()) diagnostics.Error(parser.place(), kNoSystemLine);
  for (syntax::Template& process : document.templates) {
    for (syntax::Edge& edge : process.edges) edge.drawn.line = lines.At(edge.target.place.offset);
  }
  return document;
}

}  // namespace lockstep::uppaal
