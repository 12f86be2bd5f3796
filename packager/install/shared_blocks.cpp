#include "install/shared_blocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "codex/codex_home.h"
#include "model/imports.h"
#include "os/disk.h"
#include "util/toml.h"

namespace ccgs::install {
namespace {

constexpr const char* kInstructionsKey = "developer_instructions";

bool is_claudes_too(const os::Path& file) {
  return std::ranges::any_of(Strings{"CLAUDE.md", ".claude/CLAUDE.md"}, [&](const std::string& name) {
    const os::Path page = file.parent_path() / name;
    const std::string text = clean_page(unless_it_fails([&] { return os::read_file(page); }).value_or(File()).bytes());
    const auto names_it = [&](const model::Mention& mention) {
      // The import counts while its file is missing too, or each run would undo the last.
      const os::Path target = page.parent_path() / mention.target;
      return target.lexically_normal() == file.lexically_normal() || os::is_same(target, file);
    };
    return os::is_same(page, file) || std::ranges::any_of(model::find_mentions(text, CodeMap(text)), names_it);
  });
}

/// Whether the key holds a text of the user's or of another pack's, which ours would displace.
bool is_key_taken(const std::string& pack, const os::Path& project, const bundle::InstallManifest& installed) {
  const auto has_key = [](const os::Path& file) {
    return unless_it_fails([&] { return codex::read_toml(file).contains(kInstructionsKey); }).value_or(false);
  };
  const RelPath config(bundle::kConfigFile);
  const auto record = installed.packs.find(pack);
  const bool is_ours =
      record != installed.packs.end() && record->second.files.contains(config) &&
      std::ranges::count(record->second.files.at(config).entries, Strings{kInstructionsKey}, &edit::Entry::path) > 0;
  return !is_ours && (has_key(project / config.str()) || has_key(codex::user_config_file()));
}

/// A role's own text takes the place of the project's `developer_instructions`.
void point_roles_to(plan::WantedPack& wanted, const RelPath& page) {
  const std::string opening = fmt::format("\n{} = \"\"\"\n", kInstructionsKey);
  for (auto& [path, role] : wanted.files) {
    std::string text = path.parent().str() == bundle::kAgents ? role.file.bytes() : "";
    if (const std::size_t at = text.find(opening); at != std::string::npos) {
      role.file = File(
          text.insert(at + opening.size(),
                      fmt::format("Read `{}` before you start work, unless you were given its text.\n\n", page.str())));
    }
  }
}

}  // namespace

void move_shared_blocks(plan::WantedPack& wanted, const std::string& pack, const os::Path& project,
                        const bundle::InstallManifest& installed, Diagnostics& diagnostics) {
  for (const RelPath& path : keys_of(wanted.files)) {
    if (path.name() != "AGENTS.md" || wanted.files.at(path).mode != bundle::Mode::marker_block ||
        !is_claudes_too(project / path.str())) {
      continue;
    }
    const File block = wanted.files.extract(path).mapped().file;
    const RelPath moved = bundle::moved_block_path(pack, path);
    wanted.files[moved] = {.file = block};
    if (!path.parent().is_root()) {
      continue;
    }
    point_roles_to(wanted, moved);
    const auto config = wanted.files.find(RelPath(bundle::kConfigFile));
    if (config != wanted.files.end() && !is_key_taken(pack, project, installed)) {
      Json settings = {{kInstructionsKey, block.bytes()}};
      settings.update(parse_toml(config->second.file.bytes(), config->first.str()));
      config->second.file = File(toml_text(settings));
    } else {
      diagnostics.warning(
          {.code = "instructions-left-out",
           .place = {(project / path.str()).lexically_normal().string()},
           .message = fmt::format("Claude Code reads this file too, and `{}` is taken, so only a hook can give the "
                                  "model the instructions of `{}`",
                                  kInstructionsKey, pack),
           .hint = fmt::format("add \"Read `{}` before you start work.\" to that setting", moved.str())});
    }
  }
}

}  // namespace ccgs::install
