#include "tester/models/statechart/verify/promela.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/steps/build.h"

namespace lockstep::statechart::verify {
namespace {

using steps::Block;
using steps::Op;
using steps::Term;

// SPIN refuses inlines that are nested 16 deep or 64 KiB long, and a 256th channel.
constexpr int kMaxInlineHeight = 12;
constexpr size_t kMaxInlineBytes = 30'000;
constexpr size_t kMaxChannels = 255;
constexpr size_t kLineWidth = 80;

// A d_step is one transition to SPIN, which makes it much faster. It holds 2048 statements at most.
constexpr int kLeastInDStep = 4;
constexpr int kMostInDStep = 500;
constexpr int kUnfit = kMostInDStep + 1;

std::string Comment(absl::string_view text) {
  constexpr size_t kLongest = 200;
  if (text.empty()) return "";
  std::string comment = "/* ";
  for (const char letter : text) {
    const bool begins_character = (letter & 0xc0) != 0x80;
    if (comment.size() >= kLongest + (begins_character ? 0 : 4)) break;
    if ((letter == '/' && comment.back() == '*') || (letter == '*' && comment.back() == '/')) {
      comment += ' ';
    }
    comment += absl::ascii_iscntrl(letter) || letter == '\\' ? ' ' : letter;
  }
  return comment + " */";
}

std::string WithComment(const std::string& code, absl::string_view text) {
  return text.empty() ? code : absl::StrCat(code, "  ", Comment(text));
}

// Moves all lines but the first to the right.
std::string Hang(absl::string_view text, size_t columns) {
  return absl::StrJoin(absl::StrSplit(text, '\n'), "\n" + std::string(columns, ' '));
}

std::pair<const char*, int> TypeAndBytes(const steps::Cell& cell) {
  if (cell.low >= 0 && cell.high <= UINT8_MAX) return {cell.high <= 1 ? "bit" : "byte", 1};
  if (cell.low >= INT16_MIN && cell.high <= INT16_MAX) return {"short", 2};
  return {"int", 4};
}

class TermWriter {
 public:
  explicit TermWriter(const steps::Program& program) : program_(program) {}

  // By its name, if it is a constant and the cell has names for its values.
  std::string Value(const Term& term, int64_t cell) const {
    const std::vector<std::string>& names = program_.cells[cell].value_names;
    const bool is_named =
        term.kind == Kind::kConstant && term.number >= 0 && term.number < std::ssize(names);
    return is_named ? names[term.number] : Whole(term);
  }

  // A line end outside parentheses would end the statement.
  std::string Whole(const Term& term) const {
    const std::string text = Bare(term);
    return absl::StrContains(text, '\n') ? "(" + Hang(text, 1) + ")" : text;
  }

  // SPIN's formulas have no precedence to rely on.
  std::string Temporal(const steps::Formula& formula) const {
    static constexpr const char* kSigns[] = {"", " && ", " || ", "[] ", "<> ", " U ", " V "};
    const auto parts =
        Map(formula.operands, [&](const auto& it) { return "(" + Temporal(it) + ")"; });
    const char* sign = kSigns[static_cast<int>(formula.kind)];
    if (parts.empty()) return Whole(formula.atom);
    return parts.size() == 1 ? sign + parts[0] : absl::StrJoin(parts, sign);
  }

 private:
  using Kind = Term::Kind;

  static int Strength(const Term& term) {
    switch (term.kind) {
      case Kind::kAnd:
      case Kind::kOr:
        return 1;
      case Kind::kBinary:
        return term.op >= Op::kLess ? 2 : 3;
      case Kind::kNot:
        return term.operands[0].is_equality() ? 2 : 4;
      default:
        return 5;
    }
  }

  std::string Operand(const Term& term, int outer_strength) const {
    return Strength(term) > outer_strength ? Bare(term) : "(" + Hang(Bare(term), 1) + ")";
  }

  std::string Infix(const Term& term, const char* sign) const {
    const std::vector<Term>& operands = term.operands;
    auto parts = Map(operands, [&](const Term& it) { return Operand(it, Strength(term)); });
    if (term.is_equality() && operands[0].kind == Kind::kCell &&
        operands[1].kind == Kind::kConstant) {
      parts[1] = Value(operands[1], operands[0].number);
    }
    const std::string line = absl::StrJoin(parts, absl::StrCat(" ", sign, " "));
    if (line.size() <= kLineWidth || Strength(term) > 1) return line;
    return absl::StrJoin(parts, absl::StrCat(" ", sign, "\n"));
  }

  std::string Bare(const Term& term) const {
    static const std::map<Op, const char*> kSigns = {
        {Op::kAdd, "+"},    {Op::kSubtract, "-"}, {Op::kMultiply, "*"}, {Op::kDivide, "/"},
        {Op::kModulo, "%"}, {Op::kLess, "<"},     {Op::kAtMost, "<="},  {Op::kEqual, "=="}};
    const std::vector<Term>& operands = term.operands;
    switch (term.kind) {
      case Kind::kConstant:
        if (term.number == INT32_MIN) return "(-2147483647 - 1)";
        return term.number < 0 ? absl::StrCat("(", term.number, ")") : absl::StrCat(term.number);
      case Kind::kCell:
        return program_.cells[term.number].name;
      case Kind::kLength:
        return "len(" + program_.fifos[term.number].name + ")";
      case Kind::kNot:
        return Strength(term) == 2 ? Infix(operands[0], "!=") : "!" + Operand(operands[0], 4);
      case Kind::kConditional:
        return absl::StrCat("(", Operand(operands[0], 1), " -> ", Operand(operands[1], 1), " : ",
                            Operand(operands[2], 1), ")");
      case Kind::kBinary:
        return Infix(term, kSigns.at(term.op));
      default:
        return Infix(term, term.kind == Kind::kAnd ? "&&" : "||");
    }
  }

  const steps::Program& program_;
};

// SPIN stores no states inside an atomic, so there it would walk every order of these tasks.
constexpr size_t kMostTasksInAtomic = 5;

class PromelaWriter {
 public:
  PromelaWriter(const Design& design, const ClosedProgram& closed)
      : design_(design),
        closed_(closed),
        routines_(program_.routines.size()),
        note_words_(program_.notes.size()) {}

  absl::StatusOr<Promela> Write() && {
    Count(program_.start, 1);
    Count(program_.after, 1);
    for (const steps::StepRule& step : program_.steps) Count(step.body, 1);
    for (size_t i = routines_.size(); i-- > 0;) {
      if (routines_[i].copies > 0) Count(program_.routines[i].body, routines_[i].copies);
    }
    const std::string file = design_.files.empty() ? "the design" : design_.files[0];
    if (statements_ > kMaxStatements) {
      return ErrorAt(file, "its Promela has more than ", kMaxStatements, " statements");
    }
    if (program_.fifos.size() > kMaxChannels) {
      return ErrorAt(file, "it needs more than SPIN's ", kMaxChannels, " channels");
    }
    Line(Comment("Written by lockstep verify from " + file));
    Line("/* To check a claim: spin -run -ltl NAME FILE. To watch a run: spin -u1000 FILE. */");
    WriteCells();
    promela_.declarations = promela_.text;
    WriteRoutines();
    WriteProcess();
    WriteClaims();
    return std::move(promela_);
  }

 private:
  using Kind = steps::Operation::Kind;
  using Statements = std::vector<std::string>;

  struct RoutineCode {
    int64_t copies = 0;
    int height = 0;
    int weight = kUnfit;
    Statements call;  // The routine itself, if it cannot be an inline.
  };

  void Line(absl::string_view line) { absl::StrAppend(&promela_.text, line, "\n"); }

  // What its marker prints.
  std::string WordFor(const steps::Note& note) {
    if (note.kind == steps::Note::Kind::kMark) return "found_" + closed_.claims[note.index].name;
    const Chart& chart = design_.ChartOf(note.object);
    const std::string owner = design_.objects.size() == 1 ? "" : design_.objects[note.object].name;
    if (note.kind == steps::Note::Kind::kEnter) {
      return words_.Make("enters", owner + " " + chart.vertices[note.index].label);
    }
    const Transition& it = chart.transitions[note.index];
    const std::string to = it.targets.empty() ? "itself" : chart.vertices[it.targets[0]].label;
    return words_.Make("takes", owner + " " + chart.vertices[it.source].label + " to " + to);
  }

  static std::string WordOfFault(int index) { return absl::StrCat("stops_", index + 1); }

  void Count(const Block& code, int64_t copies) {
    const auto add = [&](int64_t& count) { count = std::min(count + copies, kMaxStatements + 1); };
    const auto mark = [&](const std::string& word, Milestone milestone) {
      add(promela_.markers.try_emplace(word, Marker{milestone}).first->second.copies);
    };
    ForEachOperation(code, [&](const steps::Operation& operation) {
      const int index = operation.index;
      if (operation.kind == Kind::kCall) add(routines_[index].copies);
      if (operation.kind == Kind::kWhile) {
        const Block& body = operation.options[0].body;
        has_many_orders_ |= body.size() == 1 && body[0].options.size() > kMostTasksInAtomic;
      }
      if (operation.kind == Kind::kFault)
        mark(WordOfFault(index), {Milestone::Kind::kFault, index});
      if (operation.kind == Kind::kNote) {
        const std::optional<Milestone> milestone = MilestoneOf(design_, program_.notes[index]);
        if (!milestone) return;
        if (note_words_[index].empty()) note_words_[index] = WordFor(program_.notes[index]);
        mark(note_words_[index], *milestone);
      }
      add(statements_);
    });
  }

  void WriteCells() {
    std::set<std::string> defined;
    for (const steps::Cell& cell : program_.cells) {
      for (size_t i = 0; i < cell.value_names.size(); ++i) {
        if (!defined.insert(cell.value_names[i]).second) continue;
        Line(absl::StrCat(i == 0 ? "\n" : "", "#define ", cell.value_names[i], " ", i));
      }
    }
    for (const bool scratch : {false, true}) {
      Line(scratch ? "\n/* These are 0 between steps. */" : "");
      for (int i = 0; i < std::ssize(program_.cells); ++i) {
        const steps::Cell& cell = program_.cells[i];
        if (cell.scratch != scratch) continue;
        const auto [type, bytes] = TypeAndBytes(cell);
        const std::string initial =
            cell.initial == 0 ? "" : " = " + terms_.Value(steps::Number(cell.initial), i);
        Line(WithComment(absl::StrCat(type, " ", cell.name, initial, ";"), cell.about));
        promela_.state_bytes += 2 * bytes;
      }
    }
    if (!program_.fifos.empty()) Line("");
    for (const steps::Fifo& fifo : program_.fifos) {
      const auto [type, bytes] = TypeAndBytes(program_.cells[fifo.like]);
      Line(WithComment(absl::StrCat("chan ", fifo.name, " = [", fifo.size, "] of { ", type, " };"),
                       fifo.about));
      promela_.state_bytes += 24 + fifo.size * bytes;
    }
  }

  void WriteRoutines() {
    for (size_t i = 0; i < routines_.size(); ++i) {
      RoutineCode& code = routines_[i];
      if (code.copies == 0) continue;
      const steps::Routine& routine = program_.routines[i];
      ForEachOperation(routine.body, [&](const steps::Operation& it) {
        if (it.kind != Kind::kCall) return;
        code.height = std::max(code.height, routines_[it.index].height + 1);
      });
      code.weight = Weight(routine.body);
      in_d_step_ = code.weight < kUnfit;
      code.call = Code(routine.body);
      in_d_step_ = false;
      const std::string text = Hang(absl::StrJoin(code.call, "\n"), 2);
      if (text.empty() || text.size() > kMaxInlineBytes || code.height > kMaxInlineHeight) continue;
      Line("\ninline " + routine.name + "() {\n  " + text + "\n}");
      code.call = {routine.name + "();"};
    }
  }

  void WriteProcess() {
    const auto step = [&](int number, const Term& condition, const std::string& about,
                          const Block& body) {
      Statements code = Code(body);
      code.insert(code.begin(), WithComment(Print(absl::StrCat("step ", number)), about));
      Line("       " + Hang(OptionOf(terms_.Whole(condition), code), 7));
    };
    Line(
        "\n/* Each round of the loop is one indivisible step. Claims see only what is between. */");
    Line(absl::StrCat("active proctype design() {\nend_of_run:\n  do\n  ::",
                      has_many_orders_ ? "" : " atomic {", "\n       if"));
    step(0, steps::Not(steps::Read(closed_.started)), "the objects start", program_.start);
    for (int i = 0; i < std::ssize(program_.steps); ++i) {
      step(i + 1, program_.steps[i].condition, program_.steps[i].about, program_.steps[i].body);
    }
    Line("       fi;\n\n       /* What the claims read. */");
    if (has_many_orders_) Line("     atomic {");
    Line("       " + Hang(absl::StrJoin(Code(program_.after), "\n"), 7));
    Line("     }\n  od;\nstopped:\n  skip\n}\n");
  }

  void WriteClaims() {
    const auto write = [&](const NeverClaim& claim) {
      const std::string line = WithComment(
          absl::StrCat("ltl ", claim.name, " { ", terms_.Temporal(claim.formula), " }"),
          claim.kind == Check::Kind::kReach ? "broken by a way to " + claim.about : claim.about);
      if (claim.kind == Check::Kind::kLtl && !claim.is_plain) promela_.formulas[claim.name] = line;
      Line(line);
    };
    write(closed_.sound);
    std::ranges::for_each(closed_.claims, write);
    Line(absl::StrCat("never ", kEverything,
                      " { do :: true od }  /* for a search of all states */"));
  }

  static std::string Print(const std::string& word) { return "printf(\"" + word + "\\n\");"; }

  static std::string OptionOf(const std::string& guard, const Statements& body) {
    const std::string head = ":: " + Hang(guard, 3);
    if (body.empty()) return head;
    const std::string line = head + " -> " + absl::StrJoin(body, " ");
    if (line.size() <= kLineWidth && !absl::StrContains(line, '\n')) return line;
    return head + " ->\n   " + Hang(absl::StrJoin(body, "\n"), 3);
  }

  // There is always a way through, since a step that blocked would be seen half done.
  std::string Selection(const steps::Operation& operation) {
    std::string text = "if\n";
    for (size_t i = 0; i < operation.options.size(); ++i) {
      const auto& [guard, body] = operation.options[i];
      Statements code = Code(body);
      if (operation.kind == Kind::kChoose)
        code.insert(code.begin(), Print(absl::StrCat("way ", i)));
      text += OptionOf(steps::IsTrue(guard) ? "true" : terms_.Whole(guard), code) + "\n";
    }
    if (std::ranges::none_of(operation.options, steps::IsTrue, &steps::Option::guard)) {
      text += OptionOf("else", Code(operation.otherwise)) + "\n";
    }
    return text + "fi;";
  }

  // About its number of statements, or kUnfit if it cannot be in a d_step. SPIN would make no
  // choices there, and not say which markers are unreached.
  int Weight(std::span<const steps::Operation> block) const {
    int weight = 0;
    for (const steps::Operation& it : block) {
      if (it.kind == Kind::kChoose || it.kind == Kind::kWhile || it.kind == Kind::kFault)
        return kUnfit;
      if (it.kind == Kind::kNote) {
        weight += note_words_[it.index].empty() ? 0 : kUnfit;
      } else {
        weight += it.kind == Kind::kCall ? routines_[it.index].weight : 1 + Weight(it.otherwise);
      }
      for (const steps::Option& option : it.options) {
        if (weight < kUnfit) weight += 1 + Weight(option.body);
      }
      if (weight >= kUnfit) return kUnfit;
    }
    return weight;
  }

  Statements Code(const Block& block) {
    Statements code;
    for (size_t begin = 0, end = 0; begin < block.size(); begin = end) {
      int weight = 0;
      for (; !in_d_step_ && end < block.size(); ++end) {
        const int more = weight + Weight({&block[end], 1});
        if (more > kMostInDStep) break;
        weight = more;
      }
      end = std::max(end, begin + 1);
      const bool wraps = weight >= kLeastInDStep;
      in_d_step_ |= wraps;
      Statements run;
      for (size_t i = begin; i < end; ++i) AddCode(block[i], wraps ? run : code);
      if (!wraps) continue;
      in_d_step_ = false;
      code.push_back("d_step {\n  " + Hang(absl::StrJoin(run, "\n"), 2) + "\n};");
    }
    return code;
  }

  void AddCode(const steps::Operation& operation, Statements& code) {
    if (operation.kind == Kind::kCall) {
      Extend(code, routines_[operation.index].call);
    } else if (std::string text = Code(operation); !text.empty()) {
      code.push_back(std::move(text));
    }
  }

  std::string Code(const steps::Operation& operation) {
    const int index = operation.index;
    switch (operation.kind) {
      case Kind::kAssign:
        return program_.cells[index].name + " = " + terms_.Value(operation.value, index) + ";";
      case Kind::kIf:
      case Kind::kChoose:
        return Selection(operation);
      case Kind::kWhile: {  // A break must not lead straight to a d_step.
        const auto& [guard, body] = operation.options[0];
        return "do\n" + OptionOf(terms_.Whole(guard), Code(body)) + "\n:: else -> break\nod; skip;";
      }
      case Kind::kPush:
        return absl::StrCat(program_.fifos[index].name, " ! ",
                            terms_.Value(operation.value, program_.fifos[index].like), ";");
      case Kind::kPop:
        return program_.fifos[index].name + " ? " + program_.cells[operation.target].name + ";";
      case Kind::kStartTimer:
      case Kind::kStopTimer:
        return program_.cells[program_.timers[index].cell].name +
               (operation.kind == Kind::kStartTimer ? " = 1;" : " = 0;");
      case Kind::kFault:
        return WithComment(Print(WordOfFault(index)) + " goto stopped;",
                           program_.faults[index].about);
      case Kind::kNote:
        return note_words_[index].empty() ? "" : Print(note_words_[index]);
      default:
        return "";
    }
  }

  const Design& design_;
  const ClosedProgram& closed_;
  const steps::Program& program_ = closed_.program;
  const TermWriter terms_{program_};
  std::vector<RoutineCode> routines_;
  steps::Names words_;
  std::vector<std::string> note_words_;  // Empty for a note that has no marker.
  int64_t statements_ = 0;
  bool has_many_orders_ = false;
  bool in_d_step_ = false;
  Promela promela_;
};

}  // namespace

std::optional<Milestone> MilestoneOf(const Design& design, const steps::Note& note) {
  using Kind = steps::Note::Kind;
  if (note.kind == Kind::kMark) return Milestone{Milestone::Kind::kMark, note.index};
  if (note.kind != Kind::kEnter && note.kind != Kind::kTransition) return std::nullopt;
  const int chart = design.objects[note.object].chart;
  if (note.kind == Kind::kEnter) return Milestone{Milestone::Kind::kState, note.index, chart};
  const Chart& own = design.charts[chart];
  if (IsDefaultEntry(own, own.transitions[note.index])) return std::nullopt;
  return Milestone{Milestone::Kind::kTransition, note.index, chart};
}

absl::StatusOr<Promela> WritePromela(const Design& design, const ClosedProgram& closed) {
  return PromelaWriter(design, closed).Write();
}

std::vector<steps::StepChoice> ChoicesIn(absl::string_view printed) {
  std::vector<steps::StepChoice> choices;
  for (absl::string_view line : absl::StrSplit(printed, '\n')) {
    int number = 0;
    if (absl::ConsumePrefix(&line, "step ") && absl::SimpleAtoi(line, &number)) {
      choices.push_back({.step = number == 0 ? kNone : number - 1});
    } else if (absl::ConsumePrefix(&line, "way ") && absl::SimpleAtoi(line, &number) &&
               !choices.empty()) {
      choices.back().options.push_back(number);
    }
  }
  return choices;
}

}  // namespace lockstep::statechart::verify
