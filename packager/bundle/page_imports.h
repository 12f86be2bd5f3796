#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

/// The imports of an installed page, which are the pointers that translation writes for Claude Code's `@path`.
namespace ccgs::bundle {

struct ImportedPage {
  std::string path;  // from the project's root
  std::string text;
};

using PageReader = std::function<std::optional<std::string>(const std::string& path)>;

/// The page as Claude Code would load it: without the comments that start a line outside code.
[[nodiscard]] std::string as_loaded(std::string_view page);
/// What tells whether a page has changed, however it is saved.
[[nodiscard]] std::string page_hash(std::string_view page);

/// The pages that `text` leads to, as loaded, each once and the nearest first. Those in `known` are left out.
[[nodiscard]] std::vector<ImportedPage> pages_imported_by(std::string_view text, std::set<std::string> known,
                                                          const PageReader& read);

/// A page as it is given to the model.
[[nodiscard]] std::string page_section(const ImportedPage& page);

}  // namespace ccgs::bundle
