#include "edit/marker_block.h"

#include <fmt/core.h>

#include "util/text.h"

namespace ccgs::edit {
namespace {

constexpr std::string_view kBegin = "<!-- BEGIN ";
constexpr std::string_view kNotice = "<!-- Managed by ccgs-pack. An update keeps your edits. -->";

}  // namespace

std::string begin_marker(std::string_view pack) { return fmt::format("{}{} -->", kBegin, to_upper(pack)); }
std::string end_marker(std::string_view pack) { return fmt::format("<!-- END {} -->", to_upper(pack)); }

std::string marker_block(std::string_view pack, std::string_view body, std::string_view comment) {
  const std::string text = replace_all(replace_all(trim(body), kBegin, "<!-- (BEGIN) "), "<!-- END ", "<!-- (END) ");
  return fmt::format("{0}{1}\n{0}{2}\n\n{3}\n{0}{4}\n", comment, begin_marker(pack), kNotice, text, end_marker(pack));
}

std::string without_pack_blocks(std::string_view text) {
  std::string kept = clean_text(text);
  for (std::size_t at = kept.find(kBegin); at != std::string::npos; at = kept.find(kBegin, at)) {
    const std::string_view line = rest_of_line(kept, at);
    const std::string closing = end_marker(line.substr(kBegin.size(), line.rfind(" -->") - kBegin.size()));
    const std::size_t end = kept.find(closing, at);
    if (end == std::string::npos ||
        !std::string_view(kept).substr(at + line.size()).starts_with("\n" + std::string(kNotice))) {
      ++at;
      continue;
    }
    at -= std::string_view(kept).substr(0, at).ends_with("\n\n") ? 1 : 0;
    const std::size_t after = end + closing.size();
    kept.erase(at, after + (kept[after] == '\n' ? 1 : 0) - at);
  }
  return kept;
}

}  // namespace ccgs::edit
