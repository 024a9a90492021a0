// UPPAAL's tokens, and the cursor that reports to a model's diagnostics.
#ifndef TESTER_MODELS_TIMED_UPPAAL_TOKENS_H_
#define TESTER_MODELS_TIMED_UPPAAL_TOKENS_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "tester/models/timed/uppaal/diagnostics.h"
#include "tester/models/timed/uppaal/syntax.h"
#include "tester/text/scanner.h"

namespace lockstep::uppaal {

using text::Token;

extern const text::Language kUppaal;

// No source may be added to the diagnostics while this lives.
class Tokens : public text::Cursor {
 public:
  Tokens(Diagnostics& diagnostics, Place source);

  Diagnostics& diagnostics() const { return diagnostics_; }

  Place PlaceOf(const Token& token) const { return {source_, token.offset}; }
  Place place() const { return PlaceOf(Peek()); }

  // Whether a word is there that cannot be an operator or start a type.
  bool AtName(size_t ahead = 0) const;
  bool AtInteger(size_t ahead = 0) const;

  syntax::Name ExpectName();
  void ExpectEnd();

  // Skips a block in braces.
  void SkipBlock();

  // The tokens from `start` up to the cursor, on one line and without comments.
  std::string TextSince(size_t start) const;

  void Expected(absl::string_view what) override;
  void FailAt(int offset, absl::string_view message) override;

 private:
  Diagnostics& diagnostics_;
  int32_t source_;
};

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_TOKENS_H_
