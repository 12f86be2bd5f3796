#include "diff/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "diff/file_items.h"
#include "util/unicode.h"

namespace ccgs::diff {
namespace {

bool is_limit(Kind kind) { return kind >= Kind::guard && kind <= Kind::denied_read; }

Effect effect_of(Kind kind, Verb verb) {
  if (kind >= Kind::skill) {
    return Effect::content;
  }
  // Nobody can tell which way an unknown setting points.
  const Verb narrowing = is_limit(kind) ? Verb::added : Verb::removed;
  return verb == narrowing && kind != Kind::setting ? Effect::given_up : Effect::gained;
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
std::optional<Change> change_of(Kind kind, const std::string& key, const Item* before, const Item* after) {
  const Item none;
  const Item& from = before != nullptr ? *before : none;
  const Item& to = after != nullptr ? *after : none;
  const Verb verb = before == nullptr ? Verb::added : after == nullptr ? Verb::removed : Verb::changed;
  Change change{.kind = kind,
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

}  // namespace

std::vector<Change> changes_between(const PackFiles& before, const PackFiles& after) {
  const Contents from = contents_of(before);
  const Contents to = contents_of(after);
  std::vector<Change> changes;
  pair_up(from.items, to.items, [&](const auto& key, const Item* old_item, const Item* new_item) {
    if (auto change = change_of(key.first, key.second, old_item, new_item)) {
      changes.push_back(std::move(*change));
    }
  });
  if (from.is_everywhere == false && to.is_everywhere == true) {
    changes.push_back(
        {.kind = Kind::setting, .effect = Effect::gained, .name = "as a plugin it is now on in every project"});
  }
  const FileKinds old_kinds(from);
  const FileKinds new_kinds(to);
  pair_up(from.files, to.files, [&](const std::string& key, const PackFile* old_file, const PackFile* new_file) {
    const PackFile& file = new_file != nullptr ? *new_file : *old_file;
    const Kind kind = (new_file != nullptr ? new_kinds : old_kinds).kind_of(key, file);
    // A hook whose script is gone fails, and Codex then goes on without its check.
    const Item old_item{.name = file.name,
                        .file = (old_file != nullptr ? *old_file : file).file,
                        .can_refuse = kind == Kind::script && new_kinds.is_named(file)};
    const Item new_item{.name = file.name, .file = file.file};
    if (auto change = change_of(kind, key, old_file != nullptr ? &old_item : nullptr,
                                new_file != nullptr ? &new_item : nullptr)) {
      changes.push_back(std::move(*change));
    }
  });
  std::ranges::stable_sort(changes, {}, [](const Change& change) { return std::pair(change.effect, change.kind); });
  return changes;
}

const char* name_of(Kind kind) {
  constexpr std::array kNames = {"hook",     "script",      "loaded-file", "server", "allow-rule", "writable-path",
                                 "network",  "variable",    "setting",     "guard",  "guard-rule", "deny-rule",
                                 "ask-rule", "denied-read", "skill",       "agent",  "document"};
  return kNames.at(static_cast<std::size_t>(kind));
}

const char* name_of(Verb verb) {
  constexpr std::array kNames = {"added", "changed", "removed"};
  return kNames.at(static_cast<std::size_t>(verb));
}

}  // namespace ccgs::diff
