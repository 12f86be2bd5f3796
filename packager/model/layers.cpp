#include "model/layers.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "model/plugin_values.h"

namespace ccgs::model {
namespace {

bool same_fields(const std::vector<Field>& left, const std::vector<Field>& right) {
  return std::ranges::equal(left, right,
                            [](const Field& a, const Field& b) { return a.key == b.key && a.value == b.value; });
}

using model::same_content;
bool same_content(const Document& left, const Document& right) { return left.file == right.file; }
bool same_content(const Rule& left, const Rule& right) {
  return left.globs == right.globs && left.text.body == right.text.body;
}
bool same_content(const McpServer& left, const McpServer& right) {
  return std::tie(left.command, left.args, left.env, left.url, left.headers, left.folder, left.codex_keys) ==
         std::tie(right.command, right.args, right.env, right.url, right.headers, right.folder, right.codex_keys);
}
bool same_content(const Hook& left, const Hook& right) {
  const auto content = [](const Hook& hook) {
    return std::tie(hook.event, hook.matcher, hook.condition, hook.command, hook.timeout, hook.async, hook.is_native,
                    hook.server_call, hook.owner, hook.runs_once, hook.fails_closed);
  };
  return content(left) == content(right);
}
bool same_content(const Instructions& left, const Instructions& right) {
  return left.source == right.source && left.text.body == right.text.body;
}
bool same_content(const Permission& left, const Permission& right) {
  return std::tie(left.decision, left.tool, left.pattern) == std::tie(right.decision, right.tool, right.pattern);
}

template <typename Asset>
std::string key_of(const Asset& asset) {
  return asset.name;
}
std::string key_of(const Document& document) { return document.source.str(); }
std::string key_of(const Rule& rule) { return rule.name.str(); }

template <typename Asset>
Place origin_of(const Asset& asset) {
  return asset.origin;
}
Place origin_of(const Rule& rule) { return rule.text.origin; }

template <typename Asset>
void add_named(std::vector<Asset>& assets, std::vector<Asset>& added, std::string_view noun, Diagnostics& diagnostics) {
  for (Asset& asset : added) {
    const auto other = std::ranges::find(assets, key_of(asset), [](const Asset& known) { return key_of(known); });
    if (other == assets.end()) {
      assets.push_back(std::move(asset));
    } else if (!same_content(*other, asset)) {
      diagnostics.error({.code = "layer-clash",
                         .place = origin_of(*other),
                         .message = fmt::format("a layer has another {} named `{}`", noun, key_of(asset)),
                         .hint = "rename yours, or add the file to leave out to `source.exclude`",
                         .notes = {"the other is " + origin_of(asset).file}});
    }
  }
}

/// For assets without a name, which cannot clash.
template <typename Asset>
void add_all(std::vector<Asset>& assets, std::vector<Asset>& added) {
  std::erase_if(added, [&](const Asset& asset) {
    return std::ranges::any_of(assets, [&](const Asset& known) { return same_content(known, asset); });
  });
  std::ranges::move(added, std::back_inserter(assets));
}

}  // namespace

bool same_content(const Skill& left, const Skill& right) {
  return left.description == right.description && left.text.body == right.text.body && left.files == right.files &&
         same_fields(left.fields, right.fields);
}

bool same_content(const Agent& left, const Agent& right) {
  return left.description == right.description && left.text.body == right.text.body &&
         same_fields(left.fields, right.fields);
}

void add_layer(Pack& pack, Pack layer, Diagnostics& diagnostics) {
  add_named(pack.skills, layer.skills, "skill", diagnostics);
  add_named(pack.agents, layer.agents, "agent", diagnostics);
  add_named(pack.rules, layer.rules, "rule", diagnostics);
  add_named(pack.servers, layer.servers, "MCP server", diagnostics);
  add_named(pack.documents, layer.documents, "file", diagnostics);
  add_all(pack.hooks, layer.hooks);
  add_all(pack.instructions, layer.instructions);
  add_all(pack.permissions, layer.permissions);
  std::ranges::move(layer.scenarios, std::back_inserter(pack.scenarios));
  pack.left_out.merge(layer.left_out);
  pack.verbatim.merge(layer.verbatim);
  pack.codex_skills.merge(layer.codex_skills);
  pack.es_modules.merge(layer.es_modules);
  std::ranges::move(layer.personal_files, std::back_inserter(pack.personal_files));
  pack.environment.merge(layer.environment);
  pack.options.merge(layer.options);
  pack.shares_data_folder = needs_shared_data(pack);
  pack.report.append(layer.report);
  pack.scope = std::min(pack.scope, layer.scope);
}

}  // namespace ccgs::model
