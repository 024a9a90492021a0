// Hands a page its data, as JSON that its scripts read.
#ifndef TESTER_REPORT_PAGE_PAGE_DATA_H_
#define TESTER_REPORT_PAGE_PAGE_DATA_H_

#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "tester/report/format.h"

namespace lockstep::report::page {

inline std::string WithData(absl::string_view page, absl::string_view json) {
  // Only a "<" can end a script element, or change how it is read.
  return absl::StrReplaceAll(page, {{"@DATA@", absl::StrReplaceAll(json, {{"<", "\\u003c"}})}});
}

}  // namespace lockstep::report::page

#endif  // TESTER_REPORT_PAGE_PAGE_DATA_H_
