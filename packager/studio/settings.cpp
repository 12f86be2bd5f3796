#include "studio/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "studio/project_file.h"
#include "util/json.h"

namespace ccgs::studio {
namespace {

constexpr const char* kSharedFile = "project.yaml";
constexpr const char* kPersonalFile = "project.local.yaml";
/// The pack's copy comes first. A project that has only the kit may still have Claude Code's.
constexpr std::array kStudioFolders = {".codex/", ".claude/"};

std::string from(std::string_view file) { return fmt::format("from {}", file); }

Setting first_set(std::initializer_list<Setting> choices) {
  const auto* const found = std::ranges::find_if(choices, [](const Setting& one) { return !one.value.empty(); });
  return found == choices.end() ? Setting() : *found;
}

Setting engine_in_preferences(const Game& game) {
  for (const std::string folder : kStudioFolders) {
    const std::string file = folder + "docs/technical-preferences.md";
    for (const std::string& line : game.lines(file)) {
      const std::size_t colon = line.find(':');
      if (colon == std::string::npos || letters_of(line.substr(0, colon)) != "engine") {
        continue;
      }
      const std::string_view name = without_leading(std::string_view(line).substr(colon + 1), "* \t");
      for (const char* known : {"Godot", "Unity", "Unreal", "Web"}) {
        if (to_lower(leading_run(name, is_letter)) == to_lower(known)) {
          return {known, from(file)};
        }
      }
      if (!name.empty() && !name.starts_with('[')) {
        return {std::string(name), from(file)};
      }
    }
  }
  return {};
}

Setting engine_on_disk(const Game& game) {
  return {!godot_folder(game).empty()                          ? "Godot"
          : game.has("ProjectSettings/ProjectVersion.txt")     ? "Unity"
          : !game.files_in("", "*.uproject").empty()           ? "Unreal"
          : game.has("package.json") && game.has("index.html") ? "Web"
                                                               : "",
          "found in the files"};
}

bool has_ten_source_files(const Game& game, const std::string& folder, std::size_t& count) {
  static const Strings kEndings = {".gd", ".cs",  ".cpp", ".c",  ".h",    ".hpp", ".py",
                                   ".rs", ".lua", ".js",  ".ts", ".tscn", ".tres"};
  static const Strings kNotCode = {"production", "design", "docs",         "tests", "studio-tests",
                                   "prototypes", "tools",  "node_modules", "dist"};
  return std::ranges::any_of(game.entries(folder), [&](const os::DirectoryEntry& entry) {
    if (entry.name.starts_with('.') || (folder == "." && has_item(kNotCode, entry.name))) {
      return false;
    }
    return entry.kind == os::Kind::directory ? has_ten_source_files(game, folder + "/" + entry.name, count)
                                             : ends_with_any(entry.name, kEndings) && ++count == 10;
  });
}

class SettingsReader {
 public:
  explicit SettingsReader(const Game& game) : game_(game) {
    found_.has_rigor = std::ranges::any_of(
        kStudioFolders, [&](const std::string& folder) { return game.has(folder + "hooks/yaml-helper.sh"); });
    ProjectFile shared = read_project_file(game.text(kSharedFile));
    // Other tools use that name too.
    found_.has_rigor =
        found_.has_rigor || std::ranges::any_of(shared.values, [](const auto& entry) {
          return has_item({"schema_version", "framework.version", "project.stage", "engine.name"}, entry.first) ||
                 entry.first.starts_with("modes.");
        });
    if (found_.has_rigor) {
      take(kSharedFile, std::move(shared));
      take(kPersonalFile, read_project_file(game.text(kPersonalFile)));
    }
  }

  Settings read() {
    read_modes();
    read_engine();
    read_test_command();
    const Strings stages(kStages.begin(), kStages.end());
    found_.stage = first_set({shared("project.stage", stages), in_own_file("production/stage.txt", stages)});
    if (found_.stage.value.empty()) {
      found_.stage = {inferred_stage(), "inferred from the files"};
    }
    for (const char* type : {"Logic", "Integration", "Visual/Feel", "UI", "Config/Data"}) {
      found_.levels[type] = found_.has_rigor ? level_by_settings(type) : level_by_table(type);
    }
    return std::move(found_);
  }

 private:
  void take(const char* name, ProjectFile file) {
    for (const std::string& fault : file.faults) {
      found_.problems.push_back(fmt::format("In {}, {}", name, fault));
    }
    files_[name] = std::move(file.values);
  }

  /// A value that is not `legal` is named, and the next place decides. CCGS from 1.1 takes one spelling only.
  Setting checked(std::string_view file, const std::string& subject, const std::string& value, const Strings& legal) {
    const auto meant = std::ranges::find(legal, letters_of(value), letters_of);
    if (value.empty() || legal.empty() || (meant != legal.end() && (*meant == value || !found_.has_rigor))) {
      return {meant == legal.end() ? value : *meant, from(file)};
    }
    const std::string problem =
        fmt::format("{} {} \"{}\", which is ignored. {}", file, subject, shown(value),
                    meant != legal.end() ? fmt::format("CCGS takes only the spelling \"{}\"", *meant)
                                         : "The legal values are " + replace_all(code_list(legal), "`", ""));
    if (!has_item(found_.problems, problem)) {
      found_.problems.push_back(problem);
    }
    return {};
  }

  Setting in_file(const char* file, const std::string& key, const Strings& legal) {
    const auto& values = files_[file];
    const auto found = values.find(key);
    const bool is_placeholder =
        found == values.end() ||
        (found->second.starts_with('[') && found->second.ends_with(']') && !contains(found->second, " ]"));
    return is_placeholder ? Setting() : checked(file, "sets " + key + " to", found->second, legal);
  }

  /// A key that the whole team shares.
  Setting shared(const std::string& key, const Strings& legal = {}) {
    if (files_[kPersonalFile].erase(key) > 0) {
      found_.problems.push_back(
          fmt::format("{} sets {}, which is ignored there. Move it to {}", kPersonalFile, key, kSharedFile));
    }
    return in_file(kSharedFile, key, legal);
  }

  Setting personal(const std::string& key, const Strings& legal) {
    return first_set({in_file(kPersonalFile, key, legal), in_file(kSharedFile, key, legal)});
  }

  Setting in_own_file(const char* file, const Strings& legal) {
    const Strings lines = game_.lines(file);
    return checked(file, "says", lines.empty() ? "" : lines.front(), legal);
  }

  void read_modes() {
    const Strings tiers = {"minimal", "standard", "full"};
    const Strings modes = {"full", "lean", "solo"};
    Setting implied_mode{"lean", "default"};
    if (found_.has_rigor) {
      found_.rigor = first_set({shared("modes.rigor", tiers), {"minimal", "default"}});
      const std::string& rigor = found_.rigor.value;
      const Setting implied{rigor, "from rigor " + rigor};
      found_.workflow = first_set({shared("modes.workflow", tiers), implied});
      found_.qa_level = first_set({shared("qa.level", tiers), implied});
      implied_mode = {rigor == "minimal" ? "solo" : rigor == "standard" ? "lean" : "full", implied.origin};
    }
    found_.review_mode = first_set(
        {personal("modes.review_mode", modes), in_own_file("production/review-mode.txt", modes), implied_mode});
  }

  void read_engine() {
    // CCGS's scripts take the engine from the personal file too, although its pages call the key shared.
    found_.engine =
        first_set({personal("engine.name", {"Godot", "Unity", "Unreal", "Web"}), engine_in_preferences(game_)});
    has_chosen_engine_ = !found_.engine.value.empty();
    found_.engine = first_set({found_.engine, engine_on_disk(game_)});
    found_.engine_program = for_this_system("engine.path").value;
    const std::map<std::string, std::string> roots = {
        {"Godot", "src"}, {"Unity", "Assets"}, {"Unreal", "Source"}, {"Web", "src"}};
    const auto present = items_where(game_.entries(""), [](const os::DirectoryEntry& entry) {
      return has_item({"src", "Assets", "Source"}, entry.name);
    });
    if (const Setting chosen = shared("engine.code_root"); !chosen.value.empty()) {
      found_.code_root = checked_code_root(chosen);
    } else if (has_chosen_engine_ && roots.contains(found_.engine.value)) {
      found_.code_root = {roots.at(found_.engine.value), "from the engine"};
    } else if (present.size() == 1) {
      found_.code_root = {present.front().name, "found in the files"};
    }
  }

  /// As in CCGS, a wrong folder leaves none: the engine's own would look clean, since it holds no code.
  Setting checked_code_root(Setting chosen) {
    Strings names = split_list(chosen.value, "/");
    std::erase(names, ".");
    std::string folder;
    bool is_legal = !is_absolute_path(chosen.value) &&
                    (names.empty() || !has_item({".claude", ".codex", ".git", "production", "design", "docs", "tests",
                                                 "studio-tests", "prototypes"},
                                                to_lower(names.front())));
    for (const std::string& name : names) {
      is_legal = is_legal && std::ranges::count(game_.entries(folder), name, &os::DirectoryEntry::name) > 0;
      folder += name + "/";
    }
    if (is_legal && game_.kind(folder) == os::Kind::directory) {
      return {names.empty() ? "." : join(names, "/"), std::move(chosen.origin)};
    }
    found_.problems.push_back(
        fmt::format("{} sets engine.code_root to \"{}\", so there is no code root. It must be \".\" or a folder of the "
                    "game's code, "
                    "from the root, with / and in the letter case that it has on the disk",
                    kSharedFile, shown(chosen.value)));
    return {};
  }

  /// A key that holds one text, or one for each system.
  Setting for_this_system(const std::string& key) {
    const char* const system = os::kIsWindows ? ".windows" : os::kSystem == "darwin" ? ".macos" : ".linux";
    return first_set({shared(key), shared(key + system), shared(key + ".default")});
  }

  void read_test_command() {
    const Setting own{join(game_.lines(kTestCommandFile), "\n"), from(kTestCommandFile)};
    const Setting studios = for_this_system("commands.test");
    found_.test_command = first_set({own, studios});
    if (!studios.value.empty() && studios.value != found_.test_command.value) {
      found_.problems.push_back(
          fmt::format("{} has another test command, which CCGS's skills run. To have one, delete {}", kSharedFile,
                      kTestCommandFile));
    }
  }

  /// Each generation of CCGS has a ladder of its own.
  [[nodiscard]] const char* inferred_stage() const {
    const std::string code = found_.has_rigor ? found_.code_root.value : "src";
    const bool has_decision = !game_.files_in("docs/architecture", "adr-*.md").empty();
    const auto has_story = [&] {
      return std::ranges::any_of(game_.files_below(kEpics),
                                 [](const std::string& path) { return name_of(path).starts_with("story-"); });
    };
    std::size_t count = 0;
    return !code.empty() && has_ten_source_files(game_, code, count) ? "Production"
           : (found_.has_rigor ? has_story() : has_decision)         ? "Pre-Production"
           : (found_.has_rigor ? has_decision : has_chosen_engine_)  ? "Technical Setup"
           : game_.has("design/gdd/systems-index.md")                ? "Systems Design"
                                                                     : "Concept";
  }

  Setting level_by_settings(std::string_view type) {
    const std::string key = to_lower(type.substr(0, type.find('/')));
    const Strings answers = {"true", "false"};
    const bool is_lenient = key == "config" && found_.qa_level.value != "full";
    const Setting strict = first_set({personal("testing.strict." + key, answers),
                                      shared("testing.strict", answers),
                                      {is_lenient ? "false" : "true", "default"}});
    return {strict.value == "true" ? "blocking" : "advisory", strict.origin};
  }

  /// CCGS 1.0 has a table of test evidence, whose last cell is the level.
  [[nodiscard]] Setting level_by_table(std::string_view type) const {
    for (const std::string folder : kStudioFolders) {
      const std::string file = folder + "docs/coding-standards.md";
      for (const std::string& line : filled_lines(to_lower(game_.text(file)))) {
        const std::string_view row = without_leading(line, "|* ");
        const std::string_view last = row.substr(row.rfind('|', row.size() - 2) + 1);
        const std::size_t level = std::min(last.find("blocking"), last.find("advisory"));
        if (line.starts_with('|') && row.substr(0, row.find_first_of("* (|")) == to_lower(type) &&
            level != std::string_view::npos) {
          return {std::string(leading_run(last.substr(level), is_letter)), from(file)};
        }
      }
    }
    return {has_item({"Logic", "Integration"}, type) ? "blocking" : "advisory", "default"};
  }

  const Game& game_;
  Settings found_;
  std::map<std::string, std::map<std::string, std::string>> files_;
  bool has_chosen_engine_ = false;
};

}  // namespace

std::string Setting::str(std::size_t limit) const {
  return value.empty() ? "not set" : fmt::format("{} ({})", shown(value, limit), origin);
}

Settings read_settings(const Game& game) { return SettingsReader(game).read(); }

Setting read_gate(const Game& game) {
  if (unless_it_fails([&] { return os::is_missing(game.at(kGatesFile)); }).value_or(false)) {
    return {"warn", fmt::format("default; there is no {}", kGatesFile)};
  }
  const Json gates = unless_it_fails([&] { return parse_json(game.text(kGatesFile), ""); }).value_or(Json());
  const Json* const written = value_at(gates, {"story_closure"});
  if (gates.is_object() && written == nullptr) {
    return {"warn", fmt::format("default; {} has no \"story_closure\"", kGatesFile)};
  }
  if (std::string value = to_lower(text_field(gates, {"story_closure"})); has_item({"off", "warn", "enforce"}, value)) {
    return {std::move(value), from(kGatesFile)};
  }
  const std::string cause = written == nullptr ? "cannot be read as a JSON object"
                                               : "sets \"story_closure\" to " + shown(json_line(*written), 80);
  return {"error",
          fmt::format(R"({} {}. The legal values are off, warn and enforce, as in {{"story_closure": "enforce"}})",
                      kGatesFile, cause)};
}

std::string godot_folder(const Game& game) {
  return game.has("project.godot") ? "." : game.has("src/project.godot") ? "src" : "";
}

}  // namespace ccgs::studio
