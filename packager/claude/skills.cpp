#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "claude/assets.h"
#include "claude/unique_names.h"
#include "claude/yaml.h"

namespace ccgs::claude {
namespace {

/// Codex is stricter than Claude Code, and drops a skill whose frontmatter it cannot read.
void keep_if_loadable(model::Skill& skill, const File& file) {
  const std::string text = replace_all(file.bytes(), "\r\n", "\n");
  const std::size_t end = (text + "\n").find("\n---\n");
  if (!text.starts_with("---\n") || end == std::string::npos || contains(text.substr(0, end), "\r")) {
    return;
  }
  const Json keys = parse_yaml(text.substr(0, end)).value_or(Json());
  const auto is_plain = [&](const Strings& path) { return field(keys, path).is_primitive(); };
  const Json metadata = field(keys, {"metadata"});
  if (!has_item({"", "~", "null"}, trim(text_field(keys, {"description"}))) && is_plain({"name"}) &&
      (metadata.is_null() || metadata.is_object()) && is_plain({"metadata", "short-description"})) {
    skill.loadable_file = file;
    skill.declared_name = text_field(keys, {"name"});
  }
}

model::Skill skill_from(Reading& reading, const Page& page, const RelPath& file, const std::string& name) {
  const std::string description(trim(page.description() + " " + page.text("when_to_use")));
  model::Skill skill{.name = name,
                     .description = description.empty() ? model::title_of(name) : description,
                     .text = page.body(),
                     .source = reading.from_root(file),
                     .origin = page.place("name"),
                     .model_invocable = !page.flag("disable-model-invocation", reading.diagnostics).value_or(false),
                     .in_worktree = to_lower(page.text("isolation")) == "worktree",
                     .argument_hint = page.text("argument-hint"),
                     .argument_names = page.list("arguments", ", "),
                     .disallowed_tools = page.tools("disallowed-tools"),
                     .paths = page.list("paths"),
                     .fields = page.other_fields(),
                     .description_line = page.place("description").line};
  if (reading.pack.verbatim.contains(skill.source)) {
    keep_if_loadable(skill, reading.source.read(file));
  }
  const std::string context = page.text("context");
  if (to_lower(context) == "fork") {
    skill.forks_to = page.text("agent");
  }
  for (const std::string_view line : split_lines(context)) {
    if (trim(line).starts_with('!')) {
      skill.context_commands.emplace_back(trim(line).substr(1));
    }
  }
  return skill;
}

void add_alias(Reading& reading, model::Skill& skill, const std::string& alias) {
  skill.aliases.push_back(alias);
  skill.aliases.push_back(fmt::format("{}:{}", reading.root.is_plugin ? reading.source_name : "project", alias));
  if (const std::string own = reading.root.manifest["name"].text(); !own.empty() && own != reading.source_name) {
    skill.aliases.push_back(fmt::format("{}:{}", own, alias));
  }
}

bool has_other_components(Reading& reading) {
  const PackRoot& root = reading.root;
  const auto has = [&](const std::string& name) { return reading.find(name) || root.value(name).exists(); };
  return reading.find("hooks/hooks.json") || reading.find(".mcp.json") ||
         ((root.manifest.exists() || root.entry.exists()) &&
          std::ranges::any_of(Strings{"commands", "agents", "hooks", "mcpServers"}, has));
}

void read_skill(Reading& reading, const RelPath& file, const std::vector<RelPath>& companions) {
  const RelPath folder = file.parent();
  const auto page = reading.take_page(file);
  // A plugin's other components need the files of its root too, so a lone SKILL.md there only borrows them.
  std::optional<Reading> borrower;
  Reading& taker = folder == reading.root.folder && has_other_components(reading) ? borrower.emplace(reading) : reading;
  FileTree files;
  for (const RelPath& path : companions) {
    if (const auto companion = taker.take(path)) {
      files.emplace(path.relative_to(folder).value_or(path), *companion);
    }
  }
  if (!page) {
    return;
  }
  const std::string folder_name = folder == reading.root.folder ? reading.source_name : std::string(folder.name());
  // In a project the key is only a label.
  const std::string typed = reading.root.is_plugin && !page->text("name").empty() ? page->text("name") : folder_name;
  const std::string name = accepted_name(reading, typed, page->place("name"));
  model::Skill skill = skill_from(reading, *page, file, name);
  skill.files = std::move(files);
  complete_skill_policy(reading, skill);
  add_alias(reading, skill, typed);
  add_alias(reading, skill, folder_name);
  add_unique(reading, reading.pack.skills, reading.skill_names, std::move(skill), model::plain_name(folder_name));
}

bool is_skill_file(const RelPath& path) { return to_lower(path.name()) == "skill.md"; }

/// Leaves out those of `files`, all at or below `top`, whose skill's SKILL.md is excluded.
void drop_excluded_skills(Reading& reading, const RelPath& top, std::vector<RelPath>& files) {
  std::erase_if(files, [&](const RelPath& file) {
    const os::SourceTree::Entry* owner = nullptr;
    for (RelPath folder = file; folder != top && !folder.is_root();) {
      folder = folder.parent();
      const os::SourceTree::Entry* main = reading.source.find_any_case(folder / "SKILL.md");
      owner = main == nullptr ? owner : main;
    }
    const bool is_left_out = owner != nullptr && reading.is_taken(owner->path) && !reading.is_wanted(owner->path) &&
                             !(top == reading.root.folder && has_other_components(reading));
    if (is_left_out) {
      reading.drop(file, "Its skill is left out.", "Whatever else names it does not find it.");
    }
    return is_left_out;
  });
}

/// A skill owns its whole folder, so a SKILL.md deeper inside it is one of its files.
void read_skills_among(Reading& reading, const std::vector<RelPath>& files) {
  std::vector<RelPath> mains;
  std::ranges::copy_if(files, std::back_inserter(mains), is_skill_file);
  std::ranges::stable_sort(mains, {}, [](const RelPath& path) { return path.parent(); });
  for (const RelPath& main : mains) {
    if (reading.is_taken(main)) {
      continue;
    }
    std::vector<RelPath> companions;
    for (auto next = std::ranges::upper_bound(files, main.parent());
         next != files.end() && next->is_under(main.parent()); ++next) {
      if (*next != main) {
        companions.push_back(*next);
      }
    }
    read_skill(reading, main, companions);
  }
}

/// The skill folders of a bare tree, which lie beside things that are none of our business.
std::vector<RelPath> bare_skill_folders(Reading& reading) {
  std::vector<RelPath> folders = reading.root.bare.skill_folders;
  if (!folders.empty()) {
    return folders;
  }
  for (const RelPath& path : reading.all_files()) {
    const RelPath inner = reading.from_root(path);
    if (is_skill_file(path) && inner.parent().parent().is_root() && !inner.str().starts_with('.')) {
      folders.push_back(path.parent());
    }
  }
  return folders;
}

/// The folders that the plugin's Codex manifest lists, which replace the usual one.
std::vector<RelPath> codex_skill_folders(Reading& reading) {
  std::vector<RelPath> folders;
  for (const CheckedField& item : reading.codex_manifest["skills"].items()) {
    // Generators write this value for a plugin with no skill too.
    const bool is_usual = RelPath().resolve(item.text()) == RelPath("skills");
    if (const auto path = is_usual ? reading.find("skills") : reading.listed_path(item)) {
      folders.push_back(is_skill_file(*path) ? path->parent() : *path);
    }
  }
  return folders;
}

void note_codex_skills(Reading& reading, std::vector<RelPath> folders) {
  if (folders.empty() && reading.codex_manifest.exists()) {
    folders.push_back(reading.root.folder / "skills");
  }
  for (const model::Skill& skill : reading.pack.skills) {
    const RelPath path = reading.root.folder / skill.source;
    if (std::ranges::any_of(folders, [&](const RelPath& folder) { return path.is_under(folder); })) {
      reading.pack.codex_skills.insert(skill.source);
    }
  }
}

/// A skill's version for Codex takes the folder of its version for Claude Code.
void drop_replaced_skills(Reading& reading) {
  for (const model::Skill& skill : reading.pack.skills) {
    for (const RelPath& file : reading.files_under(reading.root.folder / "skills" / skill.name)) {
      reading.drop(file, fmt::format("The plugin's Codex manifest ships {} in its place.", skill.source.str()),
                   std::nullopt);
    }
  }
}

std::vector<RelPath> skill_folders(Reading& reading) {
  const PackRoot& root = reading.root;
  std::vector<RelPath> folders = reading.listed_paths("skills");
  for (RelPath& path : folders) {
    path = is_skill_file(path) ? path.parent() : path;
  }
  // Entries that share one folder each pick their own skills from it.
  if (root.entry["skills"].exists() && !root.manifest.exists() &&
      (root.folder.is_root() || !parse_bool(root.entry["strict"].text()).value_or(true))) {
    return folders;
  }
  if (const auto standard = reading.find(root.is_plugin ? "skills" : ".claude/skills")) {
    folders.insert(folders.begin(), *standard);
  }
  return folders.empty() && root.is_plugin ? bare_skill_folders(reading) : folders;
}

/// `readme.md` can be the command `/readme`; frontmatter or arguments tell it from a page about the folder.
bool is_about_folder(Reading& reading, const RelPath& file) {
  const std::string stem = to_lower(file.stem());
  bool is_about = stem == "readme" || stem.starts_with("readme.") || stem == "claude" || file.name() == "AGENTS.md";
  if (is_about && is_lower(file.name().front())) {
    // A page that cannot be read shows no sign of a command, so its name decides.
    succeeds([&] {
      const Page page(clean_text(reading.source.read(file).bytes()), file.str());
      is_about = !page.has_frontmatter() && !contains(page.body().body, "$ARGUMENTS");
    });
  }
  return is_about;
}

void read_commands(Reading& reading) {
  const auto pages = component_pages(reading, "commands");
  std::map<std::string, int> stem_counts;
  for (const auto& [file, inner] : pages) {
    ++stem_counts[std::string(inner.stem())];
  }
  for (const auto& [file, inner] : pages) {
    const auto page = reading.take_page(file);
    if (!page) {
      continue;
    }
    const std::string stem(inner.stem());
    const std::string nested = replace_all((inner.parent() / stem).str(), "/", ":");
    const std::string typed = replace_all(nested, ":", "-");
    const std::string name = accepted_name(reading, typed, page->place("name"));
    model::Skill skill = skill_from(reading, *page, file, name);
    skill.is_command = true;
    add_alias(reading, skill, nested);
    if (reading.root.is_plugin && !page->text("name").empty()) {
      add_alias(reading, skill, page->text("name"));
    }
    if (stem_counts[stem] == 1) {
      add_alias(reading, skill, stem);
    }
    add_unique(reading, reading.pack.skills, reading.skill_names, std::move(skill),
               model::plain_name(name + "-command"));
  }
}

}  // namespace

std::vector<std::pair<RelPath, RelPath>> component_pages(Reading& reading, const std::string& kind) {
  std::vector<RelPath> places = reading.listed_paths(kind);
  const auto standard = reading.find(reading.root.is_plugin ? kind : ".claude/" + kind);
  if (standard && !reading.root.value(kind).exists()) {
    places.push_back(*standard);
  }
  std::vector<std::pair<RelPath, RelPath>> pages;
  for (const RelPath& place : places) {
    for (const RelPath& file : reading.files_under(place)) {
      if (file.extension() == ".md" && !is_about_folder(reading, file)) {
        pages.emplace_back(file, file.relative_to(place).value_or(RelPath(file.name())));
      }
    }
  }
  for (const RelPath& file : kind == "agents" ? reading.root.bare.agents : reading.root.bare.commands) {
    pages.emplace_back(file, file);
  }
  return pages;
}

void read_skills(Reading& reading) {
  std::vector<RelPath> chosen;
  reading.diagnostics.attempt([&] { chosen = codex_skill_folders(reading); });
  for (const RelPath& folder : chosen.empty() ? skill_folders(reading) : chosen) {
    std::vector<RelPath> files = reading.files_under(folder);
    if (folder == reading.root.folder) {
      std::erase_if(files, [&](const RelPath& file) { return reading.from_root(file).str().starts_with('.'); });
    }
    drop_excluded_skills(reading, folder, files);
    read_skills_among(reading, files);
  }
  note_codex_skills(reading, chosen);
  if (!chosen.empty()) {
    drop_replaced_skills(reading);
  }
  read_commands(reading);
}

}  // namespace ccgs::claude
