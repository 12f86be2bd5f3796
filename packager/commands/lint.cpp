#include "commands/lint.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "commands/directory_zip.h"
#include "lint/silence.h"
#include "lint/source_check.h"
#include "lint/text_checks.h"
#include "source/load.h"
#include "util/diagnostic.h"
#include "util/json.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::commands {
namespace {

struct SarifResult {
  Diagnostic diagnostic;
  Place location;  // a file, from the top of the repository; code scanning refuses a result without one
};

std::string uri_of(std::string_view path) {
  return percent_encoded(path, [](char c) { return is_word(c) || contains("-.~/", {&c, 1}); });
}

/// SARIF reads `{0}` as a placeholder and `[a](b)` as a link.
Json message_of(const Diagnostic& diagnostic) {
  std::string text = printable(diagnostic.message);
  for (const std::string& note : diagnostic.notes) {
    text += "\n" + printable(note);
  }
  text += diagnostic.hint.empty() ? "" : "\nHint: " + printable(diagnostic.hint);
  return {{"text", replace_all(replace_all(replace_all(text, "{", "{{"), "}", "}}"), "](", "\\](")}};
}

Json rule_of(const Diagnostic& diagnostic) {
  const Json meaning = {{"text", codes::find(diagnostic.code.str())->meaning}};
  return {{"id", diagnostic.code.str()},
          {"shortDescription", meaning},
          {"fullDescription", meaning},
          {"help", meaning},
          {"defaultConfiguration", {{"level", name_of(diagnostic.severity)}}}};
}

/// One SARIF 2.1.0 run, with a rule for each code that occurs.
std::string sarif_text(const std::vector<SarifResult>& results, const std::string& tool_version) {
  Strings ids;
  Json rules = Json::array();
  Json listed = Json::array();
  for (const auto& [diagnostic, location] : results) {
    if (!has_item(ids, diagnostic.code.str())) {
      ids.push_back(diagnostic.code.str());
      rules.push_back(rule_of(diagnostic));
    }
    const Json physical = {{"artifactLocation", {{"uri", uri_of(location.file)}, {"uriBaseId", "%SRCROOT%"}}},
                           {"region", {{"startLine", std::max(location.line, 1)}}}};
    listed.push_back({{"ruleId", diagnostic.code.str()},
                      {"ruleIndex", std::ranges::find(ids, diagnostic.code.str()) - ids.begin()},
                      {"level", name_of(diagnostic.severity)},
                      {"message", message_of(diagnostic)},
                      {"locations", Json::array({{{"physicalLocation", physical}}})}});
  }
  const Json driver = {{"name", "ccgs-pack"}, {"version", tool_version}, {"rules", rules}};
  const Json run = {{"tool", {{"driver", driver}}}, {"results", listed}};
  return json_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}});
}

/// A path to a file that the pack leaves out is both dangling and dead, and one warning is enough.
Diagnostics without_repeats(const Diagnostics& found) {
  std::set<Place> dangling;
  for (const Diagnostic& one : found.all()) {
    if (one.code == "dangling-reference" && one.severity == Severity::warning) {
      dangling.insert(one.place);
    }
  }
  Diagnostics kept;
  kept.append_if(found,
                 [&](const Diagnostic& one) { return one.code != "dead-path" || !dangling.contains(one.place); });
  return kept;
}

/// Places stay inside the source until the end, because patches and silencing go by those.
class Linter {
 public:
  Linter(source::Source& source, source::SourceOptions options) : source_(source), saved_(source.tree) {
    settings_ = source::load_settings(source, options, from_build_);
    saved_ = source.tree;
    for (const std::string& name : settings_.layers) {
      from_build_.attempt([&] {
        if (const source::Source layer = source::open_layer(name, source, settings_); layer.folder) {
          layers_.emplace(source::layer_label(layer), layer);
        }
      });
    }
    // Silencing comes last, or what a silenced warning names would come back as `dropped`.
    options.assignments.emplace_back("lint.silence=");
    packs_ = source::load_packs(source, options, from_build_);
  }

  Diagnostics run(bool strict) {
    lint::Callables known;
    std::ranges::for_each(packs_, [&](const source::LoadedPack& loaded) { known.add(loaded.pack); });
    for (const source::LoadedPack& loaded : packs_) {
      from_build_.attempt([&] { check_pack(loaded, known); });
    }
    if (const os::SourceTree::Entry* own = saved_.find_any_case(RelPath(source::kSettingsFile))) {
      // Loading has reported a settings file that cannot be read.
      succeeds([&] { lint::check_text(saved_.read(own->path), own->path.str(), from_files_); });
    }
    Diagnostics found = from_files_;
    for (Diagnostic diagnostic : from_build_.all()) {
      // The check of the files finds these too, and names them as the author wrote them.
      if (diagnostic.code != "dangling-reference") {
        diagnostic.place = lint::saved_place({saved_, source_.tree, ""}, diagnostic.place);
        found.add(std::move(diagnostic));
      }
    }
    found = without_repeats(lint::without_silenced(found, settings_));
    if (strict) {
      source::escalate_warnings(found, packs_);
    }
    return for_people(found.all());
  }

  [[nodiscard]] Strings pack_names() const { return source::pack_names(packs_); }

  /// From the current folder if the file is below it, as in a checkout under CI, and otherwise from the source.
  [[nodiscard]] SarifResult sarif_result(Diagnostic diagnostic) {
    std::optional<os::Path> file;
    const Place& place = diagnostic.place;
    for (const auto& [label, layer] : layers_) {
      file = place.file.starts_with(label) ? *layer.folder / place.file.substr(label.size()) : file;
    }
    const os::Path top = source_.folder.value_or(os::real_path("."));
    const os::Path path = file.value_or(top / place.file);
    const bool is_file =
        !source_.folder ? RelPath::parse(place.file).has_value() : os::target_status(path).kind == os::Kind::file;
    const auto relative = [&](const os::Path& whole) {
      const auto from_here = RelPath::parse(whole.lexically_relative(os::real_path(".")).generic_string());
      const bool is_here = from_here && !source_.checkout;
      return is_here ? from_here : RelPath::parse(whole.lexically_relative(top).generic_string());
    };
    if (const auto shown = is_file ? relative(path) : std::nullopt) {
      const Place location{shown->str(), place.line};
      return {std::move(diagnostic), location};
    }
    if (!place.file.empty() && place.file != ".") {
      diagnostic.notes.push_back("at " + place.str());
    }
    return {std::move(diagnostic),
            {relative(top / source::kSettingsFile).value_or(RelPath(source::kSettingsFile)).str()}};
  }

 private:
  void check_pack(const source::LoadedPack& loaded, const lint::Callables& known) {
    emit::Emitted loose = source::emit_pack(loaded, bundle::Layout::loose, from_build_);
    loose.report.append(source::emit_pack(loaded, bundle::Layout::plugin, from_build_).report);
    lint::check_files({saved_, source_.tree, ""}, loaded.pack, loose.report, known, from_files_);
    for (auto& [label, layer] : layers_) {
      lint::check_files({layer.tree, layer.tree, label}, loaded.pack, loose.report, known, from_files_);
    }
    lint::check_frontmatter_names(loaded.pack, known, from_build_);
    lint::check_lengths(loaded.pack, loose, source_.tree, from_build_);
    lint::note_dropped(loose.report, settings_, from_build_);
    if (settings_.directory_zip) {
      std::ignore = directory_zip(loaded, 0, from_build_);
    }
  }

  /// In the order of files, and with no secret in a message that quotes the source.
  static Diagnostics for_people(std::vector<Diagnostic> found) {
    std::ranges::stable_sort(found, {}, [](const Diagnostic& one) { return std::tie(one.place.file, one.place.line); });
    return lint::with_secrets_hidden(std::move(found));
  }

  source::Source& source_;
  os::SourceTree saved_;  // without the settings' patches
  model::Settings settings_;
  std::map<std::string, source::Source> layers_;  // by label
  std::vector<source::LoadedPack> packs_;
  Diagnostics from_build_;  // with lines of the patched files
  Diagnostics from_files_;
};

}  // namespace

Strings lint_source(const LintRequest& request, Diagnostics& diagnostics) {
  source::Source source = source::open_source(request.source);
  const std::string prefix = std::exchange(source.prefix, "");
  Linter linter(source, request.options);
  const Diagnostics found = linter.run(request.strict);
  source::add_with_prefix(diagnostics, found, prefix);
  if (request.sarif) {
    const auto results = list_of(found.all(), [&](const Diagnostic& one) { return linter.sarif_result(one); });
    diagnostics.attempt([&] {
      const os::Path path = os::real_path(*request.sarif);
      os::make_directories(path.parent_path());
      os::replace_file(path, File(sarif_text(results, request.tool_version)));
    });
  }
  return linter.pack_names();
}

}  // namespace ccgs::commands
