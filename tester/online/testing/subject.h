// A model with its actions bound and its processes split, made from text.
#ifndef TESTER_ONLINE_TESTING_SUBJECT_H_
#define TESTER_ONLINE_TESTING_SUBJECT_H_

#include <string>
#include <vector>

#include "tester/models/timed/uppaal/reader.h"
#include "tester/online/interface.h"
#include "tester/online/partition.h"

namespace lockstep::online {

inline ActionDeclaration In(const std::string& channel, std::vector<std::string> values = {}) {
  return {Direction::kInput, channel, {}, std::move(values), "spec:1"};
}

inline ActionDeclaration Out(const std::string& channel, std::vector<std::string> values = {}) {
  return {Direction::kOutput, channel, {}, std::move(values), "spec:1"};
}

// Throws if the model or the actions are invalid.
struct Subject {
  Subject(const std::string& xta, std::vector<ActionDeclaration> actions)
      : model(uppaal::ReadModel(xta).value()),
        interface(Interface::Bind(model, std::move(actions)).value()) {}
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;

  model::Model model;
  Interface interface;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_TESTING_SUBJECT_H_
