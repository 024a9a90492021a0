#include <algorithm>
#include <utility>

#include "tester/models/timed/uppaal/parser.h"

namespace lockstep::uppaal {

using ExpressionKind = syntax::Expression::Kind;
using StatementKind = syntax::Statement::Kind;

bool Parser::AtQualifier() const {
  return At({"const", "meta", "urgent", "broadcast", "hybrid"}) &&
         Peek(1).kind == Token::Kind::kName;
}

// Two names in a row can only be a type and a variable, so no table of type names is needed.
bool Parser::AtDeclaration() const {
  return At({"int", "bool", "clock", "chan", "void", "struct", "typedef"}) || AtQualifier() ||
         (AtName() && AtName(1) && !At("spawn"));
}

// "const N 5;" has neither a type nor "=".
bool Parser::AtVersion3Constant() const {
  if (!At("const") || !AtName(1)) return false;
  if (document_.version_3_syntax && !At("(", 3)) {  // "const M N;" could also lack its value.
    size_t end = 2;
    while (Peek(end).kind != Token::Kind::kEnd && !At({";", "=", ":="}, end)) ++end;
    if (At(";", end)) return true;
  }
  return AtInteger(2) || At({"-", "("}, 2) || (At("[", 2) && !At("scalar", 1)) ||
         (AtName(2) && At({"+", "-", "*", "/"}, 3));
}

Parser::TypePointer Parser::Type() {
  const Nesting nesting(*this);
  auto type = std::make_shared<syntax::Type>();
  while (AtQualifier()) {
    const absl::string_view word = Next().text;  // A meta variable is kept like any other.
    type->is_const |= word == "const";
    type->urgent |= word == "urgent";
    type->broadcast |= word == "broadcast";
    type->hybrid |= word == "hybrid";
  }
  if (!At({"int", "bool", "clock", "chan", "void", "struct"}) && !AtName()) Expected("a type");
  const Token& word = Next();
  type->name = {std::string(word.text), PlaceOf(word)};
  if (word.Is("scalar") || (word.Is("int") && At("["))) {
    Expect("[");
    type->bounds.push_back(Expression());
    if (word.Is("int")) {
      Expect(",");
      type->bounds.push_back(Expression());
    }
    Expect("]");
  } else if (word.Is("struct")) {
    Expect("{");
    do {
      Extend(type->fields, Variables(Type(), Form::kVariables));
    } while (!At("}") && !AtEnd());
    Expect("}");
  }
  return type;
}

// A "const" that stands for "const int".
Parser::TypePointer Parser::Version3Const() {
  NoteVersion3();
  return std::make_shared<syntax::Type>(
      syntax::Type{.name = {"int", PlaceOf(Next())}, .is_const = true});
}

syntax::Variable Parser::Declarator(TypePointer type) {
  syntax::Variable variable = {.type = std::move(type), .name = ExpectName()};
  while (Accept("[")) {
    if (At("int") || At("bool") || (At("scalar") && At("[", 1))) {
      const Place at = place();
      variable.dimensions.push_back({.kind = ExpressionKind::kType, .place = at, .type = Type()});
    } else {
      variable.dimensions.push_back(Expression());
    }
    Expect("]");
  }
  return variable;
}

// "i : T".
syntax::Variable Parser::Binding() {
  syntax::Name name = ExpectName();
  Expect(":");
  return {.type = Type(), .name = std::move(name)};
}

syntax::Expression Parser::Initializer() {
  if (!At("{")) return Expression();
  const Nesting nesting(*this);
  const Place at = PlaceOf(Next());
  std::vector<syntax::Expression> items;
  do {
    items.push_back(Initializer());
  } while (Accept(",") && !At("}"));
  Expect("}");
  return Node(ExpressionKind::kList, at, std::move(items));
}

std::vector<syntax::Variable> Parser::Variables(const TypePointer& type, Form form) {
  std::vector<syntax::Variable> variables;
  do {
    syntax::Variable& variable = variables.emplace_back(Declarator(type));
    variable.is_typedef = form == Form::kTypedef;
    if (form == Form::kVersion3Constants || (form == Form::kVariables && Accept({"=", ":="}))) {
      variable.initializer = Initializer();
    }
  } while (Accept(","));
  Expect(";");
  return variables;
}

std::vector<syntax::Variable> Parser::Parameters() {
  std::vector<syntax::Variable> parameters;
  if (AtEnd() || At(")")) return parameters;
  // UPPAAL 3 writes "int a, b; const c".
  const auto is_bare_name = [&](size_t ahead) {
    return AtName(ahead) && !At("scalar", ahead) && Peek(ahead + 1).kind != Token::Kind::kName &&
           !At("&", ahead + 1);
  };
  TypePointer type;
  while (true) {
    if (At("const") && is_bare_name(1)) {
      type = Version3Const();
    } else if (type != nullptr && is_bare_name(0)) {
      NoteVersion3();
    } else {
      type = Type();
    }
    const bool is_reference = Accept("&");
    parameters.push_back(Declarator(type));
    parameters.back().is_reference = is_reference;
    if (At(";")) NoteVersion3();
    if (!Accept({";", ","})) return parameters;
  }
}

void Parser::Declaration(std::vector<syntax::Declaration>& declarations) {
  if (At("import") && Peek(1).kind == Token::Kind::kString) {
    return diagnostics_.Unsupported(place(), "external libraries (import)");
  }
  if (At("dynamic") && AtName(1) && At("(", 2)) {
    return diagnostics_.Unsupported(place(), "dynamic processes");
  }
  if (Accept(";")) return;
  Form form = AtVersion3Constant() ? Form::kVersion3Constants : Form::kVariables;
  if (Accept("typedef")) form = Form::kTypedef;
  const TypePointer type = form == Form::kVersion3Constants ? Version3Const() : Type();
  if (form == Form::kVariables && AtName() && At("(", 1)) {
    declarations.emplace_back(Function(type));
  } else {
    std::ranges::move(Variables(type, form), std::back_inserter(declarations));
  }
}

void Parser::LocalDeclarations(std::vector<syntax::Declaration>& declarations) {
  while (!AtEnd() && !At("state") && !At("}")) Declaration(declarations);
}

syntax::Function Parser::Function(TypePointer result) {
  syntax::Function function = {.result = std::move(result), .name = ExpectName()};
  const Diagnostics::Context context(diagnostics_, "function " + function.name.text);
  const std::optional<Place> earlier = std::exchange(document_.version_3_syntax, std::nullopt);
  Expect("(");
  function.parameters = Parameters();
  if (std::exchange(document_.version_3_syntax, earlier)) {
    diagnostics_.Error(function.name.place, "each parameter needs a type, and commas go between");
  }
  Expect(")");
  function.body = Block();
  return function;
}

syntax::Statement Parser::Block() {
  syntax::Statement block = {.place = place()};
  Expect("{");
  while (!At("}") && !AtEnd()) {
    if (AtDeclaration() && !At("do")) {
      const Place at = place();
      const Form form = Accept("typedef") ? Form::kTypedef : Form::kVariables;
      block.body.push_back(
          {.kind = StatementKind::kDeclaration, .place = at, .variables = Variables(Type(), form)});
    } else {
      block.body.push_back(Statement());
    }
  }
  Expect("}");
  return block;
}

syntax::Expression Parser::Parenthesized() {
  Expect("(");
  syntax::Expression inner = Expression();
  Expect(")");
  return inner;
}

void Parser::For(syntax::Statement& statement) {
  Expect("(");
  if (At(":", 1)) {
    statement.kind = StatementKind::kForEach;
    statement.variables.push_back(Binding());
    Expect(")");
  } else {
    statement.kind = StatementKind::kFor;
    if (AtDeclaration()) {
      diagnostics_.Error(place(), "declare the variable before the loop, or write for (i : T)");
    }
    for (const absl::string_view end : {";", ";", ")"}) {
      statement.expressions.push_back(At(end) ? syntax::Expression{.place = place(), .value = 1}
                                              : Expressions(ExpressionKind::kSequence));
      Expect(end);
    }
  }
  statement.body.push_back(Statement());
}

syntax::Statement Parser::Statement() {
  const Nesting nesting(*this);
  if (At("{")) return Block();
  syntax::Statement statement = {.place = place()};
  const auto loop_condition = [&] {
    statement.expressions.resize(3, {.place = statement.place});
    statement.expressions[1] = Parenthesized();
  };
  if (Accept("for")) {
    For(statement);
    return statement;
  }
  if (Accept("while")) {
    statement.kind = StatementKind::kFor;
    loop_condition();
    statement.body.push_back(Statement());
    return statement;
  }
  if (Accept("if")) {
    statement.kind = StatementKind::kIf;
    statement.expressions.push_back(Parenthesized());
    statement.body.push_back(Statement());
    if (Accept("else")) statement.body.push_back(Statement());
    return statement;
  }
  if (Accept("do")) {
    statement.kind = StatementKind::kDoWhile;
    statement.body.push_back(Statement());
    Expect("while");
    loop_condition();
  } else if (Accept("return")) {
    statement.kind = StatementKind::kReturn;
    if (!At(";")) statement.expressions.push_back(Expression());
  } else if (At({"break", "continue"}) && At(";", 1)) {
    statement.kind = Next().text == "break" ? StatementKind::kBreak : StatementKind::kContinue;
  } else if (At("(", 1) && Accept("assert")) {
    statement.kind = StatementKind::kAssert;
    statement.expressions.push_back(Expression());
  } else if (!At(";")) {
    const bool is_switch = At("switch");
    statement.kind = StatementKind::kExpression;
    statement.expressions.push_back(Expressions(ExpressionKind::kSequence));
    if (is_switch && At("{")) diagnostics_.Unsupported(statement.place, "switch statements");
  }
  Expect(";");
  return statement;
}

}  // namespace lockstep::uppaal
