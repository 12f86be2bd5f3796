#include "bundle/page_imports.h"

#include <fmt/core.h>

#include <array>

#include "util/hash.h"
#include "util/rel_path.h"
#include "util/text.h"

namespace ccgs::bundle {
namespace {

/// Follows the fences of a page line by line. The runner is too small to hold a Markdown parser.
class Fences {
 public:
  bool is_code(std::string_view line) {
    line = trim(line);
    const std::string_view marks = line.substr(0, line.find_first_not_of(line.starts_with('~') ? '~' : '`'));
    if (open_.empty()) {
      open_ = marks.size() >= 3 && !contains(line.substr(marks.size()), "`") ? marks : "";
      return !open_.empty();
    }
    open_ = marks == line && marks.starts_with(open_) ? "" : open_;
    return true;
  }

 private:
  std::string_view open_;
};

void add_imports(std::string_view line, Strings& paths) {
  static constexpr auto kForms =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"Read `", " before you start work"},
                                                                    {"`", " (read it before you start work"},
                                                                    {"go on in `", ". Read it before you start work"},
                                                                    {"@`", ""}});
  const std::size_t before = paths.size();
  for (std::size_t open = line.find('`'); open != std::string_view::npos;) {
    const std::size_t close = line.find('`', open + 1);
    if (close == std::string_view::npos) {
      break;
    }
    const std::string_view path = line.substr(open + 1, close - open - 1);
    for (const auto& [lead, tail] : kForms) {
      if (line.substr(0, open + 1).ends_with(lead) && line.substr(close + 1).starts_with(tail)) {
        paths.emplace_back(path.substr(0, contains(path, ".md#") ? path.rfind('#') : path.size()));
      }
    }
    open = line.find('`', close + 1);
  }
  // A script writes the pointer without backticks, which a shell would run.
  constexpr std::string_view kRead = "Read ";
  if (const std::size_t end = line.find(kForms[0].second);
      paths.size() == before && line.starts_with(kRead) && end != std::string_view::npos && end > kRead.size()) {
    paths.emplace_back(line.substr(kRead.size(), end - kRead.size()));
  }
}

Strings imports_in(std::string_view page) {
  Strings paths;
  Fences fences;
  for (const std::string_view line : split_lines(page)) {
    if (!fences.is_code(line)) {
      add_imports(line, paths);
    }
  }
  return paths;
}

}  // namespace

std::string as_loaded(std::string_view page) {
  const std::string clean = clean_page(page);
  const std::size_t last_end = clean.rfind("-->");
  std::string text;
  Fences fences;
  bool in_comment = false;
  for (std::string_view line : split_lines(clean)) {
    const bool can_end = last_end != std::string::npos && offset_in(clean, line) < last_end;
    in_comment = in_comment || (!fences.is_code(line) && can_end && trim(line).starts_with("<!--"));
    if (in_comment) {
      const std::size_t end = line.find("-->");
      in_comment = end == std::string_view::npos;
      line = in_comment ? "" : trim(line.substr(end + 3));
      if (line.empty()) {
        continue;
      }
    }
    text.append(line).append("\n");
  }
  return std::string(trim(text));
}

std::string page_hash(std::string_view page) { return sha256_hex(as_loaded(page)); }

std::vector<ImportedPage> pages_imported_by(std::string_view text, std::set<std::string> known,
                                            const PageReader& read) {
  // Claude Code's four hops, and one more for the file in which a long block goes on.
  constexpr int kMostHops = 5;
  constexpr std::size_t kMostPages = 500;
  std::vector<ImportedPage> pages;
  Strings paths = imports_in(text);
  for (int hop = 0; hop < kMostHops; ++hop) {
    Strings next;
    for (const std::string& written : paths) {
      const auto path = written.starts_with('~') ? std::nullopt : RelPath().resolve(written);
      const auto page =
          path && pages.size() < kMostPages && known.insert(path->str()).second ? read(path->str()) : std::nullopt;
      if (page) {
        const Strings more = imports_in(pages.emplace_back(ImportedPage{path->str(), as_loaded(*page)}).text);
        next.insert(next.end(), more.begin(), more.end());
      }
    }
    paths = std::move(next);
  }
  return pages;
}

std::string page_section(const ImportedPage& page) {
  return fmt::format("<file path=\"{}\">\n{}\n</file>", page.path, page.text);
}

}  // namespace ccgs::bundle
