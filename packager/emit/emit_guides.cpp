// The pages that are about the pack, not from it. Each is a marker block, so that several packs can share one file.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <map>
#include "embedded/embedded.h"
#include "emit/emission.h"
#include "util/glob.h"
#include "util/markdown.h"
#include "util/unicode.h"

namespace ccgs::emit {
namespace {

constexpr std::size_t kPlacesNamed = 3;

/// A permission by its rule, which says more than its place in a list.
std::string item_name(const model::Pack& pack, const model::Disposition& entry) {
  const auto rule = std::ranges::find_if(pack.permissions, [&](const model::Permission& permission) {
    return permission.item == entry.item && permission.origin.file == entry.place.file;
  });
  if (rule == pack.permissions.end()) {
    return entry.item;
  }
  return rule->pattern.empty() ? rule->tool : fmt::format("{}({})", rule->tool, rule->pattern);
}

/// Personal, excluded and unrelated files stay out, so that a stray file in the source changes no page.
bool is_noticeable(const model::Settings& settings, const model::Disposition& entry) {
  const std::string& file = entry.place.file;
  const auto path = RelPath::parse(file);
  const bool is_personal = contains(file, ".local.") || contains(file, "-local/");
  const bool is_stray = entry.fate == model::Fate::dropped && entry.item.empty() &&
                        (!path || !contains(file, ".claude/") || any_glob_matches(settings.exclude, *path));
  return !entry.risk.empty() && !is_personal && !is_stray;
}

/// What met `fate` in a way that a user may notice, as a Markdown list with one entry for each reason.
std::string loss_list(const Emission& emission, model::Fate fate) {
  std::map<std::string, std::map<std::string, Strings>> files;  // by reason, then by item
  for (const model::Disposition& entry : emission.out.report.with_fate(fate)) {
    if (is_noticeable(emission.settings, entry)) {
      files[one_line(entry.reason + " " + entry.risk)][item_name(emission.pack, entry)].push_back(
          code_span(entry.place.file));
    }
  }
  Strings entries;
  for (const auto& [reason, by_item] : files) {
    Strings subjects;
    std::map<std::string, Strings> items;  // by the files that hold them
    for (const auto& [item, places] : by_item) {
      if (item.empty()) {
        subjects.push_back(first_few(places, kPlacesNamed));
      } else {
        items[first_few(places, kPlacesNamed)].push_back(code_span(item));
      }
    }
    for (const auto& [places, names] : items) {
      subjects.push_back(join(names, ", ") + " in " + places);
    }
    entries.push_back(fmt::format("- {}:\n  {}\n", join(subjects, "; "), reason));
  }
  std::ranges::sort(entries);
  return entries.empty() ? "Nothing.\n" : join(entries, "");
}

/// Of what is carried as it is, only a hook's use of the network has a risk.
std::string network_section(const Emission& emission) {
  const std::string list = loss_list(emission, model::Fate::carried);
  return list.starts_with('-') ? "\n### Network use\n\n" + list : "";
}

constexpr std::array<std::string_view, 3> kPages = {"README.md", "MIGRATION.md", "COEXISTENCE.md"};

/// A kind of asset that the pack has, and where each tool keeps it.
struct AssetKindRow {
  std::string name;
  std::ptrdiff_t count = 0;  // 1 for what is not counted
  std::string in_claude;
  std::string in_codex;
};

std::vector<AssetKindRow> parts_of(const Emission& emission) {
  const model::Pack& pack = emission.pack;
  const auto memories =
      std::ranges::count_if(pack.agents, [](const model::Agent& agent) { return !agent.memory.empty(); });
  const auto documents = std::ranges::count_if(
      pack.documents, [](const model::Document& one) { return one.source.is_under(RelPath(".claude/docs")); });
  const bool has_exec_rules = emission.out.project.contains(RelPath(bundle::kExecRulesFile));
  std::vector<AssetKindRow> parts = {
      {"Instructions", std::ssize(pack.instructions), "`CLAUDE.md`", "The pack's block in each `AGENTS.md`"},
      {"Rules", std::ssize(pack.rules), "`.claude/rules/`",
       fmt::format("`{}/`, listed by the root `AGENTS.md`", bundle::kRuleDocs)},
      {"Skills", std::ssize(pack.skills), "`.claude/skills/`, `.claude/commands/`",
       fmt::format("`{}/`, or the plugin if you installed one", bundle::kLooseSkills)},
      {"Agents", std::ssize(pack.agents), "`.claude/agents/`",
       fmt::format("`{}/`, with their models and efforts in `{}`", bundle::kAgents, bundle::kModelsFile)},
      {"Agent memories", memories, "`.claude/agent-memory/`", fmt::format("`{}/`", bundle::kAgentMemory)},
      {"Hooks", emission.out.hooks_file() == nullptr ? 0 : 1, "`.claude/settings.json`",
       "`hooks.json` in `.codex/`, or in the plugin if you installed one"},
      {"Command rules", has_exec_rules ? 1 : 0, "`.claude/settings.json`", code_span(bundle::kExecRulesFile)},
      {"MCP servers", std::ssize(pack.servers), "`.mcp.json`", "`config.toml` in `.codex/`, or the plugin"},
      {"Documents and templates", documents, "`.claude/docs/`", fmt::format("`{}/`", bundle::kDocs)},
      {"Settings", emission.out.project.contains(RelPath(bundle::kConfigFile)) ? 1 : 0, "`.claude/settings.json`",
       code_span(bundle::kConfigFile)},
  };
  std::erase_if(parts, [](const AssetKindRow& part) { return part.count == 0; });
  return parts;
}

std::string steps(const Emission& emission) {
  const model::Pack& pack = emission.pack;
  const std::string& start = emission.out.descriptor.start;
  std::string text;
  if (emission.out.hooks_file() != nullptr) {
    text += "- Approve the hooks when Codex asks, or later in `/hooks`. It skips them until you do.\n";
  }
  if (!pack.skills.empty()) {
    text += fmt::format("- To run a skill, type `$` and pick it, with any arguments after it. {} `{}`.\n",
                        start.empty() ? "One of them is" : "Begin with",
                        emission.vocabulary.call(start.empty() ? pack.skills.front().name : start));
  }
  if (!pack.agents.empty()) {
    text += fmt::format("- To use an agent, ask for it by name: \"Spawn `{}` and wait for its answer.\"\n",
                        pack.agents.front().name);
  }
  return text;
}

std::string habits(const Emission& emission) {
  const model::Pack& pack = emission.pack;
  std::string rows = "| `CLAUDE.md` and its `@` imports | `AGENTS.md`, which holds each import or says to read it |\n";
  if (!pack.skills.empty()) {
    const std::string& start = emission.out.descriptor.start;
    const std::string& example = start.empty() ? pack.skills.front().name : start;
    rows += fmt::format("| `/{}` | `{}` |\n", example, emission.vocabulary.call(example));
    rows += "| `AskUserQuestion` | Numbered choices, which you answer in your next message |\n";
  }
  if (!pack.agents.empty()) {
    rows += "| The `Task` tool | `spawn_agent`, then `wait_agent` |\n";
  }
  if (emission.out.hooks_file() != nullptr) {
    rows += "| Hooks run at once | Hooks run after you approve them |\n";
  }
  return rows;
}

std::string shared_files(const model::Pack& pack) {
  std::set<std::string> places;
  for (const model::Document& document : pack.documents) {
    if (document.role == model::Role::starter || document.role == model::Role::imported) {
      const std::string& path = document.source.str();
      const std::size_t slash = path.find('/');
      places.insert(code_span(slash == std::string::npos ? path : path.substr(0, slash + 1)));
    }
  }
  const std::string lead =
      "The pack adds its starter files only where they are missing, and both tools then use the same ones: ";
  return places.empty() ? "" : lead + join({places.begin(), places.end()}, ", ") + ".\n\n";
}

std::string copied_seeds(const bundle::Descriptor& descriptor) {
  Strings paths;
  for (const auto& [path, copy] : descriptor.seeds) {
    if (!copy.path.empty() && !path.starts_with(bundle::kAgentMemory)) {
      paths.push_back(fmt::format("- {}, from {}\n", code_span(path), code_span(copy.path)));
    }
  }
  return paths.empty()
             ? ""
             : "\nThese are copied once and never updated, so make a later change in both:\n\n" + join(paths, "");
}

/// The documents folder, unless the source has a page of one of our names there.
RelPath guide_folder(const Emission& emission) {
  const bool is_taken = std::ranges::any_of(emission.out.project, [](const auto& file) {
    return file.first.parent() == RelPath(bundle::kDocs) &&
           std::ranges::any_of(kPages, [&](auto page) { return fold_name(page) == fold_name(file.first.name()); });
  });
  return is_taken ? RelPath(bundle::kDocs) / ("about-" + emission.name()) : RelPath(bundle::kDocs);
}

void emit_pages(Emission& emission) {
  std::string places;
  std::string separate;
  for (const AssetKindRow& part : parts_of(emission)) {
    places += fmt::format("| {}{} | {} |\n", part.name, part.count > 1 ? fmt::format(" ({})", part.count) : "",
                          part.in_codex);
    separate += fmt::format("| {} | {} | {} |\n", part.name, part.in_claude, part.in_codex);
  }
  const Json fields = {
      {"title", one_line(emission.pack.identity.display_name)},
      {"pack", emission.name()},
      {"steps", steps(emission)},
      {"parts", places},
      {"habits", habits(emission)},
      {"approximated", loss_list(emission, model::Fate::approximated)},
      {"dropped", loss_list(emission, model::Fate::dropped) + network_section(emission)},
      {"shared", shared_files(emission.pack)},
      {"separate", separate},
      {"seeds", copied_seeds(emission.out.descriptor)},
  };
  const RelPath folder = guide_folder(emission);
  for (const std::string_view page : kPages) {
    const std::string text = embedded::filled(fmt::format("pages/{}", page), fields);
    emission.add_block(folder / page, std::string(trim(text)) + "\n");
  }
}

void emit_attribution(Emission& emission, const model::Text& license) {
  const model::Identity& identity = emission.pack.identity;
  const std::string source = identity.homepage.empty() ? identity.repository : identity.homepage;
  emission.add_block(
      RelPath("ATTRIBUTION.md"),
      fmt::format("## {}\n\nThe files of the pack `{}` were converted for Codex from the work of {}{}, under this "
                  "licence:\n\n{}",
                  one_line(identity.display_name), identity.name, one_line(identity.author),
                  source.empty() ? "" : " (" + code_span(source) + ")", code_block(license.body, "text")));
  emission.record_file(license.origin, RelPath("ATTRIBUTION.md"), false);
  if (emission.is_plugin()) {
    emission.add_to_plugin(RelPath("LICENSE"), File(license.body), license.origin);
  }
}

}  // namespace

void emit_guides(Emission& emission) {
  if (emission.pack.scope == model::Scope::project) {
    emit_pages(emission);
  }
  if (emission.pack.license) {
    emit_attribution(emission, *emission.pack.license);
  }
}

}  // namespace ccgs::emit
