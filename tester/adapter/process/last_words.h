// What a process said last, as text for a report.
#ifndef TESTER_ADAPTER_PROCESS_LAST_WORDS_H_
#define TESTER_ADAPTER_PROCESS_LAST_WORDS_H_

#include <string>
#include <vector>

namespace lockstep::adapter {

// Ten at most, escaped for printing.
std::vector<std::string> LastLines(const std::string& tail);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_LAST_WORDS_H_
