// Parses the language that XML labels and XTA files share, by recursive descent. Each method reads
// one construct at the cursor. The parts are in parse_expression.cc, parse_declaration.cc and
// parse_process.cc.
#ifndef TESTER_MODELS_TIMED_UPPAAL_PARSER_H_
#define TESTER_MODELS_TIMED_UPPAAL_PARSER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tester/models/timed/uppaal/diagnostics.h"
#include "tester/models/timed/uppaal/syntax.h"
#include "tester/models/timed/uppaal/tokens.h"

namespace lockstep::uppaal {

class Parser : public Tokens {
 public:
  // Templates and the system line go into `document`.
  Parser(Diagnostics& diagnostics, Place source, syntax::Document& document, bool old_precedence)
      : Tokens(diagnostics, source), document_(document), old_precedence_(old_precedence) {}

  // Warns if the other precedence of word operators would read it differently.
  syntax::Expression Expression();

  // Expressions with commas between them, joined as a kSequence or a kAnd.
  syntax::Expression Expressions(syntax::Expression::Kind kind);

  // The same, with the text. It may be empty.
  syntax::Label Label(syntax::Expression::Kind kind);

  // A template's parameters, without the parentheses.
  std::vector<syntax::Variable> Parameters();

  // The declarations of a template, up to its states or the end.
  void LocalDeclarations(std::vector<syntax::Declaration>& declarations);

  // Everything up to the end: declarations, processes, instantiations and the system line.
  void TopLevel(std::vector<syntax::Declaration>& declarations);

  // `kind` is as in XML, such as "guard". Returns false if an edge has no label of that kind.
  bool EdgeLabel(absl::string_view kind, syntax::Edge& edge);

 private:
  using TypePointer = std::shared_ptr<const syntax::Type>;

  // Records that the token at the cursor is syntax that only UPPAAL 3 has.
  void NoteVersion3() {
    if (!document_.version_3_syntax) document_.version_3_syntax = place();
  }

  // parse_expression.cc
  syntax::Expression Node(syntax::Expression::Kind kind, Place place,
                          std::vector<syntax::Expression> operands);
  syntax::Expression Junction(syntax::Expression::Kind kind, Place place, syntax::Expression left,
                              syntax::Expression right);
  syntax::Expression Infix(int loosest);
  syntax::Expression Prefix();
  syntax::Expression Quantifier();
  syntax::Expression Postfix(syntax::Expression operand);
  syntax::Expression Primary();
  syntax::Expression Integer(bool negative);
  void CompareReadings(size_t start, const syntax::Expression& chosen);

  // parse_declaration.cc
  bool AtQualifier() const;
  bool AtDeclaration() const;
  bool AtVersion3Constant() const;
  TypePointer Type();
  void BaseType(syntax::Type& type);
  syntax::Variable Declarator(TypePointer type);
  syntax::Variable Binding();
  syntax::Expression Initializer();
  void Version3Constants(std::vector<syntax::Variable>& variables);
  std::vector<syntax::Variable> Variables(const TypePointer& type, bool is_typedef);
  void Declaration(std::vector<syntax::Declaration>& declarations);
  syntax::Function Function(TypePointer result);
  syntax::Statement Block();
  syntax::Statement Statement();
  void For(syntax::Statement& statement);
  syntax::Expression Parenthesized();

  // parse_process.cc
  bool RefuseOutOfScope();
  syntax::ChannelPriorities ChannelPriorities();
  syntax::Instantiation Instantiation();
  void SystemLine();
  void Process();
  void States(syntax::Template& process);
  void MarkStates(syntax::Template& process,
                  const absl::flat_hash_map<std::string, size_t>& numbers);
  void Transitions(syntax::Template& process);
  void EdgeLabels(syntax::Edge& edge);
  void Selections(syntax::Edge& edge);
  void Synchronisation(syntax::Edge& edge);

  syntax::Document& document_;
  bool old_precedence_;
  bool in_expression_ = false;
  std::optional<Place> word_operator_;  // The first in the current expression.
};

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_PARSER_H_
