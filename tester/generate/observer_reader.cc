// Reads an observer, resolves its names in a model, and flattens its conditions into atoms.
#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tester/generate/observer.h"
#include "tester/models/timed/model/outline.h"
#include "tester/text/encoding.h"
#include "tester/text/scanner.h"
#include "vclock/base/errors.h"
#include "vclock/base/files.h"
#include "vclock/base/wording.h"

namespace lockstep::generate {
namespace {

using Atom = Observer::Atom;
using Kind = Atom::Kind;
using Operand = Observer::Operand;
using Sort = Observer::Sort;

constexpr size_t kMostFileBytes = size_t{64} << 20;
constexpr int kMostTokensInARule = 500;  // Reading and matching recurse along a rule.
constexpr std::array<absl::string_view, 6> kSortWords = {"procid", "varid",  "syncid",
                                                         "locid",  "edgeid", "int"};
constexpr std::array<absl::string_view, 6> kSortNouns = {"process",  "variable", "channel",
                                                         "location", "edge",     "integer"};

constexpr auto kLongSymbols = std::to_array<absl::string_view>({"<=", ">=", "==", "!=", ":="});

constexpr text::Language kObserverLanguage = {.symbols = kLongSymbols,
                                              .letters = ".",
                                              .initials = "-",
                                              .quotes = "\"",
                                              .one_line_strings = true,
                                              .comments = true,
                                              .no_break_space = true,
                                              .open_string = "expected a name and a closing quote"};

constexpr int kInBinding = -1;  // In place of an offset.

std::vector<std::string> NamesOfSort(const model::Model& model, Sort sort) {
  const std::vector<model::Process>& processes = model::ShownProcesses(model);
  if (sort == Sort::kProcess) return text::NamesOf(processes);
  if (sort == Sort::kVariable) return text::NamesOf(model.variables);
  if (sort == Sort::kChannel) return text::NamesOf(model.channels);
  std::vector<std::string> names;
  for (int number = 0; number < std::ssize(processes); ++number) {
    const model::Process& process = processes[number];
    for (int i = 0; sort == Sort::kLocation && i < std::ssize(process.locations); ++i) {
      names.push_back(process.name + "." + process.locations[i].name);
    }
    for (int i = 0; sort == Sort::kEdge && i < std::ssize(process.edges); ++i) {
      names.push_back(model::NameOfShownEdge(model, {number, i}));
    }
  }
  return names;
}

absl::string_view NounOf(Sort sort) { return kSortNouns[static_cast<int>(sort)]; }

// An error is thrown as a status, which ReadObserver catches.
class Reader final : text::Cursor {
 public:
  Reader(absl::string_view text, const std::string& file, const model::Model& model,
         const Bindings& bindings)
      : Cursor(kObserverLanguage, text::Scan(kObserverLanguage, text)),
        text_(text),
        model_(model),
        bindings_(bindings),
        observer_{file} {
    for (size_t sort = 0; sort < kSortWords.size(); ++sort) {
      observer_.names.push_back(NamesOfSort(model, static_cast<Sort>(sort)));
    }
  }

  Observer Read() && {
    RefuseInvalid();
    if (Accept("lockstep")) {
      Expect("-observer");
      if (!Accept("1")) Expected("version 1, the only one that this Lockstep reads");
    }
    Expect("observer");
    Name();
    Expect("(");
    while (!Accept(")")) ReadParameter();
    for (const auto& [name, members] : bindings_) {
      if (IsNew(name)) FailAt(kInBinding, "the observer has no parameter '" + name + "'");
    }
    Expect("{");
    while (!Accept("accepting")) {
      const bool node = Accept("node");
      if (!node && !Accept("rule")) Expected("'node', 'rule' or 'accepting'");
      node ? ReadNode() : ReadRule();
    }
    for (bool more = true; more; more = Accept(",")) {
      const int node = NodeNamed();
      if (node == 0) Fail("the node 'start' cannot be accepting");
      observer_.nodes[node].accepting = true;
    }
    Expect(";");
    Expect("}");
    if (!AtEnd()) Expected("the end of the file");
    if (evaluates_any_) observer_.evaluated = named_variables_;
    SortUnique(observer_.evaluated);
    return std::move(observer_);
  }

 private:
  struct Term {
    Operand operand;
    Sort sort = Sort::kInteger;
  };

  [[noreturn]] void FailAt(int offset, absl::string_view message) override {
    if (offset == kInBinding) throw text::InvalidAt("--bind", message);
    throw text::InvalidAt(text::FileLine(observer_.file, text::LineIndex(text_).At(offset)),
                          message);
  }
  [[noreturn]] void Fail(const auto&... parts) { FailAt(Last().offset, absl::StrCat(parts...)); }
  [[noreturn]] void Expected(absl::string_view what) override {
    const std::string found = absl::StrCat("'", absl::CHexEscape(Peek().text.substr(0, 40)), "'");
    FailAt(Peek().offset, absl::StrCat("expected ", what, ", but found ",
                                       AtEnd() ? "the end of the file" : found));
  }
  const std::vector<std::string>& NamesOf(Sort sort) const {
    return observer_.names[static_cast<int>(sort)];
  }
  bool AtQuoted() const { return Peek().kind == text::Token::Kind::kString; }
  bool AtLetter() const { return !Peek().text.empty() && absl::ascii_isalpha(Peek().text[0]); }
  std::string Name() {
    if (!AtLetter() && !absl::StartsWith(Peek().text, "_")) Expected("a name");
    return std::string(Next().text);
  }
  bool IsNew(absl::string_view word) const {
    const std::string name(word);
    return !scope_.contains(name) && !parameters_.contains(name);
  }
  Term NewSlot(Sort sort) { return {{rule_.slots++}, sort}; }

  Sort ReadSort() {
    if (Accept("templid")) return Sort::kProcess;
    for (size_t sort = 0; sort < kSortWords.size(); ++sort) {
      if (Accept(kSortWords[sort])) return static_cast<Sort>(sort);
    }
    Expected("procid, templid, varid, syncid, locid, edgeid or int");
  }

  // The name of an array, a struct or a template stands for all its parts.
  std::vector<int32_t> Find(Sort sort, const std::string& name, int offset) {
    if (int32_t number = 0; sort == Sort::kInteger && absl::SimpleAtoi(name, &number))
      return {number};
    const std::string wanted = model::WithoutBlanks(name);
    const std::vector<std::string>& names = NamesOf(sort);
    std::vector<int32_t> found;
    for (int32_t i = 0; i < std::ssize(names); ++i) {
      const std::string own = model::WithoutBlanks(names[i]);
      if (own == wanted) return {i};
      if ((absl::StartsWith(own, wanted) && absl::StrContains("[(.:", own[wanted.size()])) ||
          (sort == Sort::kProcess && model::ShownProcesses(model_)[i].template_name == wanted)) {
        found.push_back(i);
      }
    }
    if (!found.empty()) return found;
    FailAt(offset,
           absl::StrCat("unknown ", NounOf(sort), " '", name, "'", text::Suggestion(name, names)));
  }

  void ReadParameter() {
    const Sort sort = ReadSort();
    const std::string name = Name();
    if (!IsNew(name)) Fail("there are two parameters '" + name + "'");
    parameters_[name] = {static_cast<int>(observer_.parameters.size()), sort};
    std::vector<int32_t>& members = observer_.parameters.emplace_back();
    if (const auto bound = bindings_.find(name); bound != bindings_.end()) {
      for (const std::string& member : bound->second) {
        Extend(members, Find(sort, member, kInBinding));
      }
      std::ranges::sort(members);
    } else if (sort == Sort::kInteger) {
      Fail("the parameter '", name, "' needs values, as in --bind ", name, "=1,2");
    } else {
      members.resize(NamesOf(sort).size());
      std::iota(members.begin(), members.end(), 0);
    }
    if (sort == Sort::kVariable) Extend(named_variables_, members);
    if (!At(")")) Expect(";");
  }

  void ReadNode() {
    Observer::Node node = {Name()};
    if (std::ranges::count(observer_.nodes, node.name, &Observer::Node::name) > 0) {
      Fail("there is a node '" + node.name + "' already");
    }
    if (Accept("(")) {
      for (bool more = true; more; more = Accept(",")) node.sorts.push_back(ReadSort());
      Expect(")");
    }
    Expect(";");
    observer_.nodes.push_back(std::move(node));
  }

  int NodeNamed() {
    const std::string name = Name();
    const auto found = std::ranges::find(observer_.nodes, name, &Observer::Node::name);
    if (found == observer_.nodes.end()) Fail("unknown node '" + name + "'");
    return static_cast<int>(found - observer_.nodes.begin());
  }

  void ReadArguments(int node, absl::FunctionRef<void(Sort)> read) {
    const std::vector<Sort>& sorts = observer_.nodes[node].sorts;
    const std::string& name = observer_.nodes[node].name;
    const auto require = [&](bool holds) {
      if (!holds) Fail("the node '", name, "' takes ", vclock::Plural(sorts.size(), "argument"));
    };
    for (size_t i = 0; i < sorts.size(); ++i) {
      require(Accept(i == 0 ? "(" : ","));
      read(sorts[i]);
    }
    require(sorts.empty() ? !At("(") : Accept(")"));
  }

  // A parameter takes each of its members in turn, and keeps it for the rest of the rule.
  Term ReadName(std::optional<Sort> sort) {
    if (int32_t number = 0; absl::SimpleAtoi(Peek().text, &number)) {
      Next();
      return {{.constant = number}, Sort::kInteger};
    }
    const bool quoted = AtQuoted();
    const std::string name = Name();
    if (quoted || IsNew(name)) {
      const Sort wanted = sort.value_or(Sort::kInteger);
      if (wanted == Sort::kInteger) Fail("'", name, "' has no value here");
      const std::vector<int32_t> found = Find(wanted, name, Last().offset);
      if (found.size() > 1) {
        Fail("'", name, "' is more than one ", NounOf(wanted), "; name one, as in \"",
             NamesOf(wanted)[found[0]], "\", or use a parameter");
      }
      if (wanted == Sort::kVariable) named_variables_.push_back(found[0]);
      return {{.constant = found[0]}, wanted};
    }
    if (!scope_.contains(name)) {
      const auto [number, own_sort] = parameters_.at(name);
      scope_[name] = NewSlot(own_sort);
      rule_.atoms.push_back({Kind::kMember, {scope_[name].operand, {.constant = number}}});
    }
    return scope_[name];
  }

  Term ReadTerm(std::optional<Sort> sort) {
    Term term;
    if (Accept("event")) {
      term = NewSlot(Sort::kChannel);
      rule_.atoms.push_back({Kind::kEvent, {term.operand}});
    } else if (Accept("eval")) {
      Expect("(");
      const Operand variable = ReadTerm(Sort::kVariable).operand;
      Expect(")");
      if (variable.slot == Operand::kConstant) observer_.evaluated.push_back(variable.constant);
      evaluates_any_ = evaluates_any_ || variable.slot != Operand::kConstant;
      term = NewSlot(Sort::kInteger);
      rule_.atoms.push_back({Kind::kValue, {variable, term.operand}});
    } else if (const bool edge = Accept("edge"); edge || Accept("loc")) {
      const bool named = Accept("(");
      const Term process = named ? ReadTerm(Sort::kProcess) : NewSlot(Sort::kProcess);
      if (named) Expect(")");
      term = NewSlot(edge ? Sort::kEdge : Sort::kLocation);
      rule_.atoms.push_back(
          {edge ? Kind::kEdge : Kind::kLocation, {process.operand, term.operand}});
    } else {
      term = ReadName(sort);
    }
    if (sort && term.sort != *sort) {
      Fail("this is of kind ", kSortWords[static_cast<int>(term.sort)], ", where ",
           kSortWords[static_cast<int>(*sort)], " is needed");
    }
    return term;
  }

  // A place where a new name gets its value.
  Operand ReadPattern(Sort sort) {
    if (AtQuoted() || !IsNew(Peek().text) || std::ranges::count(NamesOf(sort), Peek().text) > 0 ||
        !AtLetter()) {
      return ReadTerm(sort).operand;
    }
    return (scope_[Name()] = NewSlot(sort)).operand;
  }

  void ReadComparison() {
    if (At(":=", 1) && IsNew(Peek().text)) {
      const std::string name = Name();
      Expect(":=");
      const Term value = ReadTerm(std::nullopt);
      scope_[name] = value;
      return;
    }
    const Term left = ReadTerm(std::nullopt);
    for (const auto& [sign, kind] : {std::pair<absl::string_view, Kind>("==", Kind::kEqual),
                                     {":=", Kind::kEqual},
                                     {"!=", Kind::kDifferent},
                                     {"<", Kind::kLess},
                                     {">", Kind::kLess},
                                     {"<=", Kind::kAtMost},
                                     {">=", Kind::kAtMost}}) {
      if (!Accept(sign)) continue;
      if (kind >= Kind::kLess && left.sort != Sort::kInteger) Fail("only integers have an order");
      Atom atom = {kind, {left.operand, ReadTerm(left.sort).operand}};
      if (sign[0] == '>') std::swap(atom.operands[0], atom.operands[1]);
      rule_.atoms.push_back(std::move(atom));
      return;
    }
    Expected("a comparison or ':='");
  }

  void ReadCondition() {
    if (Accept("no")) {
      const std::map<std::string, Term> scope = scope_;
      std::vector<Atom> outer = std::exchange(rule_.atoms, {});
      ReadCondition();
      outer.push_back({.kind = Kind::kNone, .inner = std::move(rule_.atoms)});
      rule_.atoms = std::move(outer);
      scope_ = scope;
    } else if (!ReadDataCondition()) {
      ReadComparison();
    }
  }

  // Returns false if there is none here.
  bool ReadDataCondition() {
    struct Form {
      absl::string_view word;
      Kind kind;
      std::vector<Sort> sorts;  // After the variable.
      bool needs_all;
    };
    for (const Form& form : {Form{"def", Kind::kDef, {Sort::kEdge, Sort::kProcess}, false},
                             Form{"use", Kind::kUse, {Sort::kEdge, Sort::kProcess}, false},
                             Form{"flow", Kind::kFlow, {Sort::kEdge, Sort::kEdge}, true},
                             Form{"invariant", Kind::kInvariant, {Sort::kLocation}, true}}) {
      if (!At("(", 1) || !Accept(form.word)) continue;
      if (model_.outline) {
        FailAt(Peek().offset, "def and use are not known for the transitions of statecharts");
      }
      observer_.follows_data = true;
      Expect("(");
      Atom atom = {form.kind, {ReadTerm(Sort::kVariable).operand}};
      for (const Sort sort : form.sorts) {
        if (!form.needs_all && !At(",")) break;
        Expect(",");
        atom.operands.push_back(ReadPattern(sort));
      }
      Expect(")");
      rule_.atoms.push_back(std::move(atom));
      return true;
    }
    return false;
  }

  void ReadRule() {
    int length = 0;
    while (!At(";", length) && Peek(length).kind != text::Token::Kind::kEnd) {
      if (++length > kMostTokensInARule) {
        Fail("a rule can have ", kMostTokensInARule, " words and signs at most");
      }
    }
    scope_.clear();
    const int source = NodeNamed();
    rule_ = {.slots = static_cast<int>(observer_.nodes[source].sorts.size())};
    int slot = 0;
    ReadArguments(source, [&](Sort sort) {
      const Operand pattern = ReadPattern(sort);
      rule_.atoms.push_back({Kind::kEqual, {pattern, {slot++}}});
    });
    Expect("to");
    rule_.target = NodeNamed();

    // The target's arguments use names that the conditions bind, so they are read last.
    const size_t arguments = position();
    while (!At("with") && !At(";") && !AtEnd()) Next();
    const size_t conditions = position();
    for (bool more = Accept("with"); more; more = Accept(",")) ReadCondition();
    Expect(";");
    const size_t end = position();
    Seek(arguments);
    ReadArguments(rule_.target,
                  [&](Sort sort) { rule_.arguments.push_back(ReadTerm(sort).operand); });
    if (position() != conditions) Expected("'with'");
    Seek(end);
    observer_.nodes[source].rules.push_back(std::move(rule_));
  }

  absl::string_view text_;
  const model::Model& model_;
  const Bindings& bindings_;
  Observer observer_;
  std::map<std::string, std::pair<int, Sort>> parameters_;
  std::vector<int32_t> named_variables_;
  bool evaluates_any_ = false;  // eval() is given something other than a variable's own name.

  Observer::Rule rule_;  // The one being read.
  std::map<std::string, Term> scope_;
};

}  // namespace

absl::StatusOr<Observer> ReadObserver(absl::string_view text, const std::string& file,
                                      const model::Model& model, const Bindings& bindings) {
  try {
    return Reader(text, file, model, bindings).Read();
  } catch (const absl::Status& error) {
    return error;
  }
}

absl::StatusOr<Observer> ReadObserverFile(const std::string& path, const model::Model& model,
                                          const Bindings& bindings) {
  ASSIGN_OR_RETURN(const std::string bytes, vclock::ReadFile(path, kMostFileBytes));
  ASSIGN_OR_RETURN(const std::string text, text::ToUtf8(bytes, path, text::StrayBytes::kKeep));
  return ReadObserver(text, path, model, bindings);
}

}  // namespace lockstep::generate
