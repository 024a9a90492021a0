// Collects the reader's messages. Only the first error counts: after it, each stage winds down on
// dummy results, so that no step needs to pass a status on.
#ifndef TESTER_MODELS_TIMED_UPPAAL_DIAGNOSTICS_H_
#define TESTER_MODELS_TIMED_UPPAAL_DIAGNOSTICS_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/uppaal/syntax.h"
#include "vclock/base/errors.h"

namespace lockstep::uppaal {

using text::Place;

// What the reader refuses as too large, besides what model/builder.h does. docs/models.md lists
// these for users.
inline constexpr int64_t kMaxFileBytes = 16 << 20;
inline constexpr int kMaxTokens = 2'000'000;  // In an XTA file or an XML element.
inline constexpr int kMaxNameLength = 255;
inline constexpr int kMaxNesting = 250;  // Of expressions, statements and types.
inline constexpr int kMaxHeight = 2000;  // Of terms, through calls.
inline constexpr int kMaxSelections = 1 << 20;

// "; did you mean 'level'?", or nothing if no candidate is close.
std::string Suggestion(absl::string_view name, std::vector<std::string> candidates);

class Diagnostics {
 public:
  // Sources and warnings are kept in `model`.
  explicit Diagnostics(model::Model& model) : model_(&model) {}

  // Returns the start of the text.
  Place AddSource(text::Source source);
  const text::Source& SourceOf(Place place) const { return model_->sources[place.source]; }

  // A message is given in parts, as for StrCat.
  void Error(Place place, const auto&... parts) {
    if (ok()) status_ = Invalid(Format(place, "", absl::StrCat(parts...)));
  }
  void Warn(Place place, const auto&... parts) { AddWarning(place, absl::StrCat(parts...)); }
  void Unsupported(Place place, absl::string_view feature);

  // What `known` has for a name. Or else null, and the error "unknown location 'a'" with the key
  // that it may be a slip for.
  template <typename Map>
  typename Map::mapped_type* Find(absl::string_view what, const syntax::Name& name, Map& known) {
    if (const auto found = known.find(name.text); found != known.end()) return &found->second;
    if (!ok()) return nullptr;
    const std::string hint = Suggestion(name.text, KeysOf(known));
    Error(name.place, "unknown ", what, " '", name.text, "'", hint);
    return nullptr;
  }

  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }

  // Returns the error, and goes on as if there had been none.
  absl::Status TakeStatus() { return std::exchange(status_, absl::OkStatus()); }

  // Adds to the "in template P, edge a -> b" of messages, while it lives.
  class Context {
   public:
    Context(Diagnostics& diagnostics, std::string part) : parts_(diagnostics.context_) {
      parts_.push_back(std::move(part));
    }
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() { parts_.pop_back(); }

   private:
    std::vector<std::string>& parts_;
  };

 private:
  std::string Format(Place place, absl::string_view severity, absl::string_view message) const;
  void AddWarning(Place place, absl::string_view message);

  model::Model* model_;
  absl::Status status_;
  std::vector<std::string> context_;
  std::vector<std::pair<int, int>> warned_;
};

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_DIAGNOSTICS_H_
