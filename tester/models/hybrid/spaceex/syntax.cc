#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "tester/models/hybrid/spaceex/passes.h"
#include "tester/text/scanner.h"
#include "vclock/base/errors.h"

namespace lockstep::spaceex {
namespace {

struct Level {
  Node::Kind kind;
  std::array<absl::string_view, 8> operators;
};

// From the loosest to the tightest.
constexpr std::array<Level, 5> kLevels = {{
    {Node::Kind::kOr, {"||", "|"}},
    {Node::Kind::kAnd, {"&&", "&"}},
    {Node::Kind::kComparison, {"==", "<=", ">=", "!=", ":=", "<", ">", "="}},
    {Node::Kind::kSum, {"+", "-"}},
    {Node::Kind::kProduct, {"*", "/"}},
}};

constexpr auto kLongSymbols =
    std::to_array<absl::string_view>({"||", "&&", "==", "<=", ">=", "!=", ":="});

constexpr text::Language kSpaceEx = {.symbols = kLongSymbols,
                                     .letters = ".",
                                     .any_script = true,
                                     .numbers = text::Language::Numbers::kScientific,
                                     .max_tokens = size_t{4} << 20,
                                     .max_depth = 100,
                                     .too_deep = "this expression is nested more than $0 deep"};

class Parser : public text::Cursor {
 public:
  explicit Parser(const text::Source& source)
      : Cursor(kSpaceEx, text::Scan(kSpaceEx, source.text)), source_(source) {}

  absl::StatusOr<Node> Whole() {
    if (AtEnd()) return Node();
    RefuseInvalid();
    Node node = Chain(0);
    if (!AtEnd()) Expected("an operator such as &");
    RETURN_IF_ERROR(status());
    return node;
  }

 private:
  using Kind = Node::Kind;

  void FailAt(int offset, absl::string_view message) override {
    if (status().ok()) Keep(text::InvalidAt(source_, offset, message));
  }

  void Expected(absl::string_view what) override {
    FailAt(AtEnd() ? static_cast<int>(source_.text.size()) : Peek().offset,
           absl::StrCat(what, " is missing here"));
  }

  Node Ended(Node node) const {
    if (status().ok()) node.end = Last().end();
    return node;
  }

  Node Chain(size_t level) {
    if (level == kLevels.size()) return Nested(&Parser::Signed);
    const auto& [kind, operators] = kLevels[level];
    Node node = {.kind = kind, .begin = Peek().offset};
    node.parts.push_back(Chain(level + 1));
    while (!AtEnd() && std::ranges::count(operators, Peek().text) > 0) {
      node.operators.emplace_back(Next().text);
      node.parts.push_back(Chain(level + 1));
    }
    if (node.operators.empty()) return std::move(node.parts.front());
    return Ended(std::move(node));
  }

  Node Signed() {
    if (Accept("+")) return Nested(&Parser::Signed);
    Node node = {.kind = Kind::kNegation, .begin = Peek().offset};
    if (!Accept("-")) {
      Node base = Primary();
      if (!Accept("^")) return base;
      node.kind = Kind::kPower;
      node.parts.push_back(std::move(base));
    }
    node.parts.push_back(Nested(&Parser::Signed));
    return Ended(std::move(node));
  }

  Node Primary() {
    if (Accept("(")) {
      Node inner = Chain(0);
      if (!Accept(")")) Expected("a )");
      return inner;
    }
    if (AtEnd() || Peek().kind == text::Token::Kind::kSymbol) Expected("a number or a name");
    const text::Token& word = Next();
    Node node = {.kind = Kind::kName, .word = std::string(word.text), .begin = word.offset};
    if (word.kind == text::Token::Kind::kNumber) {
      node.kind = Kind::kNumber;
    } else if (Accept("'")) {
      node.kind = Kind::kPrimed;
    } else if (Accept("(")) {
      node.kind = Kind::kCall;
      for (bool more = !At(")"); more; more = Accept(",")) node.parts.push_back(Chain(0));
      if (!Accept(")")) Expected("a )");
    }
    return Ended(std::move(node));
  }

  const text::Source& source_;
};

}  // namespace

absl::StatusOr<Node> Parse(const text::Source& source) { return Parser(source).Whole(); }

}  // namespace lockstep::spaceex
