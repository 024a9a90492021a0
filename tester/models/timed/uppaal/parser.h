// Parses the language that XML labels and XTA files share, by recursive descent. Each method reads
// one construct at the cursor. The tokens are in parser.cc, and the grammar in parse_expression.cc,
// parse_declaration.cc and parse_process.cc.
#ifndef TESTER_MODELS_TIMED_UPPAAL_PARSER_H_
#define TESTER_MODELS_TIMED_UPPAAL_PARSER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/models/timed/uppaal/diagnostics.h"
#include "tester/models/timed/uppaal/syntax.h"
#include "tester/text/scanner.h"

namespace lockstep::uppaal {

using text::Token;

// No source may be added to the diagnostics while this lives.
class Parser final : public text::Cursor {
 public:
  // Templates and the system line go into `document`.
  Parser(Diagnostics& diagnostics, Place source, syntax::Document& document, bool old_precedence);

  Place place() const { return PlaceOf(Peek()); }

  // Whether a word is there that cannot be an operator or start a type.
  bool AtName(size_t ahead = 0) const;

  syntax::Name ExpectName();
  void ExpectEnd();

  // The tokens from `start` up to the cursor, on one line and without comments.
  std::string TextSince(size_t start) const;

  // Warns if the other precedence of word operators would read it differently.
  syntax::Expression Expression();

  // Expressions with commas between them, joined as a kSequence or a kAnd.
  syntax::Expression Expressions(syntax::Expression::Kind kind);

  // The same, but there may be none. Sets `text` to how they are written.
  std::optional<syntax::Expression> Label(syntax::Expression::Kind kind, std::string& text);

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

  // Of a declaration.
  enum class Form : uint8_t { kVariables, kTypedef, kVersion3Constants };

  Place PlaceOf(const Token& token) const { return {source_, token.offset}; }

  // Records that the token at the cursor is syntax that only UPPAAL 3 has.
  void NoteVersion3() {
    if (!document_.version_3_syntax) document_.version_3_syntax = place();
  }

  // parser.cc
  void Expected(absl::string_view what) override;
  void FailAt(int offset, absl::string_view message) override;
  bool AtInteger(size_t ahead = 0) const;
  void SkipBlock();  // In braces.

  // parse_expression.cc
  syntax::Expression Node(syntax::Expression::Kind kind, Place place,
                          std::vector<syntax::Expression> operands, model::Op op = model::Op::kAdd);
  syntax::Expression Junction(syntax::Expression::Kind kind, Place place, syntax::Expression left,
                              syntax::Expression right);
  syntax::Expression Infix(int loosest);
  syntax::Expression Prefix();
  syntax::Expression Quantifier();
  syntax::Expression Postfix(syntax::Expression operand);
  syntax::Expression Primary();
  void Arguments(std::vector<syntax::Expression>& arguments);  // With their parentheses.
  syntax::Expression Integer(bool negative);
  void CompareReadings(size_t start, const syntax::Expression& chosen);

  // parse_declaration.cc
  bool AtQualifier() const;
  bool AtDeclaration() const;
  bool AtVersion3Constant() const;
  TypePointer Type();
  TypePointer Version3Const();
  syntax::Variable Declarator(TypePointer type);
  syntax::Variable Binding();
  syntax::Expression Initializer();
  std::vector<syntax::Variable> Variables(const TypePointer& type, Form form);
  void Declaration(std::vector<syntax::Declaration>& declarations);
  syntax::Function Function(TypePointer result);
  syntax::Statement Block();
  syntax::Statement Statement();
  void For(syntax::Statement& statement);
  syntax::Expression Parenthesized();

  // parse_process.cc
  void Ranking(absl::FunctionRef<void(int level)> read);
  syntax::ChannelPriorities ChannelPriorities();
  syntax::Instantiation Instantiation();
  void Process();
  void States(syntax::Template& process);
  syntax::Edge Transition(const syntax::Edge* previous);

  Diagnostics& diagnostics_;
  int32_t source_;
  syntax::Document& document_;
  bool old_precedence_;
  bool in_expression_ = false;
  std::optional<Place> word_operator_;  // The first in the current expression.
};

// Parses a whole file, in XML or XTA. `file` is the start of its text, in UTF-8.
syntax::Document ParseDocument(Place file, bool old_precedence, Diagnostics& diagnostics);

// Splits a text with one query on each line into sources, but for those that are only comments.
std::vector<text::Source> SplitQueries(absl::string_view text, const std::string& file);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_PARSER_H_
