#include "translate/shell_text.h"

#include <vector>

#include "util/text.h"

namespace ccgs::translate {

Quoting quoting_after(std::string_view before) {
  std::vector<Quoting> outer;  // one for each open `$(`
  Quoting state = Quoting::none;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const char c = before[i];
    if (state == Quoting::comment || state == Quoting::single_quotes) {
      state = c == (state == Quoting::comment ? '\n' : '\'') ? Quoting::none : state;
    } else if (c == '\\') {
      ++i;
    } else if (before.substr(i).starts_with("$(")) {
      outer.push_back(state);
      state = Quoting::none;
    } else if (state == Quoting::double_quotes) {
      state = c == '"' ? Quoting::none : state;
    } else if (c == '"' || c == '\'') {
      state = c == '"' ? Quoting::double_quotes : Quoting::single_quotes;
    } else if (c == '#' && (i == 0 || is_space(before[i - 1]))) {
      state = Quoting::comment;
    } else if (c == ')' && !outer.empty()) {
      state = outer.back();
      outer.pop_back();
    }
  }
  return state;
}

}  // namespace ccgs::translate
