#include "source/load.h"
#include "model/part.h"
#include "source/own_copy.h"
#include "source/server_names.h"
#include "source/siblings.h"

#include <fmt/core.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>
#include "claude/ignored_files.h"
#include "claude/reader.h"
#include "lint/silence.h"
#include "lint/source_check.h"
#include "marketplace/dist_writer.h"
#include "model/layers.h"
#include "model/names.h"
#include "model/settings.h"
#include "os/source_tree.h"
#include "util/glob.h"
#include "util/parallel.h"

namespace ccgs::source {
namespace {

bool emits_text(const emit::Emitted& emitted, const std::vector<model::Disposition>& report, const std::string& text) {
  const auto in_file = [&](const auto& entry) { return contains(entry.second.bytes(), text); };
  return std::ranges::any_of(emitted.project, in_file) || std::ranges::any_of(emitted.plugin, in_file) ||
         std::ranges::any_of(report, [&](const model::Disposition& line) {
           return contains(line.item, text) || contains(line.reason, text) || contains(line.risk, text);
         });
}

std::string silencing_hint(const Place& place, const model::Settings& settings) {
  const std::string entry = "likely-secret:" + (RelPath::parse(place.file) ? glob_for(place.file) : "**");
  Strings entries = settings.silenced;  // `--set` replaces the list
  entries.push_back(entry);
  return fmt::format("; if it is no secret, list \"{}\" in `lint.silence`, as with `--set {}`", entry,
                     shell_quote("lint.silence=" + join(entries, ",")));
}

/// In the files that have been read from `patched`, with the lines of `saved`.
std::vector<lint::FoundSecret> secrets_in_files(os::SourceTree& saved, os::SourceTree& patched,
                                                const std::string& label) {
  const FileTree read = patched.files_read();
  const std::vector<std::pair<RelPath, File>> files(read.begin(), read.end());
  std::vector<lint::FoundSecret> secrets;
  for (auto& found : parallel_map(files, [&](const std::pair<RelPath, File>& file) {
         return lint::find_secrets(file.second.bytes(), label + file.first.str());
       })) {
    for (lint::FoundSecret& secret : found) {
      secret.warning.place = lint::saved_place({saved, patched, label}, secret.warning.place);
      secrets.push_back(std::move(secret));
    }
  }
  return secrets;
}

std::vector<lint::FoundSecret> secrets_in_settings(model::Settings settings) {
  std::vector<lint::FoundSecret> secrets;
  const auto scan = [&](const std::string& text, const Place& origin) {
    for (lint::FoundSecret& secret : lint::find_secrets(text, origin.file)) {
      secret.warning.place = origin;
      secrets.push_back(std::move(secret));
    }
  };
  for (const model::Setting& setting : model::setting_table(settings)) {
    const Json value = model::value_of(setting);
    scan(value.is_string() ? value.get<std::string>() : value.dump(), settings.origins[setting.key]);
  }
  for (const model::Rewrite& rewrite : settings.rewrites) {
    scan(rewrite.new_text, rewrite.origin);
  }
  return secrets;
}

/// An error for each of `secrets` that `emitted` holds, unless the settings silence or accept it.
void refuse_secrets(const std::vector<lint::FoundSecret>& secrets, const emit::Emitted& emitted,
                    const model::Settings& settings, Diagnostics& diagnostics) {
  // Each search goes through the whole pack, and one error is enough to stop it.
  constexpr std::size_t kMostListed = 100;
  const auto report = secrets.empty() ? std::vector<model::Disposition>() : emitted.report.all();
  std::size_t errors = 0;
  for (const lint::FoundSecret& secret : secrets) {
    Diagnostic found = secret.warning;
    if (errors == kMostListed || lint::is_listed(settings.silenced, found) ||
        !emits_text(emitted, report, secret.value)) {
      continue;
    }
    if (!lint::is_listed(settings.accepted, found)) {
      found.severity = Severity::error;
      found.hint += silencing_hint(found.place, settings);
      ++errors;
    }
    diagnostics.add(std::move(found));
  }
}

void fill(std::string& value, const std::string& fallback) { value = trim(value).empty() ? fallback : value; }

void complete_identity(model::Pack& pack, const Source& source, const model::Settings& settings,
                       const SourceOptions& options) {
  model::Identity& identity = pack.identity;
  // A game's own tags say nothing of the studio in it.
  fill(identity.version, settings.stays_in_project ? settings.source_version : "");
  fill(identity.version, options.version);
  if (identity.version.empty()) {
    identity.version = tagged_version(source).value_or("0.0.0");
  }
  fill(identity.display_name, model::title_of(identity.name));
  fill(identity.description, fmt::format("{}, converted from Claude Code.", identity.display_name));
  fill(identity.author, fmt::format("the {} authors", identity.name));
  fill(identity.category, "Developer Tools");
}

/// A new version of ccgs-pack may bring a skill of a name that the source has taken, and must still convert that
/// source.
void yield_names(model::Pack& built_in, const model::Pack& pack) {
  std::erase_if(built_in.skills, [&](const model::Skill& skill) {
    const bool is_taken = std::ranges::count(pack.skills, skill.name, &model::Skill::name) > 0;
    if (is_taken) {
      built_in.report.record({skill.origin, "", model::Fate::dropped, "", "The source has a skill of this name.",
                              "A text that calls it gets the source's."});
    }
    return is_taken;
  });
}

/// Returns the layers that it has read.
std::vector<Source> add_layers(model::Pack& pack, const Source& source, const model::Settings& settings,
                               Diagnostics& diagnostics) {
  const model::Settings inherited{.identity = pack.identity,
                                  .exclude = settings.exclude,
                                  .verbatim = settings.verbatim,
                                  .stays_in_project = settings.stays_in_project};
  std::vector<Source> layers;
  for (const std::string& name : settings.layers) {
    diagnostics.attempt([&] {
      Source layer = open_layer(name, source, settings);
      const std::string label = layer_label(layer);
      for (const claude::PackRoot& root : claude::find_roots(layer.tree, layer.name, "auto", diagnostics).all) {
        model::Pack added = claude::read_pack(layer.tree, root, inherited, label, diagnostics);
        if (!layer.folder) {
          yield_names(added, pack);
        }
        model::add_layer(pack, std::move(added), diagnostics);
      }
      claude::report_ignored_assets(layer.tree, label, diagnostics);
      layers.push_back(std::move(layer));
    });
  }
  return layers;
}

/// Whether text from a settings file that git ignores goes into the pack.
bool has_ignored_text(const Source& source, const model::Settings& settings) {
  const std::shared_ptr<os::GitIgnores>& git = source.tree.hiding().git;
  const auto is_ignored = [&](const Place& origin) {
    const auto path = origin.line > 0 ? RelPath::parse(origin.file) : std::nullopt;
    return git && path && path->parent().is_root() && git->ignores(*path);
  };
  const auto appendix = settings.origins.find("instructions.append");
  return (appendix != settings.origins.end() && is_ignored(appendix->second)) ||
         std::ranges::any_of(settings.patches, is_ignored, &model::Patch::origin) ||
         std::ranges::any_of(settings.rewrites, is_ignored, &model::Rewrite::origin) ||
         std::ranges::any_of(settings.files, is_ignored, &model::AddedFile::origin);
}

/// Notes in each pack what `layers` and the source hold that must not get out.
void mark_private(std::span<LoadedPack> packs, Source& source, os::SourceTree& saved, std::vector<Source>& layers,
                  const SourceOptions& options) {
  if (packs.empty() || options.purpose == Purpose::inspect) {
    return;
  }
  const model::Settings& settings = packs.front().settings;
  const bool is_own = own_projects(source, options) > 0;
  bool is_private = is_own && (source.tree.has_read_ignored() || has_ignored_text(source, settings));
  std::vector<lint::FoundSecret> secrets = secrets_in_files(saved, source.tree, "");
  std::ranges::move(secrets_in_settings(settings), std::back_inserter(secrets));
  for (Source& layer : layers) {
    if (layer.folder) {
      is_private = is_private || (is_own && layer.tree.has_read_ignored());
      std::ranges::move(secrets_in_files(layer.tree, layer.tree, layer_label(layer)), std::back_inserter(secrets));
    }
  }
  for (LoadedPack& loaded : packs) {
    loaded.is_private = is_private;
    loaded.secrets = secrets;
  }
}

/// Without what the settings silence, and with no secret in a message that quotes the source.
void pass_on(const Diagnostics& found, const model::Settings& settings, const std::string& prefix,
             Diagnostics& diagnostics) {
  add_with_prefix(diagnostics, lint::with_secrets_hidden(lint::without_silenced(found, settings).all()), prefix);
}

using Unpicked = std::pair<const claude::PackRoot*, model::Settings>;

/// The packs that were not picked count too. Their problems and their size are no concern of this run.
void join_family(std::span<LoadedPack> picked, const std::vector<Unpicked>& unpicked, const Source& source,
                 const model::Settings& settings, const emit::NamesInUse& in_use) {
  if (picked.empty() || picked.size() + unpicked.size() == 1) {
    return;
  }
  os::SourceTree tree = source.tree;
  std::vector<model::Pack> others;
  for (const auto& [root, own] : unpicked) {
    Diagnostics unheard;  // a pack that was not picked only lends its names, so its problems are not this run's
    others.push_back(claude::read_pack(tree, *root, own, "", unheard));
    if (claude::has_assets(others.back())) {
      add_layers(others.back(), source, own, unheard);
    }
  }
  auto all = list_of(picked, [](const LoadedPack& loaded) { return &loaded.pack; });
  std::ranges::for_each(others, [&](const model::Pack& pack) { all.push_back(&pack); });
  std::ranges::stable_sort(all, {}, [](const model::Pack* pack) { return pack->identity.name; });
  const auto family = std::make_shared<const emit::SiblingNames>(emit::sibling_names_of(all, settings, in_use));
  std::ranges::for_each(picked, [&](LoadedPack& loaded) { loaded.family = family; });
}

void load_opened(Source& source, const SourceOptions& options, const std::optional<os::Path>& output,
                 std::vector<LoadedPack>& packs, Strings& names, Diagnostics& diagnostics);

/// The pack of a remote entry, which has been emitted once, since a failure of it must not stop the others.
std::optional<LoadedPack> load_entry(const CheckedField& entry, const Source& source, const SourceOptions& options,
                                     Diagnostics& found) {
  Source fetched = fetch_entry(entry, source, found);
  const SourceOptions own{.assignments = {"source.layout=marketplace"},
                          .packs = {model::plain_name(entry["name"].text())},
                          .purpose = options.purpose,
                          .takes_dependencies = false};
  std::vector<LoadedPack> packs;
  Strings names;
  load_opened(fetched, own, std::nullopt, packs, names, found);
  Diagnostics emitted;
  for (const bundle::Layout layout : {bundle::Layout::loose, bundle::Layout::plugin}) {
    if (!packs.empty() && !found.has_errors()) {
      std::ignore = emit_pack(packs.front(), layout, emitted);
    }
  }
  found.append_if(emitted, [](const Diagnostic& one) { return one.severity == Severity::error; });
  if (packs.empty() || found.has_errors()) {
    return std::nullopt;
  }
  packs.front().origin = source.origin;  // an update goes by the marketplace's pin
  return std::move(packs.front());
}

std::vector<LoadedPack> load_remote(const std::vector<CheckedField>& entries, const Source& source,
                                    const model::Settings& settings, const SourceOptions& options,
                                    Diagnostics& diagnostics) {
  // A source's own settings must not send us to other hosts.
  const std::string asker = settings.fetches_remote ? settings.origins.at("source.remote").file : "";
  const bool is_asked = asker.starts_with("--") || is_absolute_path(asker);
  std::vector<LoadedPack> packs;
  for (const CheckedField& entry : entries) {
    Diagnostics found;
    std::optional<LoadedPack> loaded;
    if (is_asked) {
      found.attempt([&] { loaded = load_entry(entry, source, options, found); });
    }
    if (loaded) {
      packs.push_back(std::move(*loaded));
      diagnostics.append(found);
      continue;
    }
    const auto errors = items_where(found.all(), [](const Diagnostic& one) { return one.severity == Severity::error; });
    diagnostics.warning({.code = "remote-plugin",
                         .place = entry.place(),
                         .message = fmt::format("the plugin `{}` {} and is not built", entry["name"].text(),
                                                is_asked ? "failed" : "lives in another repository"),
                         .hint = is_asked ? "for the details, give its repository as a SOURCE of its own"
                                          : "add `--remote`, or give its repository as a SOURCE of its own",
                         .notes = errors.empty() ? Strings() : Strings{errors.front().message}});
  }
  return packs;
}

void load_source(Source& source, model::Settings& settings, const SourceOptions& options,
                 std::vector<LoadedPack>& packs, Strings& names, Diagnostics& diagnostics) {
  CarriedEdits carried;
  if (options.has_copy && settings.carries_edits) {
    carried = carry_edits(source, settings, options);
    settings.is_personal = true;
  } else if (settings.is_personal || settings.source_notice) {
    // Blank forms and patches must not count.
    os::SourceTree as_saved = source.folder ? os::SourceTree(*source.folder) : source.tree;
    as_saved.hide_ignored(source.tree.hiding());
    carried.sums =
        source_sums(source.folder ? as_saved : source.tree, settings.is_personal, settings.hook_scripts == "in-place");
  }
  if (settings.stays_in_project) {
    // The reader reports a file that cannot be read.
    succeeds([&] { show_shared_page(source.tree); });
  }
  os::SourceTree saved = source.tree;
  claude::apply_patches(source.tree, settings, diagnostics);
  claude::PackRoots roots;
  diagnostics.attempt(
      [&] { roots = claude::find_roots(source.tree, source.name, settings.source_layout, diagnostics); });
  const std::string declared = roots.marketplace_name.empty() ? "" : model::plain_name(roots.marketplace_name);
  const std::size_t before = names.size();
  const std::size_t first = packs.size();
  std::vector<Unpicked> unpicked;
  std::vector<Source> layers;
  std::vector<model::Settings> own_settings;
  Strings listed;
  for (const claude::PackRoot& root : roots.all) {
    const std::string& name =
        own_settings.emplace_back(settings_of_plugin(source, root, settings, options, diagnostics)).identity.name;
    listed.push_back(name.empty() ? model::plain_name(root.default_name) : name);
  }
  const Strings picked =
      options.takes_dependencies ? with_dependencies(options.packs, roots, listed, diagnostics) : options.packs;
  const auto is_picked = [&](const std::string& name) { return picked.empty() || has_item(picked, name); };
  for (std::size_t index = 0; index < roots.all.size(); ++index) {
    const claude::PackRoot& root = roots.all[index];
    const model::Settings& own = own_settings[index];
    if (root.entry.exists() && settings.identity.name.empty() && !is_picked(listed[index])) {
      names.push_back(listed[index]);
      unpicked.emplace_back(&root, own);
      continue;
    }
    Diagnostics found;
    model::Pack pack = claude::read_pack(source.tree, root, own, "", found);
    if (!claude::has_assets(pack) && !found.has_errors()) {
      if (roots.all.size() > 1) {
        diagnostics.warning(
            {.code = "no-assets",
             .place = root.entry.exists() ? root.entry.place() : root.manifest.place(),
             .message =
                 fmt::format("the plugin `{}` holds nothing that Codex can load, and is not built", pack.identity.name),
             .hint = "pick the others with `--pack`"});
      }
      diagnostics.append_if(found, [](const Diagnostic& one) { return one.severity == Severity::warning; });
      continue;
    }
    diagnostics.append(found);
    names.push_back(pack.identity.name);
    if (is_picked(pack.identity.name)) {
      complete_identity(pack, source, own, options);
      pack.source_sums = root.is_plugin ? "" : carried.sums;
      pack.solutions = carried.solutions;
      pack.identity.dependencies = dependencies_of(root, roots, listed);
      if (settings.stays_in_project && !pack.source_sums.empty()) {
        add_sums_of_imports(pack);
      }
      std::ranges::move(add_layers(pack, source, own, diagnostics), std::back_inserter(layers));
      model::choose_part(pack, own, diagnostics);
      if (settings.is_personal) {
        spare_linked_assets(pack, options.projects.front(), settings.stays_in_project);
      }
      packs.push_back({std::move(pack), own, settings.marketplace_name.empty() ? declared : settings.marketplace_name,
                       source.prefix, source.origin});
      packs.back().copy = carried.base;
      packs.back().carried = carried.paths;
    } else {
      unpicked.emplace_back(&root, own);
    }
  }
  claude::report_ignored_assets(source.tree, "", diagnostics);
  mark_private(std::span(packs).subspan(first), source, saved, layers, options);
  join_family(std::span(packs).subspan(first), unpicked, source, settings, options.names_in_use);
  const auto is_wanted = [&](const CheckedField& entry) { return is_picked(model::plain_name(entry["name"].text())); };
  for (LoadedPack& loaded : load_remote(items_where(roots.remote, is_wanted), source, settings, options, diagnostics)) {
    loaded.marketplace_name = settings.marketplace_name.empty() ? declared : settings.marketplace_name;
    names.push_back(loaded.pack.identity.name);
    packs.push_back(std::move(loaded));
  }
  if (names.size() == before && !diagnostics.has_errors()) {
    diagnostics.error(
        {.code = "no-assets",
         .place = {"."},
         .message = "there are no Claude Code assets here",
         .hint = "name the folder that holds .claude/, CLAUDE.md, .claude-plugin/, skills, commands or agents"});
  }
}

void check_names(const std::vector<LoadedPack>& packs, const Strings& names, const Strings& picked,
                 Diagnostics& diagnostics) {
  for (const std::string& name : picked) {
    if (!has_item(names, name) && !names.empty()) {
      diagnostics.error({.code = "no-such-pack",
                         .message = fmt::format("there is no pack `{}`", name),
                         .hint = slip_hint(name, names)});
    }
  }
  for (const LoadedPack& loaded : packs) {
    if (const std::string& name = loaded.pack.identity.name; std::ranges::count(names, name) > 1) {
      diagnostics.error({.code = "duplicate-pack",
                         .message = fmt::format("two packs are named `{}`", name),
                         .hint = "set another `pack.name` in the ccgs-pack.toml of one, or give only one of them"});
    }
  }
}

void load_opened(Source& source, const SourceOptions& options, const std::optional<os::Path>& output,
                 std::vector<LoadedPack>& packs, Strings& names, Diagnostics& diagnostics) {
  const auto inside = output && source.folder
                          ? RelPath::parse(os::real_path(*output).lexically_relative(*source.folder).generic_string())
                          : std::nullopt;
  source.tree.mark_output(inside, std::string(marketplace::kBuildRecord));
  Diagnostics found = source.checkout ? source.checkout->gaps : Diagnostics();
  model::Settings settings;
  found.attempt([&] {
    settings = load_settings(source, options, found);
    for (const auto& [path, file] : source.additions) {
      source.tree.overlay(path, file);
    }
    load_source(source, settings, options, packs, names, found);
  });
  pass_on(found, settings, source.prefix, diagnostics);
}

/// A cloned repository must not reach outside itself through its settings; a path that the user typed may.
Source find_layer(const std::string& name, const Source& source, const Place& origin) {
  if (name.starts_with("builtin:") || origin.file == "--set") {
    return open_local_source(name);
  }
  if (is_absolute_path(origin.file)) {
    return open_local_source((os::Path(origin.file).parent_path() / name).string());
  }
  // On Windows, a look at `//host/share` would log in there.
  const bool is_share = name.find_first_not_of("/\\") >= 2;
  const os::Path folder = is_share ? os::Path(name) : os::real_path(source.folder.value_or("") / name);
  if (!source.folder || is_share || !RelPath().resolve(folder.lexically_relative(*source.folder).generic_string())) {
    throw Failure({.code = "path-leaves-source",
                   .place = origin,
                   .message = fmt::format("the layer `{}` is outside the source", name),
                   .hint = "move it inside, or name it with `--set source.layers=FOLDER` or in a `--config` file"});
  }
  if (!os::leads_to_folder(folder)) {
    throw Failure({.code = "no-source",
                   .place = origin,
                   .message = fmt::format("the layer `{}` is not a folder in the source", name),
                   .hint = "correct `source.layers`"});
  }
  return open_local_source(folder.string());
}

bool accepts(const LoadedPack& loaded, Diagnostic diagnostic) {
  std::string& file = diagnostic.place.file;
  if (file == with_prefix({"."}, loaded.prefix).file) {
    file = ".";
  } else if (file.starts_with(loaded.prefix)) {
    file.erase(0, loaded.prefix.size());
  } else if (with_prefix({file}, loaded.prefix).file != file) {
    return false;  // another source's
  }
  return lint::is_listed(loaded.settings.accepted, diagnostic);
}

}  // namespace

Source open_layer(const std::string& name, const Source& source, const model::Settings& settings) {
  const Place& origin = settings.origins.at("source.layers");
  Source layer = find_layer(name, source, origin);
  if (!layer.folder) {
    return layer;
  }
  const auto within = source.folder
                          ? RelPath().resolve(layer.folder->lexically_relative(*source.folder).generic_string())
                          : std::nullopt;
  os::SourceTree::Hiding hiding = source.tree.hiding();
  if (!within) {
    hiding = {.git = std::make_shared<os::GitIgnores>(*layer.folder)};
  }
  hiding.within = within.value_or(RelPath());
  const std::string label = layer_label(layer);
  for (const std::string& glob : settings.include) {
    if (glob.starts_with(label) || glob == "**") {
      const std::string folder = hiding.within.is_root() ? "" : glob_for(hiding.within.str()) + "/";
      hiding.include.push_back(folder + glob.substr(glob == "**" ? 0 : label.size()));
    }
  }
  layer.tree.hide_ignored(std::move(hiding));
  if (within && layer.tree.list({}).empty() && !layer.tree.hidden().empty()) {
    throw Failure({.code = "no-source",
                   .place = origin,
                   .message = fmt::format("git ignores the layer `{}`, so a fresh clone lacks it", name),
                   .hint = fmt::format("to take it, list `{}` in `source.include`", glob_for(within->str()))});
  }
  return layer;
}

std::string layer_label(const Source& layer) {
  return layer.folder ? fmt::format("layer:{}/", layer.name) : layer.prefix;
}

std::vector<LoadedPack> load_packs(const Strings& sources, const SourceOptions& options,
                                   const std::optional<os::Path>& output, Diagnostics& diagnostics) {
  std::vector<LoadedPack> packs;
  Strings names;
  for (const std::string& argument : sources) {
    diagnostics.attempt([&] {
      Source source = open_source(argument);
      load_opened(source, options, output, packs, names, diagnostics);
    });
  }
  check_names(packs, names, options.packs, diagnostics);
  keep_servers_apart(packs, options, diagnostics);
  return packs;
}

std::vector<LoadedPack> load_packs(Source& source, const SourceOptions& options, Diagnostics& diagnostics) {
  std::vector<LoadedPack> packs;
  Strings names;
  load_opened(source, options, std::nullopt, packs, names, diagnostics);
  check_names(packs, names, options.packs, diagnostics);
  keep_servers_apart(packs, options, diagnostics);
  return packs;
}

Strings pack_names(const std::vector<LoadedPack>& packs) {
  return list_of(packs, [](const LoadedPack& loaded) { return loaded.pack.identity.name; });
}

emit::Emitted emit_pack(const LoadedPack& loaded, bundle::Layout layout, Diagnostics& diagnostics) {
  Diagnostics found;
  emit::Emitted emitted = emit::emit(loaded.pack, loaded.settings, layout, found, *loaded.family);
  emitted.origin = loaded.origin;
  emitted.is_private = loaded.is_private;
  emitted.lock.copy = loaded.copy;
  refuse_secrets(loaded.secrets, emitted, loaded.settings, found);
  pass_on(found, loaded.settings, loaded.prefix, diagnostics);
  return emitted;
}

void escalate_warnings(Diagnostics& diagnostics, const std::vector<LoadedPack>& packs) {
  Diagnostics judged;
  for (Diagnostic diagnostic : diagnostics.all()) {
    // A fresh clone gives the same pack without that warning.
    if (diagnostic.severity == Severity::warning && diagnostic.code != "ignored-file" &&
        std::ranges::none_of(packs, [&](const LoadedPack& loaded) { return accepts(loaded, diagnostic); })) {
      diagnostic.severity = Severity::error;
    }
    judged.add(std::move(diagnostic));
  }
  diagnostics = std::move(judged);
}

}  // namespace ccgs::source
