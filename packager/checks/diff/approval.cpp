#include "diff/approval.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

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
    for (const bundle::Hook& hook : bundle::read_hooks(Json::parse(file != nullptr ? file->bytes() : ""), layout)) {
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
