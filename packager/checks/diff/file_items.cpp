#include "diff/file_items.h"

#include <algorithm>

#include "translate/text_kind.h"

namespace ccgs::diff {
namespace {

bool is_script(const PackFile& file) {
  static const Strings kOthers = {".awk",  ".bat", ".cmd", ".dll", ".dylib", ".exe", ".fish", ".jar",  ".jq", ".lua",
                                  ".node", ".php", ".pl",  ".ps1", ".pyc",   ".so",  ".tsx",  ".wasm", ".zsh"};
  const auto kind = translate::text_kind(RelPath(file.path.name()), file.file.bytes());
  return kind == translate::TextKind::shell || kind == translate::TextKind::script || file.file.executable() ||
         has_item(kOthers, file.path.extension());
}

bool is_prose(const PackFile& file) { return has_item({".md", ".markdown"}, file.path.extension()); }

bool is_path_character(char c) { return is_word(c) || c == '.' || c == '-' || c == '/' || (c & 0x80) != 0; }

}  // namespace

FileKinds::FileKinds(const Contents& contents) {
  for (const auto& [key, item] : contents.items) {
    if (key.first == Kind::hook || key.first == Kind::server || key.first == Kind::guard) {
      has_programs_ = true;
      add_names(item.name);
      std::ranges::for_each(item.details, [&](const std::string& detail) { add_names(detail); });
    }
  }
  std::set<std::string> followed;
  for (bool grew = has_programs_; grew;) {
    grew = false;
    for (const auto& [key, file] : contents.files) {
      const bool may_run = is_named(file) || key.starts_with(".codex/hooks/");
      if (may_run && !is_prose(file) && followed.insert(key).second) {
        add_names(file.file.bytes());
        grew = true;
      }
    }
  }
}

void FileKinds::add_names(std::string_view text) {
  for (std::string_view line : split_lines(text)) {
    for (line = trim(line).starts_with('#') ? "" : line; !line.empty();) {
      const auto length = static_cast<std::size_t>(std::ranges::find_if_not(line, is_path_character) - line.begin());
      const auto parts = split(line.substr(0, length), '/');
      names_.emplace(parts.back());
      if (parts.size() > 1) {
        names_.insert(std::string(parts[parts.size() - 2]).append("/").append(parts.back()));
      }
      line.remove_prefix(std::min(line.size(), length + 1));
    }
  }
}

bool FileKinds::is_named(const PackFile& file) const {
  // Too many pages share a name for that to be enough.
  const RelPath folder = file.path.parent();
  const std::string name(file.path.name());
  return names_.contains(is_prose(file) && !folder.is_root() ? std::string(folder.name()) + "/" + name : name);
}

Kind FileKinds::kind_of(const std::string& key, const PackFile& file) const {
  const bool is_skill = key.starts_with(".agents/skills/");
  const bool is_agent = key.starts_with(".codex/agents/") || file.name.starts_with("<plugin>/agents/");
  const bool is_beside_programs =
      key.starts_with(".codex/hooks/") ||
      (key.starts_with(".codex/packs/") && !is_prose(file) && !file.path.str().starts_with("assets/plugin-icon."));
  if (is_script(file)) {
    return Kind::script;
  }
  if (has_programs_ && (is_beside_programs || is_named(file))) {
    return Kind::loaded_file;
  }
  return is_skill ? Kind::skill : is_agent ? Kind::agent : Kind::document;
}

}  // namespace ccgs::diff
