#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

using Verb = Statement::Kind;
using Statements = std::vector<Statement>;

// A way to write a statement. E is an event, O an object, C a chart and Q a queue; "a|b" is either
// word. Empty parentheses, as in "go()", are dropped before matching.
struct Spelling {
  absl::string_view pattern;
  Verb kind;
};

constexpr Spelling kSpellings[] = {
    {"send|emit|signal E to O", Verb::kSend},
    {"send|emit|signal ( E , O )", Verb::kSend},
    {"send|emit|signal ( O , E )", Verb::kSend},
    {"send|^ O . E", Verb::kSend},
    {"O . send|gen ( E )", Verb::kSend},
    {"O .|^|! E", Verb::kSend},
    {"raise E", Verb::kSend},
    {"raise|gen ( E )", Verb::kSend},
    {"send|emit|signal|broadcast|^|! E", Verb::kBroadcast},
    {"send|emit|signal|broadcast ( E )", Verb::kBroadcast},
    {"create|new C", Verb::kCreate},
    {"create ( C )", Verb::kCreate},
    {"move O to Q", Verb::kMove},
    {"move to Q", Verb::kMove},
    {"move ( O , Q )", Verb::kMove},
    {"move ( Q )", Verb::kMove},
};

using Holes = std::map<char, Token>;

std::optional<Holes> Match(absl::string_view pattern, Tokens tokens) {
  const std::vector<absl::string_view> parts = absl::StrSplit(pattern, ' ');
  if (parts.size() != tokens.size()) return std::nullopt;
  Holes holes;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Token& token = tokens[i];
    if (absl::ascii_isupper(parts[i].front())) {
      if (token.kind == Token::Kind::kSymbol || token.text.empty()) return std::nullopt;
      holes[parts[i].front()] = token;
      continue;
    }
    const auto is_it = [&](absl::string_view word) { return token.Is(word); };
    if (absl::c_none_of(absl::StrSplit(parts[i], '|'), is_it)) return std::nullopt;
  }
  return holes;
}

std::vector<Token> WithoutEmptyParentheses(Tokens tokens) {
  std::vector<Token> kept;
  for (const Token& token : tokens) {
    if (token.Is(")") && !kept.empty() && kept.back().Is("(")) {
      kept.pop_back();
    } else {
      kept.push_back(token);
    }
  }
  return kept;
}

template <typename Item>
absl::Status Resolve(const Holes& holes, char hole, absl::string_view what,
                     const std::vector<Item>& items, int& index) {
  const auto found = holes.find(hole);
  if (found == holes.end()) return absl::OkStatus();
  index = FindNamed(items, found->second.Unescaped());
  const bool is_self = hole == 'O' && found->second.Is({"self", "this"});
  if (index != kNone || is_self) return absl::OkStatus();
  return Invalid(NoSuch(what, found->second.Unescaped(), NamesOf(items)));
}

class ActionParser : public text::Cursor {
 public:
  ActionParser(absl::string_view text, const std::string& place, const Scope& scope,
               const std::vector<bool>& is_signal)
      : Cursor(kTextLanguage, Tokenize(text, /*keep_lines=*/true)),
        place_(place),
        scope_(scope),
        is_signal_(is_signal) {}

  Statements Whole(std::vector<Unread>& unread) {
    const Tokens tokens = Rest();
    Statements statements;
    if (tokens.empty() || AddBound(tokens, statements)) return statements;
    statements = Sequence();
    if (!AtEnd()) Fail(Excerpt(Peek().source) + " is not expected there");
    if (!status().ok()) {
      unread.push_back({std::string(SourceOf(tokens)), std::string(status().message())});
      return {};
    }
    Extend(unread, std::move(unread_));
    return statements;
  }

 private:
  // Gives up on the whole text.
  void Fail(absl::string_view why) { FailAt(Peek().offset, why); }

  // Unlike a written semicolon, a line end may come before the body of an `if`.
  void SkipLineEnd() {
    if (Peek().source.empty()) Next();
  }

  Statements Sequence() {
    Statements statements;
    while (!AtEnd() && !At({"}", "else", "endif"})) {
      if (!Accept({";", ","})) AddStatement(statements);
    }
    return statements;
  }

  void AddStatement(Statements& statements) {
    const Nesting nesting(*this);
    if (Accept("{")) {
      Extend(statements, Sequence());
      if (!Accept("}")) Fail("a '}' is missing");
    } else if (Accept("if")) {
      statements.push_back(If());
    } else {
      AddSimple(statements);
    }
  }

  // "if (c) s; else s" or "if c then s; s else s endif".
  Statement If() {
    Statement statement = {.kind = Verb::kIf, .place = place_};
    size_t end = FindOutside(Rest(), {"then", "if", ";", "{"});
    const bool has_then = At("then", end);
    if (!has_then && At("(")) end = FindClosing(Rest()) + 1;
    end = std::min(end, Rest().size());
    std::vector<Unread> unread;
    statement.expression = ParseGuard(SourceOf(Rest().first(end)), scope_, unread);
    Skip(end);
    if (!unread.empty()) Fail(unread.front().why);
    if (Accept("then")) {
      statement.then = Sequence();
      if (Accept("else")) statement.otherwise = Sequence();
      if (!Accept("endif")) Fail("an 'endif' is missing");
      return statement;
    }
    SkipLineEnd();
    AddStatement(statement.then);
    if (At("else", 1)) Accept(";");
    if (Accept("else")) {
      SkipLineEnd();
      AddStatement(statement.otherwise);
    }
    return statement;
  }

  bool AddBound(Tokens tokens, Statements& statements) {
    const Binding* binding = scope_.Use(tokens);
    if (binding == nullptr) return false;
    std::vector<Unread> unread;
    const Scope unbound = scope_.Unbound();
    Extend(statements, ParseActions({binding->meaning.text, place_}, unbound, is_signal_, unread));
    if (!unread.empty()) scope_.bindings->Reject(*binding, Invalid(unread.front().why));
    return true;
  }

  void AddSimple(Statements& statements) {
    const Tokens tokens = Rest().first(FindOutside(Rest(), {";", ",", "}", "else", "endif"}));
    Skip(tokens.size());
    if (tokens.empty() || AddBound(tokens, statements)) return;
    absl::StatusOr<Statement> statement = Simple(tokens);
    if (statement.ok()) {
      statement->place = place_;
      return statements.push_back(*std::move(statement));
    }
    // Leaving out only this could change whether, or how often, the statements after it run.
    const bool steers = tokens.front().Is({"while", "for", "foreach", "do", "loop", "repeat",
                                           "switch", "case", "return", "break", "goto", "throw",
                                           "try", "unless", "elif", "elseif", "#"}) ||
                        FindOutside(tokens, {"{", "if"}) < tokens.size();
    if (steers) return Fail("of control statements, only 'if' can be read");
    unread_.push_back({std::string(SourceOf(tokens)), std::string(statement.status().message())});
  }

  absl::StatusOr<Statement> Simple(Tokens tokens) {
    const size_t sign = FindOutside(tokens, {"=", ":=", "+=", "-=", "*=", "/=", "%=", "++", "--"});
    if (sign < tokens.size()) return Assignment(tokens, sign);
    const size_t after = FindOutside(tokens, {"after"});
    if (after < 2 || after + 1 >= tokens.size()) return Command(tokens);
    ASSIGN_OR_RETURN(const vclock::Duration delay,
                     ParseTime(SourceOf(tokens.subspan(after + 1)), scope_.design->unit));
    ASSIGN_OR_RETURN(Statement send, Command(tokens.first(after)));
    if (send.kind != Verb::kSend) return Invalid("only a send to one object can be delayed");
    send.delay = delay;
    return send;
  }

  absl::StatusOr<Statement> Assignment(Tokens tokens, size_t at) {
    using Operator = Expression::Kind;
    const Token& sign = tokens[at];
    const bool is_step = sign.Is({"++", "--"});
    Tokens target = tokens.first(at);
    Tokens source = tokens.subspan(at + 1);
    if (is_step && target.empty()) std::swap(target, source);
    ASSIGN_OR_RETURN(Expression variable, ParseExpression(target, scope_));
    if (variable.kind != Operator::kVariable) return Invalid("only a variable can be assigned");
    if (is_step && !source.empty()) return Invalid("'++' and '--' must stand alone");
    absl::StatusOr<Expression> value = is_step ? Constant(1) : ParseExpression(source, scope_);
    RETURN_IF_ERROR(value.status());
    if (!sign.Is({"=", ":="})) {
      const Operator kind = sign.Is({"+=", "++"})   ? Operator::kAdd
                            : sign.Is({"-=", "--"}) ? Operator::kSubtract
                            : sign.Is("*=")         ? Operator::kMultiply
                            : sign.Is("/=")         ? Operator::kDivide
                                                    : Operator::kRemainder;
      value = Apply(kind, variable, *value);
    }
    // The second sign of "a = b = 0" assigns in C, and compares in OCL.
    if (!sign.Is(":=") && FindOutside(source, {"=", "/="}) < source.size()) {
      return Invalid("assignments cannot be chained");
    }
    return Statement{.kind = Verb::kAssign,
                     .expression = *std::move(value),
                     .variable = static_cast<int>(variable.number)};
  }

  absl::StatusOr<Statement> Command(Tokens written) {
    Design& design = *scope_.design;
    const std::vector<Token> tokens = WithoutEmptyParentheses(written);
    if (tokens.size() == 1) {
      const int event = FindNamed(design.events, tokens.front().Unescaped());
      if (event != kNone && event < std::ssize(is_signal_) && is_signal_[event]) {
        return Statement{.kind = Verb::kBroadcast, .event = event};
      }
    }
    absl::Status refusal;
    for (const Spelling& spelling : kSpellings) {
      const std::optional<Holes> holes = Match(spelling.pattern, tokens);
      if (!holes) continue;
      Statement statement = {.kind = spelling.kind};
      absl::Status status = Resolve(*holes, 'O', "object", design.objects, statement.object);
      status.Update(Resolve(*holes, 'C', "chart", design.charts, statement.chart));
      status.Update(Resolve(*holes, 'Q', "queue", design.queues, statement.queue));
      // "this.update()" is a call of a method, unless some trigger has that name.
      if (status.ok() && tokens.size() == 3 && tokens[0].Is({"self", "this"}) &&
          tokens[1].Is(".") && FindNamed(design.events, tokens[2].Unescaped()) == kNone) {
        break;
      }
      refusal.Update(status);
      if (!status.ok()) continue;
      if (holes->contains('E')) statement.event = InternEvent(design, holes->at('E').Unescaped());
      return statement;
    }
    return refusal.ok() ? Invalid("it is not an assignment, a send, a create or a move") : refusal;
  }

  const std::string& place_;
  const Scope& scope_;
  const std::vector<bool>& is_signal_;
  std::vector<Unread> unread_;
};

}  // namespace

std::vector<Statement> ParseActions(const Text& text, const Scope& scope,
                                    const std::vector<bool>& is_signal,
                                    std::vector<Unread>& unread) {
  return ActionParser(text.text, text.place, scope, is_signal).Whole(unread);
}

}  // namespace lockstep::statechart
