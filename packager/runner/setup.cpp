#include "runner/setup.h"

#include <fmt/core.h>

#include "os/environment.h"
#include "runner/hook_run.h"

namespace ccgs::runner {
namespace {

constexpr std::string_view kWorkFolder = ".ccgs-pack-setup";

std::string real_folder(const os::Path& path) { return plain_folder(os::real_path(path)); }
bool exists_at(const os::Path& path) { return os::visible_kind(path) != os::Kind::missing; }

/// Codex keeps a plugin in .../plugins/cache/MARKETPLACE/PLUGIN/VERSION.
std::string marketplace_of(const std::string& plugin) {
  const std::vector<std::string_view> parts = split(plugin, '/');
  const auto from_end = [&](std::size_t count) { return count <= parts.size() ? parts[parts.size() - count] : ""; };
  if (from_end(5) != "plugins" || from_end(4) != "cache" || !is_bare_name(from_end(3))) {
    throw refusal("this copy of the plugin is not installed. Add the plugin in Codex, then run its set-up skill.");
  }
  return std::string(from_end(3));
}

/// The nearest folder that has a pack or is the top of a repository; else the nearest with an agent's settings.
os::Path nearest_project(const os::Path& start) {
  std::optional<os::Path> marked;
  for (os::Path folder = start; folder.has_relative_path() && !os::is_same(folder, os::home_directory());
       folder = folder.parent_path()) {
    if (exists_at(folder / bundle::kManifestFile) || exists_at(folder / ".git")) {
      return folder;
    }
    if (!marked && (os::leads_to_folder(folder / ".codex") || os::leads_to_folder(folder / ".claude"))) {
      marked = folder;
    }
  }
  return marked.value_or(start);
}

std::string choose_root(const Setup& setup, const Strings& arguments) {
  if (arguments.size() > 1 || (!arguments.empty() && arguments.front().starts_with('-'))) {
    throw refusal("the only argument is the project's folder, which is optional.");
  }
  if (!arguments.empty() && !os::leads_to_folder(arguments.front())) {
    throw refusal(fmt::format("it cannot enter {}. Name the project's folder.", arguments.front()));
  }
  const std::string root =
      real_folder(arguments.empty() ? nearest_project(os::real_path(".")) : os::Path(arguments.front()));
  const std::string folded = to_lower(root + "/");
  const std::size_t claude = folded.rfind("/.claude/");
  if (!contains(root, "/") || os::is_same(root, os::home_directory()) || os::is_same(root, setup.codex_home) ||
      os::is_same(root + "/.codex", setup.codex_home) || contains(folded, "/.git/") ||
      (root + "/").starts_with(calls::absolute_path("../../..", setup.plugin) + "/") ||
      (claude != std::string::npos && !folded.substr(claude).starts_with("/.claude/worktrees/"))) {
    throw refusal(
        fmt::format("{} is no project. Run it in the project's folder, or give that folder as the argument.", root));
  }
  return root;
}

bundle::InstallManifest read_installed(const Setup& setup) {
  const RelPath manifest(bundle::kManifestFile);
  for (const RelPath& path :
       {manifest, bundle::descriptor_path(setup.pack, bundle::Layout::plugin), bundle::merge_base_path(setup.pack)}) {
    if (const Look look = look_at(setup, path); !look.obstacle.empty()) {
      throw refusal(look.obstacle + ". Put a real folder or file there, or use ccgs-pack.");
    }
  }
  if (exists_at(setup.root + "/.ccgs-pack-work/journal.json")) {
    throw refusal("a run of ccgs-pack is unfinished here. Run that command again.");
  }
  const auto file = os::read_if_present(setup.in_project(manifest));
  const bundle::InstallManifest installed =
      file ? bundle::parse_manifest(file->bytes(), manifest.str()) : bundle::InstallManifest();
  const auto ours = installed.packs.find(setup.pack);
  if (exists_at(setup.in_project(bundle::descriptor_path(setup.pack, bundle::Layout::loose))) ||
      (ours != installed.packs.end() && ours->second.layout == "loose")) {
    throw refusal(
        fmt::format("{} is installed here as loose files, and the plugin would double its skills and hooks.\n"
                    "Remove the plugin, or switch the project to it with {}.",
                    setup.pack, setup.install_command()));
  }
  for (const os::DirectoryEntry& entry : os::list_if_folder(setup.in_project(manifest.parent()))) {
    if (ends_with_any(entry.name, {".plugin.json", ".loose.json"}) &&
        !installed.packs.contains(entry.name.substr(0, entry.name.find('.')))) {
      throw refusal(fmt::format("{}/{} is here, but {} does not list that pack. Restore the manifest from git.",
                                bundle::kManifestFolder, entry.name, manifest.str()));
    }
  }
  return installed;
}

Setup open_setup(const std::string& scripts, const Strings& arguments) {
  Setup setup{
      .scripts = real_folder(scripts),
      .codex_home = plain_folder(os::environment("CODEX_HOME").value_or((os::home_directory() / ".codex").string()))};
  setup.plugin = calls::absolute_path("../../..", setup.scripts);
  setup.marketplace = marketplace_of(setup.plugin);
  const std::string file = fmt::format("{}/../{}", setup.scripts, bundle::kSetupPlan);
  setup.plan = CheckedField::of_stored(
      replace_all(os::read_file(file).bytes(), bundle::kAnyMarketplace, "@" + setup.marketplace), file,
      {.code = "bad-descriptor", .message = "the plan for set-up is damaged", .hint = "add the plugin again"});
  setup.pack = setup.plan["pack"].as_text();
  const std::string descriptor = fmt::format("{}/{}/{}", setup.plugin, bundle::kProjectFiles,
                                             bundle::descriptor_path(setup.pack, bundle::Layout::plugin).str());
  setup.descriptor = parse_json(os::read_file(descriptor).bytes(), descriptor);
  setup.root = choose_root(setup, arguments);
  setup.installed = read_installed(setup);
  return setup;
}

/// What one rename puts in place for `path`: a new folder moves whole.
RelPath unit_of(const Setup& setup, const RelPath& path) {
  const Look look = look_at(setup, path);
  if (!look.obstacle.empty()) {
    throw refusal(look.obstacle + " now. Run it again.");
  }
  return look.missing.is_root() ? path : look.missing;
}

/// The record goes first, so that the next run knows which files are the pack's. The descriptor, by which skills and
/// hooks tell that the project is set up, goes last.
std::vector<FileTree> stages_of(const Setup& setup, const Survey& survey) {
  const RelPath descriptor = bundle::descriptor_path(setup.pack, bundle::Layout::plugin);
  const RelPath base = bundle::merge_base_path(setup.pack);
  FileTree record = {{RelPath(bundle::kManifestFile), File(bundle::manifest_text(survey.manifest))}};
  if (!setup.installed.packs.contains(setup.pack) || !exists_at(setup.in_project(base))) {
    record.emplace(base, File(survey.merge_base));
  }
  FileTree created = survey.created;
  FileTree last;
  if (auto node = created.extract(descriptor)) {
    last.insert(std::move(node));
  }
  return {record, created, survey.appended, last};
}

/// Prepares every file in a work folder and renames it into place, so that none is ever half written.
void write_stages(const Setup& setup, const std::vector<FileTree>& stages) {
  const os::Path work = os::Path(setup.root) / kWorkFolder;
  for (const FileTree& stage : stages) {
    for (const auto& entry : stage) {
      for (const os::Path& folder :
           {os::Path(setup.root), setup.in_project(unit_of(setup, entry.first)).parent_path()}) {
        if (!os::is_writable(folder)) {
          throw Failure({.code = "cannot-write", .place = {folder.generic_string()}});
        }
      }
    }
  }
  os::remove_tree(work);
  os::write_files(work, {{RelPath(".gitignore"), File("*\n")}});
  for (std::size_t number = 0; number < stages.size(); ++number) {
    for (const auto& [path, file] : stages[number]) {
      const os::Status old = os::status(setup.in_project(path));
      const os::Path draft = work / std::to_string(number) / path.str();
      os::make_directories(draft.parent_path());
      os::create_file(draft, file,
                      {.permissions = old.kind == os::Kind::file ? std::optional(old.permissions) : std::nullopt});
    }
  }
  for (std::size_t number = 0; number < stages.size(); ++number) {
    for (const auto& entry : stages[number]) {
      const RelPath unit = unit_of(setup, entry.first);
      if (const os::Path draft = work / std::to_string(number) / unit.str(); !os::is_missing(draft)) {
        os::rename(draft, setup.in_project(unit));
      }
    }
  }
}

std::string set_up_project(const Setup& setup) {
  const Survey survey = survey_project(setup);
  const bool changes = !survey.created.empty() || !survey.appended.empty() || survey.manifest != setup.installed ||
                       !exists_at(setup.in_project(bundle::merge_base_path(setup.pack)));
  if (changes) {
    write_stages(setup, stages_of(setup, survey));
  }
  std::string said = changes ? fmt::format("Set up {} in {}.\n", setup.pack, setup.root)
                             : fmt::format("{} is already set up in {}. Nothing changed.\n", setup.pack, setup.root);
  said += survey.skipped.empty() ? "" : "\nSkipped, and left as it is:\n" + survey.skipped;
  said += survey.notes.empty() ? "" : "\nNote:\n" + survey.notes;
  said += survey.lines_to_add + "\nNext:\n  - Start a new Codex session in that folder, and trust the project.\n";
  said += exists_at(os::Path(setup.plugin) / bundle::kPluginHooksFile) ? "  - Review and approve the hooks in /hooks.\n"
                                                                       : "";
  const std::string start = text_field(setup.descriptor, {"start"});
  return said + (start.empty()
                     ? ""
                     : fmt::format("  - Run {}.\n", bundle::skill_call(bundle::Layout::plugin, setup.pack, start)));
}

std::string command_for_terminal(const Setup& setup) {
  if (os::kIsWindows) {
    const auto quoted = [](const std::string& word) { return "'" + replace_all(word, "'", "''") + "'"; };
    const std::string runner = setup.plan["windows_runner"].text();
    return fmt::format("& {} --run-setup {} {}", quoted(runner.empty() ? "ccgs-pack" : setup.plugin + "/" + runner),
                       quoted(setup.scripts), quoted(setup.root));
  }
  return fmt::format("bash {} {}", shell_quote(setup.scripts + "/setup.sh"), shell_quote(setup.root));
}

}  // namespace

Failure refusal(std::string reason) { return cannot_run(std::move(reason), ""); }

std::string Setup::install_command(std::string_view options) const {
  return fmt::format(
      "`ccgs-pack install SOURCE --into {}{}`,\nwith the pack's folder, git URL or release archive as SOURCE",
      shell_quote(root), options);
}

int set_up(const std::string& scripts, const Strings& arguments) {
  std::optional<Setup> setup;
  int status = 0;
  try {
    setup = open_setup(scripts, arguments);
    os::write_output(set_up_project(*setup));
  } catch (const Failure& failure) {
    const Diagnostic& cause = failure.diagnostic();
    status = setup && cause.code == "cannot-write" && !contains(cause.hint, "disk space") ? 2 : 1;
    os::write_error(
        status == 2 ? fmt::format("Set-up may not write to {}. Codex's sandbox keeps .codex and .agents read-only.\n"
                                  "Run this outside the sandbox, as a user who may write there:\n\n  {}\n",
                                  cause.place.file, command_for_terminal(*setup))
                    : fmt::format("Set-up stopped: {}{}{}\n", cause.place.file.empty() ? "" : cause.place.str() + ": ",
                                  cause.message, cause.hint.empty() ? "" : "; " + cause.hint + "."));
  }
  if (setup) {
    succeeds([&] { os::remove_tree(os::Path(setup->root) / kWorkFolder); });  // the next run tries again
  }
  return status;
}

}  // namespace ccgs::runner
