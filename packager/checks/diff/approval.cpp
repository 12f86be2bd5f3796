#include "diff/approval.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "diff/hook_items.h"
#include "edit/values.h"

namespace ccgs::diff {
namespace {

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
    const Json document = Json::parse(file != nullptr ? file->bytes() : "");
    for (const auto& event : document.at("hooks").items()) {
      for (const auto& group : event.value().items()) {
        for (const auto& handler : group.value().at("hooks").items()) {
          Json declared = {
              {"timeout", kDefaultTimeout}, {"async", false}, {"matcher", group.value().value("matcher", Json())}};
          declared.update(handler.value());
          found.emplace(fmt::format("{}:{}:{}", event.key(), group.key(), handler.key()),
                        Declaration{hook_name(event.key(), group.value(), handler.value(), layout), declared});
        }
      }
    }
  } catch (const Json::exception&) {
    found.clear();
  }
  return found;
}

}  // namespace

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
  for (const auto& entry : declarations(find_file(after, RelPath("hooks/hooks.json")), approval.layout)) {
    ++approval.hooks;
    if (is_changed) {
      approval.to_approve.push_back(entry.second.name);
    }
  }
  return approval;
}

Approval approval_between(const PackFiles& before, const PackFiles& after) {
  const RelPath path(bundle::kHooksFile);
  return after.layout == bundle::Layout::plugin
             ? plugin_approval(before.plugin, after.plugin)
             : loose_approval(find_file(before.project, path), find_file(after.project, path));
}

}  // namespace ccgs::diff
