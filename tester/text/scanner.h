// The one scanner of the languages that users write expressions in, and the cursor that their
// parsers are built on. A language is a constant table, so scanning needs no set-up, and tokens
// point into the text, so it copies nothing.
#ifndef TESTER_TEXT_SCANNER_H_
#define TESTER_TEXT_SCANNER_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace lockstep::text {

struct Language {
  enum class Numbers : uint8_t {
    kAsNames,      // Digits are letters like any other.
    kDecimal,      // "12", "1.5e-3".
    kAnyNotation,  // A digit, and then letters and dots, as in "0x1f". The parser judges it.
    kScientific,   // The same, or with a dot first, and with a sign after an 'e'.
  };

  // Those of several bytes, each before its own prefixes.
  absl::Span<const absl::string_view> symbols;
  absl::string_view short_symbols;  // Any other byte is invalid. If empty, none is.

  absl::string_view letters;   // Of names, besides ASCII's letters and digits and '_'.
  absl::string_view initials;  // Letters that only start a name.
  bool any_script = false;     // What is beyond ASCII is a letter, unless it is a symbol or blank.
  bool ignores_case = false;
  Numbers numbers = Numbers::kAsNames;

  absl::string_view quotes;
  bool one_line_strings = false;
  bool escapes = false;  // A backslash keeps a quote from closing a string.

  bool comments = false;        // Both of C++'s kinds.
  bool no_break_space = false;  // It is a blank, since it comes along when text is pasted.
  bool tolerant = false;  // An open comment ends with the text, and an open quote is a symbol.

  size_t max_name = SIZE_MAX;
  size_t max_tokens = SIZE_MAX;
  int max_depth = 0;

  absl::string_view open_string = "this string never ends";
  absl::string_view too_deep = "it is nested more than $0 deep";
};

// Keywords are names like any other, since real models use most of them as names.
struct Token {
  enum class Kind : uint8_t { kName, kNumber, kString, kSymbol, kInvalid, kEnd };

  Kind kind = Kind::kEnd;
  bool ignores_case = false;
  bool starts_line = false;  // A line has ended before it, outside any /* */.
  int32_t offset = 0;
  absl::string_view text;    // A string without its quotes.
  absl::string_view source;  // As it was written.

  int32_t end() const { return offset + static_cast<int32_t>(source.size()); }

  // Whether it is this symbol or word, or one of these. A string is none.
  bool Is(absl::string_view word) const {
    // Most answers are no, and need no call. Bit 5 is the case of a letter.
    return text.size() == word.size() && !word.empty() && (text[0] | 32) == (word[0] | 32) &&
           Spells(word);
  }
  bool Is(std::initializer_list<absl::string_view> words) const;

  // `text`, in which a backslash escapes a quote or itself.
  std::string Unescaped() const;

 private:
  bool Spells(absl::string_view word) const;
};

// Skips blanks and comments. It stops after an invalid token, since no parser gets past one.
std::vector<Token> Scan(const Language& language, absl::string_view text);

// The base of a parser. After an error it stands at the end, which stops every loop, so a parser
// goes on with dummy results and asks for status() once. The text must outlive it.
class Cursor {
 public:
  Cursor(const Language& language, std::vector<Token>&& tokens);
  Cursor(const Language& language, absl::Span<const Token> tokens);
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  virtual ~Cursor() = default;

  const absl::Status& status() const { return *status_; }

  const Token& Peek(size_t ahead = 0) const;
  bool AtEnd() const { return Peek().kind == Token::Kind::kEnd; }
  bool At(absl::string_view word, size_t ahead = 0) const { return Peek(ahead).Is(word); }
  bool At(std::initializer_list<absl::string_view> words, size_t ahead = 0) const {
    return Peek(ahead).Is(words);
  }

  // For precedence climbing: the row whose `text` is at the cursor, unless its `level` is looser
  // than `loosest`. Or null.
  template <typename Table>
  const typename Table::value_type* OperatorAt(const Table& table, int loosest = 0) const {
    const Token& token = Peek();
    for (const auto& row : table) {
      if (token.Is(row.text)) return row.level < loosest ? nullptr : &row;
    }
    return nullptr;
  }

  const Token& Next();  // An invalid one is an error.
  bool Accept(absl::string_view word);
  bool Accept(std::initializer_list<absl::string_view> words);
  void Expect(absl::string_view word);

  // Reports an invalid token wherever it is, ahead of the errors that it would lead to.
  void RefuseInvalid();

  size_t position() const { return position_; }
  void Seek(size_t position) { position_ = position; }
  void Skip(size_t count) { position_ += count; }
  const Token& Last() const { return tokens_[position_ - 1]; }
  absl::Span<const Token> Since(size_t start) const {
    return tokens_.first(position_).subspan(start);
  }
  absl::Span<const Token> Rest() const {
    return tokens_.last(AtEnd() ? 0 : tokens_.size() - position_);
  }

  // Reports "expected WHAT, but found ...".
  virtual void Expected(absl::string_view what);

  // Keeps the first error. A parser whose errors have a place overrides it to add that.
  virtual void FailAt(int offset, absl::string_view message);
  void FailTooDeepAt(int offset);

  // Counts one level of nesting while it lives, and reports too many.
  class Nesting {
   public:
    explicit Nesting(Cursor& cursor);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --cursor_.depth_; }

   private:
    Cursor& cursor_;
  };

 protected:
  int depth() const { return depth_; }

  // Calls a method of the parser one level deeper.
  template <typename Parser, typename Result, typename... Arguments>
  Result Nested(Result (Parser::*parse)(Arguments...), Arguments... arguments) {
    const Nesting nesting(*this);
    return (static_cast<Parser*>(this)->*parse)(arguments...);
  }

  void Keep(const absl::Status& error) { own_status_.Update(error); }

  // For a parser whose FailAt() puts errors elsewhere.
  void WatchStatus(const absl::Status& status) { status_ = &status; }

 private:
  const Language& language_;
  std::vector<Token> own_tokens_;
  absl::Span<const Token> tokens_;
  Token end_;
  size_t position_ = 0;
  int depth_ = 0;
  absl::Status own_status_;
  const absl::Status* status_ = &own_status_;
};

}  // namespace lockstep::text

#endif  // TESTER_TEXT_SCANNER_H_
