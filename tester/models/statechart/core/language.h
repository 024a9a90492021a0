// The language of guards, actions and times, and the passes that compile the texts of a design.
// docs/statecharts.md describes the language for users.
//
// An error of a parser has no place: it only says why a text cannot be read.
#ifndef TESTER_MODELS_STATECHART_CORE_LANGUAGE_H_
#define TESTER_MODELS_STATECHART_CORE_LANGUAGE_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/core/tokens.h"
#include "tester/models/statechart/design.h"
#include "vclock/page/instant.h"

namespace lockstep::statechart {

inline constexpr int kMaxExpressionSize = 1000;  // Operators and operands.

// The user's bindings, and what became of them.
class Bindings {
 public:
  explicit Bindings(const std::vector<Binding>& bindings);

  // Counts the binding as used. Null if there is none.
  const Binding* Use(Tokens text);

  // Its meaning cannot be read, which unlike other such texts is an error.
  void Reject(const Binding& binding, const absl::Status& why);

  // The first rejection, or else the first binding that was not used.
  absl::Status Check() const;

 private:
  const std::vector<Binding>& bindings_;
  std::map<std::string, int> by_key_;
  std::vector<bool> used_;
  std::vector<std::string> texts_;  // That had no binding.
  absl::Status status_;
};

// Where the names in a text are looked up.
struct Scope {
  Design* design = nullptr;
  int chart = kNone;
  Bindings* bindings = nullptr;

  // Parsers then refuse or adapt what would mean something else there.
  bool is_ecmascript() const { return design->charts[chart].is_scxml(); }

  const Binding* Use(Tokens text) const { return bindings ? bindings->Use(text) : nullptr; }

  // For the meaning of a binding.
  Scope Unbound() const { return {design, chart}; }
};

// A part of a text that could not be read.
struct Unread {
  std::string text;
  std::string why;
};

absl::StatusOr<Expression> ParseExpression(Tokens tokens, const Scope& scope);

// Reads as much as it can. Each operand of "and", "or" and "not" that cannot be read is added to
// `unread`, and stands in the result as a kFree whose number is its position there.
Expression ParseGuard(absl::string_view text, const Scope& scope, std::vector<Unread>& unread);

// Leaves out each statement that cannot be read, and adds it to `unread`. If that could change
// which of the others run, it leaves out the whole text. Events that are new are added to the
// design. A bare name is broadcast if `is_signal` has it.
std::vector<Statement> ParseActions(const Text& text, const Scope& scope,
                                    const std::vector<bool>& is_signal,
                                    std::vector<Unread>& unread);

// "5s", "1.5 minutes", "1h 30m", or a number of `unit`.
absl::StatusOr<vclock::Duration> ParseTime(absl::string_view text,
                                           std::optional<vclock::Duration> unit);

// Users type "after(5s)" where a tool asks for an event's name, and also where it asks for a time.
// This gives such a trigger of UML its kind, and leaves only the argument as its text.
Trigger Normalised(Trigger trigger);

// Gives all guards, actions and triggers their meaning. The charts have labels, and the design its
// objects. Leaves Trigger::events to the caller. Returns the events that it made up for times,
// changes and activities that cannot be read.
absl::StatusOr<std::vector<int>> CompileTexts(Design& design);

// What can be told about a guard or an action that cannot be read. One that is about the world
// outside the design can be left open. One that is about the design itself cannot.

// Whether the design alone decides a guard or a time, since it names nothing else.
bool IsDecidedInside(absl::string_view text, const Scope& scope);

// Whether the action assigns a variable of the design, or looks like a send of an event that is
// `awaited`.
bool ActsInside(absl::string_view action, const Scope& scope, const std::set<std::string>& awaited);

// The names in a text that are neither words of its language nor members of something.
std::set<std::string> NamesIn(absl::string_view text);

// Where ECMAScript tells more values apart than a design's integers do: true from 1, and undefined
// from 0. What would depend on the difference is worked out beforehand, or refused.

// Takes strict comparisons out of the first value of a variable, and returns its type. The
// variables that it reads have their first values too. An error has no place.
absl::StatusOr<Variable::Type> ResolveFirstValue(const Design& design, Expression& value);

// Takes them out of all guards and actions, which are compiled. It is an error if one depends on a
// variable that may have either type, or if a variable may be read while it is undefined.
absl::Status ResolveTypes(Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_LANGUAGE_H_
