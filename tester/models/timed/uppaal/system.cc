#include <algorithm>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/timed/uppaal/passes.h"

namespace lockstep::uppaal {
namespace {

// A template, or an instantiation of another blueprint.
struct Blueprint {
  const std::vector<syntax::Variable>* parameters = nullptr;
  const Scope* scope = nullptr;
  const syntax::Template* automaton = nullptr;  // At the end of the chain.
  const syntax::Instantiation* instantiation = nullptr;
  const Blueprint* base = nullptr;
};

class SystemCompiler {
 public:
  SystemCompiler(const syntax::Document& document, Compilation& work)
      : document_(document), work_(work) {}

  void Compile(Scope& globals, Scope& system) {
    for (const syntax::Template& automaton : document_.templates) {
      AddBlueprint(automaton.name, {&automaton.parameters, &globals, &automaton});
    }
    for (const syntax::Declaration& declaration : document_.declarations) {
      Declare(declaration, model::kGlobal, globals);
    }
    for (const syntax::Declaration& declaration : document_.system_declarations) {
      const auto* variable = std::get_if<syntax::Variable>(&declaration);
      if (variable != nullptr && globals.FindOwn(variable->name.text) != nullptr) {
        work_.Error(variable->name.place, "'", variable->name.text, "' is already declared");
      }
      Declare(declaration, model::kGlobal, system);
    }
    for (const syntax::SystemEntry& entry : document_.system) {
      if (work_.ok()) AddProcesses(entry);
    }
    if (document_.version_3_syntax && !implied_reference_.empty()) {
      work_.diagnostics.Warn(*document_.version_3_syntax,
                             "this is UPPAAL 3 syntax, so templates take variables by "
                             "reference even without '&', as in parameter '",
                             implied_reference_, "'");
    }
    for (const auto& [channel, level] : channel_priorities_) {
      work_.model.channels[channel].priority = level - default_priority_;
    }
  }

 private:
  const Blueprint* Find(const syntax::Name& name) {
    const Blueprint* const* found = work_.diagnostics.Find("template", name, by_name_);
    return found == nullptr ? nullptr : *found;
  }

  void AddBlueprint(const syntax::Name& name, const Blueprint& blueprint) {
    const Blueprint*& entry = by_name_[name.text];
    if (entry != nullptr && (entry != blueprint.base || entry->base != nullptr)) {
      work_.Error(name.place, "'", name.text, "' is already declared");
    }
    entry = &blueprints_.emplace_back(blueprint);
  }

  void Declare(const syntax::Declaration& declaration, int process, Scope& scope) {
    if (!work_.ok()) return;
    if (const auto* variable = std::get_if<syntax::Variable>(&declaration)) {
      DeclareVariable(*variable, process, scope);
    } else if (const auto* function = std::get_if<syntax::Function>(&declaration)) {
      DeclareFunction(*function, scope);
    } else if (const auto* instantiation = std::get_if<syntax::Instantiation>(&declaration)) {
      DeclareInstantiation(*instantiation, scope);
    } else if (const auto* priorities = std::get_if<syntax::ChannelPriorities>(&declaration)) {
      DeclarePriorities(*priorities, scope);
    } else {
      const auto& hook = std::get<syntax::UpdateHook>(declaration);
      work_.AddUpdateHook(hook.before, BindEffect(hook.update, scope), hook.update.place);
    }
  }

  void DeclareInstantiation(const syntax::Instantiation& instantiation, const Scope& scope) {
    const Blueprint* base = Find(instantiation.base);
    if (base == nullptr) return;
    if (base->parameters->size() != instantiation.arguments.size()) {
      work_.Error(instantiation.base.place, instantiation.base.text, " takes ",
                  base->parameters->size(), " argument(s), not ", instantiation.arguments.size());
    }
    AddBlueprint(instantiation.name,
                 {&instantiation.parameters, &scope, base->automaton, &instantiation, base});
  }

  void DeclarePriorities(const syntax::ChannelPriorities& priorities, const Scope& scope) {
    if (std::exchange(has_priorities_, true)) {
      work_.Error(priorities.place, "channel priorities can only be declared once");
    }
    for (const auto& [written, level] : priorities.entries) {
      if (!written) {
        default_priority_ = level;
        continue;
      }
      const Value channels = Bind(*written, scope);
      if (channels.type->storage != Type::Storage::kChannels) {
        work_.Error(written->place, "expected a channel, but this is " + Describe(*channels.type));
      }
      const int32_t first = work_.Evaluate(channels.term, written->place);
      for (int32_t i = 0; i < channels.type->size && work_.ok(); ++i) {
        if (!channel_priorities_.emplace(first + i, level).second) {
          work_.Error(written->place, "this channel already has a priority");
        }
      }
    }
  }

  Value PassArgument(const syntax::Variable& parameter, Value argument, bool to_automaton,
                     const Scope& scope) {
    const Type* type = BindType(*parameter.type, parameter.dimensions, scope);
    const bool is_variable = argument.is_object && argument.writable;
    bool is_reference = parameter.is_reference || type->storage != Type::Storage::kVariables;
    if (!is_reference && is_variable && !type->is_const && document_.version_3_syntax) {
      is_reference = true;
      if (implied_reference_.empty()) implied_reference_ = parameter.name.text;
    }
    if (is_reference && (argument.is_object || !type->is_const)) {
      const int32_t address = work_.Evaluate(Referenced(work_, argument, *type), argument.place);
      return {.type = type,
              .term = work_.terms.Constant(address),
              .is_object = true,
              .writable = !type->is_const};
    }
    // Only a template's own parameter can be a variable; those of instantiations are passed on.
    Type constant = *type;
    constant.is_const = true;
    const Type* held = to_automaton ? type : work_.AddType(constant);
    if (type->is_number() && is_variable) {
      work_.Error(argument.place, "this must be a constant; to pass the variable itself, ",
                  "declare the parameter as '", type->is_const ? "const " : "",
                  parameter.type->name.text, " &", parameter.name.text, "'");
    }
    if (type->is_number()) work_.Evaluate(AsNumber(work_, argument), argument.place);
    const auto process = static_cast<int>(work_.model.processes.size() - 1);
    return AddObject(work_, *held, {parameter.name.text, argument.place}, process,
                     {{0, held, argument}});
  }

  void AddProcess(const syntax::SystemEntry& entry, const std::string& name,
                  const Blueprint* blueprint, std::vector<Value> arguments) {
    const syntax::Template& automaton = *blueprint->automaton;
    const int process = work_.AddProcess(
        {.name = name, .template_name = automaton.name.text, .priority = entry.priority},
        entry.name.place);
    if (!work_.process_numbers.emplace(name, process).second) {
      work_.Error(entry.name.place, name, " is in the system twice");
    }
    const auto pass_arguments = [&](Scope& scope) {
      for (size_t i = 0; i < arguments.size() && work_.ok(); ++i) {
        const syntax::Variable& parameter = (*blueprint->parameters)[i];
        scope.Define(parameter.name,
                     PassArgument(parameter, arguments[i], blueprint->base == nullptr, scope));
      }
    };
    for (; blueprint->base != nullptr && work_.Spend(model::kPartWork, entry.name.place);
         blueprint = blueprint->base) {
      Scope scope = blueprint->scope->Inner();
      pass_arguments(scope);
      arguments = Map(blueprint->instantiation->arguments,
                      [&](const syntax::Expression& argument) { return Bind(argument, scope); });
    }
    const Diagnostics::Context context(
        work_.diagnostics, absl::StrCat("template ", automaton.name.text,
                                        name == automaton.name.text ? "" : " as " + name));
    Scope& scope = work_.process_scopes.emplace_back(blueprint->scope->Inner());
    pass_arguments(scope);
    for (const syntax::Declaration& declaration : automaton.declarations) {
      Declare(declaration, process, scope);
    }
    if (work_.ok()) CompileAutomaton(automaton, scope);
  }

  // One for each combination of values of the parameters that have no arguments.
  void AddProcesses(const syntax::SystemEntry& entry) {
    const Place place = entry.name.place;
    const Blueprint* blueprint = Find(entry.name);
    if (blueprint == nullptr) return;
    std::vector<model::Range> ranges;
    int64_t count = 1;
    for (const syntax::Variable& parameter : *blueprint->parameters) {
      const Type* type = BindType(*parameter.type, parameter.dimensions, *blueprint->scope);
      if (!type->is_number() || !type->bounded || (parameter.is_reference && !type->is_const)) {
        work_.Error(place, "parameter '", parameter.name.text, "' of ", entry.name.text,
                    " needs an argument, as in 'P1 = ", entry.name.text,
                    "(...);': only bounded integers are filled in with all their values");
      }
      ranges.push_back(type->range);
      count = std::min<int64_t>(count * type->range.size(), model::kMaxProcesses + 1);
    }
    work_.Within(std::ssize(work_.model.processes) + count, model::kMaxProcesses, "processes",
                 place);
    for (int64_t number = 0; number < count && work_.ok(); ++number) {
      std::vector<int32_t> values;
      std::vector<Value> arguments;
      for (int64_t stride = count; const model::Range range : ranges) {
        stride /= range.size();
        values.push_back(static_cast<int32_t>(range.lower + (number / stride % range.size())));
        arguments.push_back(work_.Constant(values.back(), place));
      }
      const std::string suffix =
          values.empty() ? "" : absl::StrCat("(", absl::StrJoin(values, ","), ")");
      AddProcess(entry, entry.name.text + suffix, blueprint, arguments);
    }
  }

  const syntax::Document& document_;
  Compilation& work_;
  std::deque<Blueprint> blueprints_;
  absl::flat_hash_map<std::string, const Blueprint*> by_name_;
  absl::flat_hash_map<int, int> channel_priorities_;
  int default_priority_ = -1;
  bool has_priorities_ = false;
  std::string implied_reference_;  // The first parameter that only UPPAAL 3 takes by reference.
};

}  // namespace

void CompileSystem(const syntax::Document& document, Scope& globals, Scope& system) {
  SystemCompiler(document, globals.compilation()).Compile(globals, system);
}

}  // namespace lockstep::uppaal
