#include "diff/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "diff/unified.h"
#include "edit/values.h"
#include "translate/rewriter.h"
#include "util/unicode.h"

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

/// Tells the files that can run, or steer what runs, from those that are only text for the model.
class FileKinds {
 public:
  explicit FileKinds(const Contents& contents) {
    for (const auto& [key, item] : contents.items) {
      if (key.first == ItemKind::hook || key.first == ItemKind::server || key.first == ItemKind::guard) {
        has_programs_ = true;
        add_names(item.name);
        std::ranges::for_each(item.details, [&](const std::string& detail) { add_names(detail); });
      }
    }
    std::set<std::string> followed;
    for (bool grew = has_programs_; grew;) {
      grew = false;
      for (const auto& [key, file] : contents.files) {
        const bool may_run = is_named(file) || bundle::is_in(bundle::kLooseHooks, key);
        if (may_run && !is_prose(file) && followed.insert(key).second) {
          add_names(file.file.bytes());
          grew = true;
        }
      }
    }
  }

  /// `key` is one of `Contents::files`, though perhaps of another version.
  [[nodiscard]] ItemKind kind_of(const std::string& key, const PackFile& file) const {
    const bool is_skill = bundle::is_in(bundle::kLooseSkills, key);
    const bool is_agent = bundle::is_in(bundle::kAgents, key) || file.name.starts_with("<plugin>/agents/");
    const bool is_beside_programs =
        bundle::is_in(bundle::kLooseHooks, key) || (bundle::is_in(bundle::kLoosePacks, key) && !is_prose(file) &&
                                                    !file.path.str().starts_with("assets/plugin-icon."));
    if (is_script(file)) {
      return ItemKind::script;
    }
    if (has_programs_ && (is_beside_programs || is_named(file))) {
      return ItemKind::loaded_file;
    }
    return is_skill ? ItemKind::skill : is_agent ? ItemKind::agent : ItemKind::document;
  }

  /// Whether a hook or a server names the file, or a file that they lead to does.
  [[nodiscard]] bool is_named(const PackFile& file) const {
    // Too many pages share a name for that to be enough.
    const RelPath folder = file.path.parent();
    const std::string name(file.path.name());
    return names_.contains(is_prose(file) && !folder.is_root() ? std::string(folder.name()) + "/" + name : name);
  }

 private:
  void add_names(std::string_view text) {
    for (std::string_view line : split_lines(text)) {
      for (line = trim(line).starts_with('#') ? "" : line; !line.empty();) {
        const std::size_t length = leading_run(line, is_path_character).size();
        const auto parts = split(line.substr(0, length), '/');
        names_.emplace(parts.back());
        if (parts.size() > 1) {
          names_.insert(std::string(parts[parts.size() - 2]).append("/").append(parts.back()));
        }
        line.remove_prefix(std::min(line.size(), length + 1));
      }
    }
  }

  std::set<std::string, std::less<>> names_;  // each word that could be a file's name, also with its folder
  bool has_programs_ = false;
};

bool is_limit(ItemKind kind) { return kind >= ItemKind::guard && kind <= ItemKind::denied_read; }

Effect effect_of(ItemKind kind, Verb verb) {
  if (kind >= ItemKind::skill) {
    return Effect::content;
  }
  // Nobody can tell which way an unknown setting points.
  const Verb narrowing = is_limit(kind) ? Verb::added : Verb::removed;
  return verb == narrowing && kind != ItemKind::setting ? Effect::given_up : Effect::gained;
}

std::size_t lines_only_in(const File& file, const File& other) {
  auto lines = split_lines(file.bytes());
  auto others = split_lines(other.bytes());
  std::ranges::sort(lines);
  std::ranges::sort(others);
  std::vector<std::string_view> only;
  std::ranges::set_difference(lines, others, std::back_inserter(only));
  return only.size();
}

std::string size_of(const std::optional<File>& before, const std::optional<File>& after) {
  const File from = before.value_or(File());
  const File to = after.value_or(File());
  Strings parts;
  if (!is_utf8(from.bytes()) || !is_utf8(to.bytes())) {
    parts.emplace_back("not text");
  } else if (!before || !after) {
    parts.push_back(counted(lines_only_in(after ? to : from, File()), "line"));
  } else if (const std::size_t added = lines_only_in(to, from), gone = lines_only_in(from, to); added + gone > 0) {
    parts.push_back(fmt::format("+{} -{}", added, gone));
  } else if (from.bytes() != to.bytes()) {
    parts.emplace_back("order or ends of lines");
  }
  if (before && after && from.executable() != to.executable()) {
    parts.emplace_back(to.executable() ? "now executable" : "no longer executable");
  }
  return join(parts, ", ");
}

/// Empty if there is no difference. One of the two may be null.
std::optional<ItemChange> change_of(ItemKind kind, const std::string& key, const Item* before, const Item* after) {
  const Item none;
  const Item& from = before != nullptr ? *before : none;
  const Item& to = after != nullptr ? *after : none;
  const Verb verb = before == nullptr ? Verb::added : after == nullptr ? Verb::removed : Verb::changed;
  ItemChange change{.kind = kind,
                    .verb = verb,
                    .effect = verb == Verb::removed && from.can_refuse ? Effect::gained : effect_of(kind, verb),
                    .key = key,
                    .name = after != nullptr ? to.name : from.name,
                    .before = from.file,
                    .after = to.file};
  const auto list = [&](const Item& item, const Item& other, const char* sign) {
    for (const std::string& detail : item.details) {
      if (!has_item(other.details, detail)) {
        change.details.push_back(verb == Verb::changed ? sign + detail : detail);
      }
    }
  };
  list(from, to, "- ");
  list(to, from, "+ ");
  if (verb == Verb::changed && change.details.empty() && from.file == to.file) {
    return std::nullopt;
  }
  change.size = from.file || to.file ? size_of(from.file, to.file) : "";
  return change;
}

/// Calls `visit` with each key of either map and its two values, of which one may be null.
template <typename Map, typename Visit>
void pair_up(const Map& before, const Map& after, const Visit& visit) {
  Map all = before;
  all.insert(after.begin(), after.end());
  for (const auto& entry : all) {
    const auto in = [&](const Map& map) { return map.contains(entry.first) ? &map.at(entry.first) : nullptr; };
    visit(entry.first, in(before), in(after));
  }
}

constexpr int kDefaultTimeout = 600;

struct Declaration {
  std::string name;
  Json hashed;
};
using Declarations = std::map<std::string, Declaration>;

/// Each hook by the position that Codex keys its approval with. Codex ignores a malformed file.
Declarations declarations(const File* file, bundle::Layout layout) {
  Declarations found;
  try {
    for (const bundle::EmittedHook& hook :
         bundle::read_hooks(Json::parse(file != nullptr ? file->bytes() : ""), layout)) {
      Json declared = {{"timeout", kDefaultTimeout}, {"async", false}, {"matcher", hook.matcher}};
      declared.update(hook.handler);
      found.emplace(hook.position, Declaration{hook_name(hook), declared});
    }
  } catch (const Json::exception&) {
    found.clear();
  }
  return found;
}

}  // namespace

std::vector<ItemChange> changes_between(const bundle::Bundle& before, const bundle::Bundle& after) {
  const Contents from = contents_of(before);
  const Contents to = contents_of(after);
  std::vector<ItemChange> changes;
  pair_up(from.items, to.items, [&](const auto& key, const Item* old_item, const Item* new_item) {
    if (auto change = change_of(key.first, key.second, old_item, new_item)) {
      changes.push_back(std::move(*change));
    }
  });
  if (from.is_everywhere == false && to.is_everywhere == true) {
    changes.push_back(
        {.kind = ItemKind::setting, .effect = Effect::gained, .name = "as a plugin it is now on in every project"});
  }
  const FileKinds old_kinds(from);
  const FileKinds new_kinds(to);
  pair_up(from.files, to.files, [&](const std::string& key, const PackFile* old_file, const PackFile* new_file) {
    const PackFile& file = new_file != nullptr ? *new_file : *old_file;
    const ItemKind kind = (new_file != nullptr ? new_kinds : old_kinds).kind_of(key, file);
    // A hook whose script is gone fails, and Codex then goes on without its check.
    const Item old_item{.name = file.name,
                        .file = (old_file != nullptr ? *old_file : file).file,
                        .can_refuse = kind == ItemKind::script && new_kinds.is_named(file)};
    const Item new_item{.name = file.name, .file = file.file};
    if (auto change = change_of(kind, key, old_file != nullptr ? &old_item : nullptr,
                                new_file != nullptr ? &new_item : nullptr)) {
      changes.push_back(std::move(*change));
    }
  });
  std::ranges::stable_sort(changes, {}, [](const ItemChange& change) { return std::pair(change.effect, change.kind); });
  return changes;
}

const char* name_of(ItemKind kind) {
  constexpr std::array kNames = {"hook",     "script",      "loaded-file", "server", "allow-rule", "writable-path",
                                 "network",  "variable",    "setting",     "guard",  "guard-rule", "deny-rule",
                                 "ask-rule", "denied-read", "skill",       "agent",  "document"};
  return kNames.at(static_cast<std::size_t>(kind));
}

const char* name_of(Verb verb) {
  constexpr std::array kNames = {"added", "changed", "removed"};
  return kNames.at(static_cast<std::size_t>(verb));
}

Strings patch_of(const ItemChange& change) {
  const File before = change.before.value_or(File());
  const File after = change.after.value_or(File());
  const bool is_text = is_utf8(before.bytes()) && is_utf8(after.bytes());
  // One stray byte must not hide a script, but a compiled program has no lines.
  if (before.bytes() == after.bytes() || (!is_text && contains(rest_of_line(after.bytes(), 0), {"\0", 1})) ||
      (!is_text && change.kind != ItemKind::script)) {
    return {};
  }
  return unified_diffs({{before, after}}).front();
}

Approval loose_approval(const File* hooks_before, const File* hooks_after) {
  Approval approval{.layout = bundle::Layout::loose};
  const Declarations before = declarations(hooks_before, approval.layout);
  for (const auto& [position, hook] : declarations(hooks_after, approval.layout)) {
    ++approval.hooks;
    if (!before.contains(position) || !edit::same_value(before.at(position).hashed, hook.hashed)) {
      approval.to_approve.push_back(hook.name);
    }
  }
  return approval;
}

Approval plugin_approval(const FileTree& before, const FileTree& after) {
  Approval approval{.layout = bundle::Layout::plugin};
  const bool is_changed = before != after;
  for (const auto& entry : declarations(find_file(after, RelPath(bundle::kPluginHooksFile)), approval.layout)) {
    ++approval.hooks;
    if (is_changed) {
      approval.to_approve.push_back(entry.second.name);
    }
  }
  return approval;
}

Approval approval_between(const bundle::Bundle& before, const bundle::Bundle& after) {
  const RelPath path(bundle::kHooksFile);
  return after.layout() == bundle::Layout::plugin
             ? plugin_approval(before.plugin, after.plugin)
             : loose_approval(find_file(before.project, path), find_file(after.project, path));
}

}  // namespace ccgs::diff
