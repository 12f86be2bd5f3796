#include "util/html.h"

#include <fmt/core.h>

#include "util/text.h"
#include "util/unicode.h"

namespace ccgs {

std::string html_text(const std::string& text) {
  std::string html;
  for (const char c : join(list_of(split(text, '\n'), printable), "\n")) {
    html += contains("&<>\"'", {&c, 1}) ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

}  // namespace ccgs
