// Runs the examples in a page of the manual, so that the page cannot drift from the product.
//
// A code block with a title is a file, which is written when the reader gets to it:
//
//   ```toml title="timer.toml"
//
// A `console` block is one shell's session, with `lockstep` on its PATH. A command starts with "$ "
// and goes on after a final backslash. What follows it is all that it prints, on both streams. In
// that, "..." stands for any text in a line, or alone for any lines, and the figure in "0.25s of
// real time" for any other. A command that is shown to print nothing must succeed; `echo $?` shows
// any other's exit code. Other blocks are only for reading.
#ifndef TESTS_SUPPORT_MANUAL_H_
#define TESTS_SUPPORT_MANUAL_H_

#include <string>

#include "tests/support/support.h"

namespace lockstep::tests {

// `page` is Markdown, such as ReadFile(DataPath("docs/tutorial.md")), and must have a command. Its
// files and commands go into `folder`. `environment` has NAME=VALUE entries, and may replace PATH.
testing::AssertionResult WorksAsShown(const std::string& page, const Scratch& folder,
                                      const Words& environment = {});

// From a heading, such as "## A first test", to the next of its level. Empty if there is none.
std::string SectionOf(const std::string& page, const std::string& heading);

}  // namespace lockstep::tests

#endif  // TESTS_SUPPORT_MANUAL_H_
