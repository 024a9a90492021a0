// Splits a source into tokens, and is the parsers' cursor over them.
#ifndef TESTER_MODELS_TIMED_UPPAAL_TOKENS_H_
#define TESTER_MODELS_TIMED_UPPAAL_TOKENS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "tester/models/timed/uppaal/diagnostics.h"
#include "tester/models/timed/uppaal/syntax.h"

namespace lockstep::uppaal {

// Keywords are words like any other, since real models use most of them as names.
struct Token {
  enum class Kind : uint8_t { kWord, kInteger, kFloating, kString, kSymbol, kInvalid, kEnd };

  Kind kind = Kind::kEnd;
  absl::string_view text;
  Place place;
};

// After an error the cursor stands at the end, which stops every loop of a parser. No source may be
// added to the diagnostics while this lives.
class Tokens {
 public:
  Tokens(Diagnostics& diagnostics, Place source);

  Diagnostics& diagnostics() const { return diagnostics_; }

  const Token& Peek(size_t ahead = 0) const;
  Place place() const { return Peek().place; }
  bool AtEnd() const { return Peek().kind == Token::Kind::kEnd; }
  bool At(absl::string_view text, size_t ahead = 0) const { return Peek(ahead).text == text; }

  // Whether a word is there that cannot be an operator or start a type.
  bool AtName(size_t ahead = 0) const;

  const Token& Next();
  bool Accept(absl::string_view text);
  void Expect(absl::string_view text);
  syntax::Name ExpectName();
  void ExpectEnd();

  // Reports "expected WHAT, but found ...".
  void Expected(absl::string_view what);

  // Skips a block in braces.
  void SkipBlock();

  size_t position() const { return position_; }
  void Seek(size_t position) { position_ = position; }

  // The tokens from `start` up to the cursor, on one line and without comments.
  std::string TextSince(size_t start) const;

  // Counts one level of nesting while it lives, and reports too many.
  class Nested {
   public:
    explicit Nested(Tokens& tokens);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --tokens_.depth_; }

   private:
    Tokens& tokens_;
  };

  void TooDeep(Place place);

 private:
  Diagnostics& diagnostics_;
  std::vector<Token> tokens_;
  size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_TOKENS_H_
