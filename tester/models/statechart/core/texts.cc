#include <algorithm>
#include <chrono>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/structure.h"
#include "tester/models/statechart/core/tree.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

constexpr vclock::Duration kDefaultUnit = std::chrono::milliseconds(1);

std::string HowToBind(absl::string_view text, absl::string_view meaning) {
  const std::string excerpt = Excerpt(text);
  const std::string key =
      absl::StrReplaceAll(excerpt.substr(1, excerpt.size() - 2), {{"\\", "\\\\"}, {"\"", "\\\""}});
  return absl::StrCat("to bind it, put \"", key, "\" = \"", meaning,
                      "\" under [bind] in a system file");
}

// Without enclosing brackets or quotes.
absl::string_view Unwrapped(Tokens tokens) {
  while (tokens.size() > 2 && tokens.front().Is({"(", "["}) &&
         FindClosing(tokens) == tokens.size() - 1) {
    tokens = tokens.subspan(1, tokens.size() - 2);
  }
  return tokens.size() == 1 ? tokens.front().text : SourceOf(tokens);
}

bool AreAlike(const Trigger& a, const Trigger& b) {
  const bool is_time = a.kind == Trigger::Kind::kAfter || a.kind == Trigger::Kind::kAt;
  return a.kind == b.kind &&
         (is_time ? a.time == b.time && a.variable == b.variable : a.text.text == b.text.text);
}

// Those of `arrows` that are no `else` and have this trigger, or with null have none.
std::vector<int> Rivals(const Chart& chart, std::vector<int> arrows, const Trigger* trigger) {
  std::erase_if(arrows, [&](int arrow) {
    const Transition& it = chart.transitions[arrow];
    if (it.guard.is_else) return true;
    if (trigger == nullptr) return !it.triggers.empty();
    return std::ranges::none_of(it.triggers,
                                [&](const Trigger& other) { return AreAlike(*trigger, other); });
  });
  return arrows;
}

Expression NoneHolds(const Chart& chart, const std::vector<int>& arrows) {
  if (arrows.empty()) return Constant(1);
  std::vector<Expression> guards = Map(arrows, [&](int arrow) {
    return chart.transitions[arrow].guard.condition.value_or(Constant(1));
  });
  return Apply(Expression::Kind::kNot, Join(Expression::Kind::kOr, std::move(guards)));
}

void SpellOutElse(Chart& chart) {
  const Arrows arrows(chart);
  for (Transition& transition : chart.transitions) {
    if (!transition.guard.is_else) continue;
    const std::vector<int>& siblings = arrows.from[transition.source];
    std::vector<Trigger>& triggers = transition.triggers;
    const std::vector<int> first =
        Rivals(chart, siblings, triggers.empty() ? nullptr : triggers.data());
    const bool is_one_guard = std::ranges::all_of(
        triggers, [&](const Trigger& one) { return Rivals(chart, siblings, &one) == first; });
    transition.guard.condition = is_one_guard ? NoneHolds(chart, first) : Constant(1);
    if (is_one_guard) continue;
    for (Trigger& one : triggers) one.guard = NoneHolds(chart, Rivals(chart, siblings, &one));
  }
}

class Compiler {
 public:
  explicit Compiler(Design& design) : design_(design), bindings_(design.bindings) {}

  absl::StatusOr<std::vector<int>> Run() && {
    for (int chart = 0; chart < std::ssize(design_.charts); ++chart) NameEvents(chart);
    for (int chart = 0; chart < std::ssize(design_.charts); ++chart) CompileActions(chart);
    WarnOfLabels();
    for (int chart = 0; chart < std::ssize(design_.charts); ++chart) {
      Chart& it = design_.charts[chart];
      for (Transition& transition : it.transitions) {
        CompileGuard(transition.guard, chart);
        for (Trigger& trigger : transition.triggers) CompileTrigger(trigger, chart);
      }
      SpellOutElse(it);
    }
    RETURN_IF_ERROR(flaws_.status());
    RETURN_IF_ERROR(bindings_.Check());
    return std::move(made_up_);
  }

 private:
  Scope ScopeOf(int chart) { return {&design_, chart, &bindings_}; }

  // Once for all the places that it applies to.
  void Warn(const std::string& place, const auto&... message) {
    if (warned_.insert(absl::StrCat(message...)).second) flaws_.Warn(place, message...);
  }

  void Refuse(const char* what, const Unread& part, const std::string& place, const char* meaning) {
    flaws_.Refuse(place, "cannot read the ", what, " ", Excerpt(part.text), ": ", part.why, "; ",
                  HowToBind(part.text, meaning));
  }

  Expression ParseCondition(const Text& text, int chart, std::vector<Unread>& unread) {
    Expression condition = ParseGuard(text.text, ScopeOf(chart), unread);
    for (const Unread& part : unread) {
      if (!IsDecidedInside(part.text, ScopeOf(chart))) continue;
      Refuse("guard", part, text.place, "CONDITION");
    }
    return condition;
  }

  void NameEvents(int chart) {
    Chart& it = design_.charts[chart];
    const auto name = [&](Trigger& trigger, const std::string& place) {
      if (trigger.text.place.empty()) trigger.text.place = place;
      if (!it.is_scxml()) trigger = Normalised(trigger);
      if (trigger.kind == Trigger::Kind::kAny) InternEvent(design_, "*");
      if (trigger.kind != Trigger::Kind::kEvent) return;
      if (trigger.text.text.empty()) flaws_.Refuse(place, "a trigger here has no name");
      const int event = InternEvent(design_, trigger.text.text);
      listeners_[event].insert(chart);
      awaited_.insert(trigger.text.text);
      if (!it.is_scxml() && trigger.text.text.find_first_of(",[/(") != std::string::npos) {
        odd_names_.emplace(event, trigger.text.place);
      }
    };
    for (Transition& transition : it.transitions) {
      for (Trigger& trigger : transition.triggers) name(trigger, transition.place);
    }
    for (int i = 0; i < std::ssize(it.vertices); ++i) {
      Vertex& vertex = it.vertices[i];
      for (Trigger& trigger : vertex.deferred) {
        name(trigger, vertex.place);
        if (trigger.kind == Trigger::Kind::kEvent || trigger.kind == Trigger::Kind::kAny) continue;
        flaws_.Refuse(vertex.place, DescribeVertex(it, i), " cannot defer a time or change event");
      }
    }
  }

  // A whole label, such as "go [n > 0] / n--", gets typed where a tool asks for a trigger's name.
  void WarnOfLabels() {
    for (const auto& [event, place] : odd_names_) {
      const Event& it = design_.events[event];
      if (it.from_outside || sent_.contains(event)) continue;
      Warn(place, "all of ", Excerpt(it.name), " is the name of one event; give each ",
           "trigger, guard and effect its own element, or list the event ",
           "under inputs in a system file");
    }
  }

  // In Python "n // 2" divides.
  void WarnOfDivisions(const Text& text, int chart) {
    const Scope scope = ScopeOf(chart).Unbound();
    if (scope.is_ecmascript()) return;
    const absl::string_view all = text.text;
    for (const Token& token : Tokenize(all)) {
      if (token.kind == Token::Kind::kSymbol && !token.Is(")")) continue;
      absl::string_view rest = all.substr(token.source.data() - all.data() + token.source.size());
      rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
      if (!absl::ConsumePrefix(&rest, "//")) continue;
      rest = rest.substr(0, rest.find_first_of(";#\n"));
      if (!ParseExpression(Tokenize(rest), scope).ok()) continue;
      Warn(text.place, Excerpt(absl::StrCat("//", rest)) + " is a comment; to divide, write /");
    }
  }

  // A bare name in an action is more often a function than an event of the same chart.
  std::vector<bool> SignalsOf(int chart) const {
    std::vector<bool> is_signal = Map(design_.events, &Event::to_outside);
    for (const auto& [event, charts] : listeners_) {
      if (charts.size() > charts.count(chart)) is_signal[event] = true;
    }
    return is_signal;
  }

  void CompileBehaviour(Behaviour& behaviour, int chart, const std::vector<bool>& is_signal) {
    for (const Text& text : behaviour.texts) {
      WarnOfDivisions(text, chart);
      std::vector<Unread> unread;
      Extend(behaviour.statements, ParseActions(text, ScopeOf(chart), is_signal, unread));
      for (const Unread& part : unread) {
        if (!behaviour.unread) behaviour.unread = {part.text, text.place};
        if (ActsInside(part.text, ScopeOf(chart), awaited_)) {
          Refuse("action", part, text.place, "STATEMENTS");
        }
        if (!ignored_.insert(KeyOf(Tokenize(part.text))).second) continue;
        design_.ignored_actions.push_back({part.text, text.place});
        Warn(text.place, "the action ", Excerpt(part.text), " is ignored (", part.why, "); ",
             HowToBind(part.text, "STATEMENTS"));
      }
    }
  }

  void CompileActions(int chart) {
    Chart& it = design_.charts[chart];
    const std::vector<bool> is_signal = SignalsOf(chart);
    const Arrows arrows(it);
    for (int i = 0; i < std::ssize(it.vertices); ++i) {
      CompileBehaviour(it.vertices[i].entry, chart, is_signal);
      CompileBehaviour(it.vertices[i].activity, chart, is_signal);
      if (it.vertices[i].activity.unread) AwaitActivity(it, arrows, i);
      CompileBehaviour(it.vertices[i].exit, chart, is_signal);
    }
    for (Transition& arrow : it.transitions) CompileBehaviour(arrow.effect, chart, is_signal);
    ForEachStatementOf(it, [&](const Statement& statement) {
      assigned_.insert(statement.variable);
      sent_.insert(statement.event);
    });
  }

  void MakeUp(Trigger& trigger, const Text& name) {
    trigger = {.text = name};
    made_up_.push_back(InternEvent(design_, name.text));
    Event& event = design_.events[made_up_.back()];
    if (!std::exchange(event.from_outside, true)) event.is_made_up = true;
  }

  // If an unknown activity ended at once, no other transition could ever interrupt it.
  void AwaitActivity(Chart& chart, const Arrows& arrows, int state) {
    const Vertex& vertex = chart.vertices[state];
    const std::string name =
        absl::StrCat("done(", design_.charts.size() > 1 ? chart.name + "." : "", vertex.label, ")");
    for (const int arrow : arrows.from[state]) {
      Transition& transition = chart.transitions[arrow];
      if (!transition.triggers.empty()) continue;
      const int next = transition.targets.empty() ? state : transition.targets.front();
      const bool is_triggered_later =
          !IsState(chart.vertices[next]) && std::ranges::any_of(arrows.from[next], [&](int later) {
            return !chart.transitions[later].triggers.empty();
          });
      if (is_triggered_later) continue;
      const bool ends_at_once =
          !vertex.regions.empty() || chart.vertices[next].kind == Vertex::Kind::kJoin;
      Warn(vertex.place, "the activity of ", DescribeVertex(chart, state), " is taken to end ",
           ends_at_once ? "at once" : "at any time, as the event '" + name + "'");
      if (!ends_at_once) MakeUp(transition.triggers.emplace_back(), {name, vertex.place});
    }
  }

  void NumberFreeGuards(Expression& expression, const std::vector<Unread>& unread,
                        const std::string& place) {
    for (Expression& operand : expression.operands) NumberFreeGuards(operand, unread, place);
    if (expression.kind != Expression::Kind::kFree) return;
    const Unread& part = unread[expression.number];
    const auto [found, is_new] = free_.try_emplace(KeyOf(Tokenize(part.text)), free_.size());
    expression.number = found->second;
    if (!is_new) return;
    design_.free_guards.push_back({part.text, place});
    Warn(place, "the guard ", Excerpt(part.text), " may be true or false (", part.why, "); ",
         HowToBind(part.text, "CONDITION"));
  }

  void CompileGuard(Guard& guard, int chart) {
    const std::vector<Token> tokens = Tokenize(guard.text.text);
    if (tokens.empty()) return;
    guard.is_else =
        Token{.ignores_case = true, .text = Unwrapped(tokens)}.Is({"else", "otherwise"});
    if (guard.is_else) return;
    std::vector<Unread> unread;
    WarnOfDivisions(guard.text, chart);
    guard.condition = ParseCondition(guard.text, chart, unread);
    NumberFreeGuards(*guard.condition, unread, guard.text.place);
  }

  absl::StatusOr<vclock::Duration> TimeOf(Trigger& trigger, int chart) {
    const Text& text = trigger.text;
    if (const Binding* binding = bindings_.Use(Tokenize(text.text))) {
      const absl::StatusOr<vclock::Duration> time = ParseTime(binding->meaning.text, design_.unit);
      if (!time.ok()) bindings_.Reject(*binding, time.status());
      return time;
    }
    std::string written = text.text;
    if (const int variable = FindVariable(design_, chart, written); variable != kNone) {
      if (assigned_.contains(variable)) return Invalid("its variable changes");
      written = absl::StrCat(design_.variables[variable].initial);
      if (design_.variables[variable].low < design_.variables[variable].high) {
        trigger.variable = variable;
        trigger.unit = design_.unit.value_or(kDefaultUnit);
      }
    }
    absl::StatusOr<vclock::Duration> time = ParseTime(written, design_.unit.value_or(kDefaultUnit));
    if (time.ok() && !ParseTime(written, design_.unit).ok()) {
      Warn(text.place,
           "a time with no unit is taken to be in milliseconds; to change that, put "
           "unit = \"1s\" in a system file");
    }
    return time;
  }

  void CompileTrigger(Trigger& trigger, int chart) {
    if (trigger.kind == Trigger::Kind::kEvent || trigger.kind == Trigger::Kind::kAny) return;
    WarnOfDivisions(trigger.text, chart);
    const Text text = {std::string(Unwrapped(Tokenize(trigger.text.text))), trigger.text.place};
    trigger.text = text;
    const bool is_change = trigger.kind == Trigger::Kind::kChange;
    std::string why;
    if (is_change) {
      std::vector<Unread> unread;
      trigger.condition = ParseCondition(text, chart, unread);
      if (!unread.empty()) why = unread.front().why;
    } else {
      const absl::StatusOr<vclock::Duration> time = TimeOf(trigger, chart);
      if (time.ok()) trigger.time = *time;
      why = std::string(time.status().message());
    }
    if (why.empty()) return;
    if (!is_change && IsDecidedInside(text.text, ScopeOf(chart))) {
      return Refuse("time", {text.text, why}, text.place, "TIME");
    }
    MakeUp(trigger, {TriggerText(trigger), text.place});
    Warn(text.place, Excerpt(trigger.text.text),
         " is taken to be an event that can come at any time (", why, "); ",
         HowToBind(text.text, is_change ? "CONDITION" : "TIME"));
  }

  Design& design_;
  Bindings bindings_;
  Flaws flaws_{design_.warnings};
  std::map<int, std::set<int>> listeners_;  // For each event, the charts that name it.
  std::map<int, std::string> odd_names_;    // Events, and where they are first named.
  std::set<std::string> awaited_;
  std::set<int> assigned_;
  std::set<int> sent_;
  std::map<std::string, int> free_;
  std::set<std::string> ignored_;
  std::set<std::string> warned_;
  std::vector<int> made_up_;
};

}  // namespace

Trigger Normalised(Trigger trigger) {
  using enum Trigger::Kind;
  const std::string written(absl::StripAsciiWhitespace(trigger.text.text));
  if (trigger.kind == kEvent) trigger.text.text = std::string(absl::StripSuffix(written, "()"));
  const std::vector<Token> tokens = Tokenize(written);
  if (tokens.size() < 2 || !tokens[0].Is({"after", "tm", "at", "when"})) return trigger;
  const Trigger::Kind named = tokens[0].Is("when") ? kChange : tokens[0].Is("at") ? kAt : kAfter;
  const std::string rest = written.substr(tokens[1].offset);
  const std::string argument(Unbracketed(rest, "()"));
  const bool is_plain = tokens[1].kind == Token::Kind::kNumber ||
                        (tokens[1].Is("(") && tokens.size() > 3) ||
                        (argument != rest && !argument.empty());
  // In a condition such as "tm > 3", the word is a variable.
  const bool is_operand =
      trigger.kind == kChange && named != kChange && tokens[1].kind == Token::Kind::kSymbol;
  if (!is_plain && (trigger.kind == kEvent || is_operand)) return trigger;
  return {.kind = named, .text = {argument, trigger.text.place}};
}

absl::StatusOr<std::vector<int>> CompileTexts(Design& design) { return Compiler(design).Run(); }

}  // namespace lockstep::statechart
