#include "tester/models/hybrid/spaceex/syntax.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "vclock/base/status_macros.h"

namespace lockstep::spaceex {
namespace {

struct Level {
  Node::Kind kind;
  std::array<absl::string_view, 8> operators;  // None comes after its own prefix.
};

// From the loosest to the tightest.
constexpr std::array<Level, 5> kLevels = {{
    {Node::Kind::kOr, {"||", "|"}},
    {Node::Kind::kAnd, {"&&", "&"}},
    {Node::Kind::kComparison, {"==", "<=", ">=", "!=", ":=", "<", ">", "="}},
    {Node::Kind::kSum, {"+", "-"}},
    {Node::Kind::kProduct, {"*", "/"}},
}};

bool IsOfWord(char letter) {
  return absl::ascii_isalnum(letter) || letter == '_' || letter == '.' ||
         !absl::ascii_isascii(letter);
}

class Parser {
 public:
  explicit Parser(const text::Source& source) : source_(source) {}

  absl::StatusOr<Node> Whole() {
    if (Rest().empty()) return Node();
    Node node = Chain(0);
    if (!Rest().empty()) Fail("an operator such as & is missing here");
    RETURN_IF_ERROR(error_);
    return node;
  }

 private:
  // After an error there is no more text, so every loop ends.
  absl::string_view Rest() {
    if (!error_.ok()) return "";
    const absl::string_view rest =
        absl::StripLeadingAsciiWhitespace(absl::string_view(source_.text).substr(at_));
    at_ = static_cast<int>(source_.text.size() - rest.size());
    return rest;
  }

  bool Take(absl::string_view symbol) {
    if (symbol.empty() || !absl::StartsWith(Rest(), symbol)) return false;
    end_ = at_ += static_cast<int>(symbol.size());
    return true;
  }

  void Fail(absl::string_view message) {
    if (error_.ok()) error_ = ErrorAt(source_, at_, message);
  }

  Node Begin(Node::Kind kind) {
    Rest();
    return {.kind = kind, .begin = at_};
  }

  Node Chain(size_t level) {
    if (level == kLevels.size()) return Signed();
    const auto& [kind, operators] = kLevels[level];
    Node node = Begin(kind);
    while (true) {
      node.parts.push_back(Chain(level + 1));
      const auto* next = std::ranges::find_if(operators, [&](auto symbol) { return Take(symbol); });
      if (next == operators.end()) break;
      node.operators.emplace_back(*next);
    }
    node.end = end_;
    return std::move(node.operators.empty() ? node.parts.front() : node);
  }

  Node Signed() {
    Node node = Begin(Node::Kind::kNegation);
    if (++depth_ > kMaxNesting) {
      Fail(absl::StrCat("this expression is nested more than ", kMaxNesting, " deep"));
    } else if (Take("+")) {
      node = Signed();
    } else if (Take("-")) {
      node.parts.push_back(Signed());
      node.end = end_;
    } else if (Node base = Primary(); Take("^")) {
      node.kind = Node::Kind::kPower;
      node.parts.push_back(std::move(base));
      node.parts.push_back(Signed());
      node.end = end_;
    } else {
      node = std::move(base);
    }
    --depth_;
    return node;
  }

  Node Primary() {
    if (Take("(")) {
      Node inner = Chain(0);
      if (!Take(")")) Fail("a ) is missing here");
      return inner;
    }
    Node node = Begin(Node::Kind::kName);
    const absl::string_view rest = Rest();
    const bool number = !rest.empty() && (absl::ascii_isdigit(rest[0]) || rest[0] == '.');
    for (const char letter : rest) {
      const bool exponent = number && absl::EndsWithIgnoreCase(node.word, "e");
      if (!IsOfWord(letter) && !(exponent && (letter == '-' || letter == '+'))) break;
      node.word += letter;
    }
    if (!Take(node.word)) {
      Fail("a number or a name is missing here");
    } else if (number) {
      node.kind = Node::Kind::kNumber;
    } else if (Take("'")) {
      node.kind = Node::Kind::kPrimed;
    } else if (Take("(")) {
      node.kind = Node::Kind::kCall;
      ReadArguments(node);
    }
    node.end = end_;
    return node;
  }

  void ReadArguments(Node& call) {
    if (Take(")")) return;
    do {
      call.parts.push_back(Chain(0));
    } while (Take(","));
    if (!Take(")")) Fail("a ) is missing here");
  }

  const text::Source& source_;
  absl::Status error_;
  int at_ = 0;
  int end_ = 0;  // Of what was taken last.
  int depth_ = 0;
};

}  // namespace

absl::StatusOr<Node> Parse(const text::Source& source) { return Parser(source).Whole(); }

std::string Excerpt(const text::Source& source, int begin, int end) {
  constexpr size_t kLongest = 120;
  std::string text = source.text.substr(begin, end - begin);
  std::ranges::replace_if(text, absl::ascii_iscntrl, ' ');
  absl::RemoveExtraAsciiWhitespace(&text);
  if (text.size() <= kLongest) return text;
  text.resize(kLongest);
  while (!text.empty() && !absl::ascii_isascii(text.back())) text.pop_back();
  return text + "...";
}

absl::Status ErrorAt(const text::Source& source, int offset, absl::string_view message) {
  return absl::InvalidArgumentError(text::PointAt(source, offset, message));
}

}  // namespace lockstep::spaceex
