#include "equiv/wording.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bundle/launchers.h"
#include "bundle/programs.h"
#include "translate/rewriter.h"

namespace ccgs::equiv {
namespace {

using bundle::Layout;
using Swaps = Wording::Swaps;

/// The sentences that explain a layout to the model.
Swaps notes(const Outputs& outputs, Layout layout) {
  const std::string& pack = outputs.loose.name();
  const translate::Vocabulary vocabulary{.pack = pack, .layout = layout};
  Swaps swaps = {{translate::notes_text({"project-paths"}, vocabulary), ""},
                 {translate::notes_text({"project"}, vocabulary), ""},
                 {translate::notes_text({"own-files"}, vocabulary), ""}};
  if (layout == Layout::plugin) {
    for (const char* note : {"plugin", "needs-plugin", "plugin-skills", "bundled-roles"}) {
      swaps.emplace_back(translate::notes_text({note}, vocabulary), "");
    }
    swaps.emplace_back(bundle::setup_reminder(pack, outputs.plugin.setup_skill()), "");
  }
  // Their headings, where nothing else stands under them.
  swaps.emplace_back("\n## Working in Codex\n\n<!-- END", "<!-- END");
  swaps.emplace_back("**In Codex**\n\n\n", "");
  return swaps;
}

void add_plugin_words(Swaps& swaps, const Outputs& outputs) {
  const std::string& pack = outputs.loose.name();
  for (const std::string& skill : outputs.loose.descriptor.skills) {
    // This would call nothing in a plugin, so it must not pass for the loose call.
    swaps.emplace_back(fmt::format("`${}`", skill), fmt::format("`${}` (without `{}:`)", skill, pack));
  }
  swaps.emplace_back(skill_call(Layout::plugin, pack, ""), "$");
  for (const auto& [agent, model] : outputs.loose.descriptor.agents) {
    swaps.emplace_back(fmt::format("<plugin>/agents/{}.md", agent), bundle::role_file(agent).str());
  }
  const RelPath root = bundle::loose_plugin_root(pack);
  swaps.emplace_back("<plugin>/skills", bundle::kLooseSkills);
  if (subtree(outputs.loose.project, root / bundle::kPluginHooks).empty()) {
    swaps.emplace_back("<plugin>/hooks", bundle::kLooseHooks);
  }
  swaps.emplace_back("<plugin>", root.str());
}

Swaps launch_words(const Outputs& outputs, Layout layout) {
  const std::string& pack = outputs.loose.name();
  const std::string hooks = std::string(bundle::kLooseHooks) + "/";
  Swaps swaps;
  if (layout == Layout::plugin) {
    swaps.emplace_back(R"("$PACK_HOOKS_DIR"/)", hooks);
    swaps.emplace_back("$PACK_HOOKS_DIR/", hooks);
    swaps.emplace_back(bundle::kPluginServerLauncher, "ROOTS; ");
  }
  swaps.emplace_back(bundle::project_server_launcher(pack), "ROOTS; ");
  swaps.emplace_back(bundle::studio_server_script(pack, layout), "STUDIO");
  swaps.emplace_back(bundle::descriptor_path(pack, layout).str(), "DESCRIPTOR");
  // A hook starts in the project's root, so these all name one folder.
  for (const char* root : {R"("$CLAUDE_PROJECT_DIR"/)", R"("${CLAUDE_PROJECT_DIR}"/)", "$CLAUDE_PROJECT_DIR/",
                           "${CLAUDE_PROJECT_DIR}/", "./"}) {
    swaps.emplace_back(root + hooks, hooks);
  }
  return swaps;
}

template <typename Reword>
std::string lines_of(const Json& value, const Reword& reword) {
  Items sorted;
  const Json flat = value.flatten();
  for (const auto& entry : flat.items()) {
    if (const Json& leaf = entry.value(); !leaf.is_null()) {
      sorted[entry.key()] = leaf.is_string() ? Json(reword(leaf.get<std::string>())).dump() : leaf.dump();
    }
  }
  std::string lines;
  for (const auto& [path, text] : sorted) {
    lines += fmt::format("{} = {}\n", path, text);
  }
  return lines;
}

}  // namespace

std::string swapped(std::string text, const Swaps& swaps) {
  for (const auto& [from, to] : swaps) {
    if (contains(text, from)) {
      text = replace_all(text, from, to);
    }
  }
  return text;
}

Wording::Wording(const Outputs& outputs, Layout layout)
    : text_(notes(outputs, layout)),
      launch_(launch_words(outputs, layout)),
      layout_(layout),
      needs_setup_(layout == Layout::plugin && outputs.loose.descriptor.scope == model::Scope::project) {
  if (layout == Layout::plugin) {
    add_plugin_words(text_, outputs);
  }
  // A file that the plugin holds is named without the project's root.
  for (const char* root : {"<project>/", "\"<project>\"/", "$(git rev-parse --show-toplevel)/", "./"}) {
    for (const std::string_view folder : {bundle::kLooseSkills, bundle::kLooseHooks}) {
      text_.emplace_back(fmt::format("{}{}", root, folder), folder);
    }
  }
  // A script that runs from a copy of its skill is the same file.
  text_.emplace_back((bundle::loose_plugin_root(outputs.loose.name()) / "skills").str() + "/",
                     std::string(bundle::kLooseSkills) + "/");
  // A link starts at its page, which each layout keeps at another depth. That it leads to a file is checked in each.
  const std::string root = bundle::loose_plugin_root(outputs.loose.name()).str();
  text_.insert(
      text_.end(),
      {{"<project>/" + root, root}, {"../", ""}, {"](./", "]("}, {root + "/", ""}, {".agents/skills/", "skills/"}});
}

std::string Wording::text(std::string_view original) const { return swapped(std::string(original), text_); }

std::string Wording::data(const Json& value) const {
  return lines_of(value, [&](const std::string& leaf) { return text(leaf); });
}

std::string Wording::launcher(const Json& value) const {
  Json entry = value;
  // A server can reach the plugin's files only by starting there.
  if (entry.contains("cwd") && contains(entry.dump(), "export CLAUDE_PLUGIN_ROOT=$PWD ") &&
      has_item({R"(".")", R"("<plugin>")", R"("<plugin>/.")"}, entry["cwd"].dump())) {
    entry.erase("cwd");
  }
  // The command for Windows says the same as the other one, unless someone changed it.
  for (std::size_t at = 0; entry.contains("hooks") && entry["hooks"].is_array() && at < entry["hooks"].size(); ++at) {
    Json& handler = entry["hooks"][at];
    const bundle::HookCall call = bundle::read_hook_command(text_field(handler, {"command"}), layout_);
    if (call.job != bundle::HookJob::foreign &&
        field(handler, {"commandWindows"}) == bundle::windows_command(call, layout_)) {
      handler["commandWindows"] = "the same";
    }
  }
  return lines_of(entry, [&](const std::string& leaf) {
    bundle::HookCall call = bundle::read_hook_command(leaf, layout_);
    if (call.job == bundle::HookJob::foreign) {
      return text(swapped(leaf, launch_));
    }
    call.needs_setup = call.needs_setup != needs_setup_;
    call.command = swapped(call.command, launch_);
    const std::string loose = bundle::hook_command(call, Layout::loose);
    return text("RUN" + loose.substr(loose.find(" --pack ")));
  });
}

}  // namespace ccgs::equiv
