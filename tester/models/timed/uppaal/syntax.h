// Syntax trees, the same for XML and XTA. Names are still text, and nothing is type-checked.
#ifndef TESTER_MODELS_TIMED_UPPAAL_SYNTAX_H_
#define TESTER_MODELS_TIMED_UPPAAL_SYNTAX_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tester/models/timed/model/model.h"

namespace lockstep::uppaal::syntax {

using text::Place;

struct Name {
  std::string text;
  Place place;
};

struct Type;

struct Expression {
  enum class Kind : uint8_t {
    kInteger,      // value
    kIgnored,      // A floating-point number or a string.
    kName,         // text
    kIndex,        // array, index
    kField,        // owner; text
    kCall,         // function, arguments...
    kRate,         // clock
    kNot,          // x
    kBinary,       // x, y; op
    kAnd,          // Two or more.
    kOr,           //
    kConditional,  // condition, then, else
    kAssign,       // target, x
    kModify,       // target, y; op. Also prefix ++ and --.
    kPostfix,      // target, 1; op
    kForAll,       // body; text is the bound name; type
    kExists,       //
    kSum,          //
    kSequence,     // Any number, separated by commas.
    kList,         // An initialiser in braces.
    kType,         // type, as the size of an array
  };

  Kind kind = Kind::kInteger;
  Place place;
  std::vector<Expression> operands;
  std::string text;
  int32_t value = 0;
  model::Op op = model::Op::kAdd;
  std::shared_ptr<const Type> type;
  int height = 1;
};

struct Variable;

struct Type {
  Name name;  // A keyword, such as "int" or "struct", or a name that a typedef has given.
  std::vector<Expression> bounds;  // Two or none for an int, one for a scalar set.
  std::vector<Variable> fields;
  bool is_const = false;
  bool urgent = false;
  bool broadcast = false;
  bool hybrid = false;
};

// Also a field, a parameter, a selection or the name that a typedef gives.
struct Variable {
  std::shared_ptr<const Type> type;
  Name name;
  std::vector<Expression> dimensions;
  std::optional<Expression> initializer;
  bool is_reference = false;
  bool is_typedef = false;
};

struct Statement {
  enum class Kind : uint8_t {
    kBlock,        // body
    kDeclaration,  // variables
    kExpression,   // One expression.
    kIf,           // The condition; one or two statements.
    kFor,          // Start, condition and step; one statement. Also `while`.
    kDoWhile,      // Likewise.
    kForEach,      // One variable; one statement.
    kReturn,       // One expression or none.
    kBreak,        //
    kContinue,     //
    kAssert,       // One expression.
  };

  Kind kind = Kind::kBlock;
  Place place;
  std::vector<Expression> expressions;
  std::vector<Statement> body;
  std::vector<Variable> variables;
};

struct Function {
  std::shared_ptr<const Type> result;
  Name name;
  std::vector<Variable> parameters;
  Statement body;
};

struct Instantiation {
  Name name;
  std::vector<Variable> parameters;
  Name base;
  std::vector<Expression> arguments;
};

struct ChannelPriorities {
  struct Entry {
    std::optional<Expression> channel;  // None for `default`.
    int level = 0;
  };

  Place place;
  std::vector<Entry> entries;
};

// before_update or after_update.
struct UpdateHook {
  bool before = false;
  Expression update;
};

using Declaration = std::variant<Variable, Function, Instantiation, ChannelPriorities, UpdateHook>;

struct Location {
  std::string id;
  Name name;
  bool is_branchpoint = false;
  std::optional<Expression> invariant;
  model::Location drawn;  // With all that needs no compiling.
};

struct Edge {
  Name source;  // The id of a location.
  Name target;
  std::vector<Variable> selections;
  std::optional<Expression> guard;
  std::optional<Expression> channel;
  std::optional<Expression> update;
  std::optional<Expression> weight;
  model::Edge drawn;  // Likewise.
};

struct Template {
  Name name;
  std::vector<Variable> parameters;
  std::vector<Declaration> declarations;
  std::vector<Location> locations;
  Name initial;
  std::vector<Edge> edges;
};

struct SystemEntry {
  Name name;
  int priority = 0;
};

struct Document {
  std::vector<Declaration> declarations;
  std::vector<Template> templates;
  std::vector<Declaration> system_declarations;  // Templates do not see these.
  std::vector<SystemEntry> system;
  std::string system_text;
  std::vector<Place> queries;  // Each is a whole source.

  // The first syntax that only UPPAAL 3 has, where parameters are references by default.
  std::optional<Place> version_3_syntax;
};

}  // namespace lockstep::uppaal::syntax

#endif  // TESTER_MODELS_TIMED_UPPAAL_SYNTAX_H_
