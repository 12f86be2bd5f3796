#include "commands/translation_diff.h"

#include <algorithm>
#include <map>
#include <utility>

#include "lint/text_checks.h"
#include "source/load.h"
#include "source/release_source.h"
#include "translate/script_reach.h"

namespace ccgs::commands {
namespace {

struct StagedFile {
  FileTranslation file;
  std::vector<diff::TextStages> texts;
};

/// The files that `emitted` takes, each with its changed texts. A patch may be the only change to one.
std::map<std::string, std::vector<const emit::ChangedText*>> texts_by_file(const emit::Emitted& emitted) {
  std::map<std::string, std::vector<const emit::ChangedText*>> files;
  for (const model::Disposition& disposition : emitted.report.all()) {
    if (disposition.fate != model::Fate::dropped) {
      files.try_emplace(disposition.place.file);
    }
  }
  for (const emit::ChangedText& text : emitted.changed_texts) {
    files[text.origin.file].push_back(&text);
  }
  return files;
}

/// Collects the changed files of all packs of a source.
class ChangedFiles {
 public:
  explicit ChangedFiles(const os::SourceTree& tree) : tree_(tree), read_(tree.files_read()) {}

  void add(const emit::Emitted& emitted) {
    for (const auto& [name, texts] : texts_by_file(emitted)) {
      StagedFile staged = stage(name, texts);
      staged.file.pack = emitted.name();
      // Packs can share a file.
      const std::pair key(!staged.file.is_script, name);
      if (!staged.texts.empty() && std::ranges::count(files_[key], staged.texts, &StagedFile::texts) == 0) {
        files_[key].push_back(std::move(staged));
      }
    }
  }

  [[nodiscard]] std::vector<FileTranslation> with_diffs() const {
    std::vector<FileTranslation> files;
    std::vector<diff::TextStages> texts;
    std::vector<std::size_t> owners;
    for (const auto& entry : files_) {
      for (const StagedFile& staged : entry.second) {
        std::ranges::transform(staged.texts, std::back_inserter(texts), fit_to_show);
        owners.resize(texts.size(), files.size());
        files.push_back(staged.file);
      }
    }
    std::vector<diff::TextDiff> diffs = diff::diffs_of(texts);
    for (std::size_t i = 0; i < diffs.size(); ++i) {
      diff::TextDiff& whole = files[owners[i]].diff;
      std::ranges::move(diffs[i].hunks, std::back_inserter(whole.hunks));
      std::ranges::move(diffs[i].changes, std::back_inserter(whole.changes));
    }
    std::erase_if(files, [](const FileTranslation& file) { return file.diff.hunks.empty(); });
    return files;
  }

 private:
  static diff::TextStages fit_to_show(const diff::TextStages& text) {
    const std::string saved = lint::without_secrets(text.saved);
    return {text.first_line, saved, text.patched == text.saved ? saved : lint::without_secrets(text.patched),
            lint::without_secrets(text.translated), text.rules};
  }

  /// The texts of a layer's file stand alone, since it is not in the source.
  [[nodiscard]] StagedFile stage(const std::string& name, const std::vector<const emit::ChangedText*>& texts) const {
    const RelPath path = RelPath::parse(name).value_or(RelPath());
    const File* found = find_file(read_, path);
    const File patched = found != nullptr ? *found : File();
    const File saved = tree_.unpatched(path, patched);
    if (texts.empty() && saved == patched) {
      return {};
    }
    const auto traces = list_of(
        texts, [](const emit::ChangedText* text) { return diff::PlacedTrace{text->origin.line, &text->trace}; });
    return {{.path = name,
             .is_script = std::ranges::any_of(texts, &emit::ChangedText::is_script) ||
                          translate::is_script(path, patched.bytes())},
            diff::stages_of(clean_text(saved.bytes()), clean_text(patched.bytes()), traces)};
  }

  const os::SourceTree& tree_;
  FileTree read_;
  std::map<std::pair<bool, std::string>, std::vector<StagedFile>> files_;
};

}  // namespace

TranslationResult diff_translation(const TranslationRequest& request, Diagnostics& diagnostics) {
  if (source::is_release(request.source)) {
    throw Failure({.code = "usage",
                   .place = {request.source},
                   .message = "a release is translated already, and does not hold the text that it was made from",
                   .hint = "name its source to see the translation, or add a second version to compare the two"});
  }
  source::Source source = source::open_source(request.source);
  Diagnostics from_reading;
  std::vector<source::LoadedPack> packs = source::load_packs(source, request.options, from_reading);
  // What reading loses, and what a text names in vain, is for `lint` to tell.
  diagnostics.append_if(
      from_reading, [](const Diagnostic& one) { return one.severity == Severity::error || one.code == "stale-patch"; });
  TranslationResult result;
  ChangedFiles files(source.tree);
  for (source::LoadedPack& loaded : packs) {
    const bool is_plugin = loaded.pack.scope == model::Scope::everywhere;
    const auto layout = request.layout.value_or(is_plugin ? bundle::Layout::plugin : bundle::Layout::loose);
    loaded.settings.traces_changes = true;
    Diagnostics found;
    files.add(source::emit_pack(loaded, layout, found));
    diagnostics.append_if(found, [](const Diagnostic& one) { return one.code != "dangling-reference"; });
    result.packs.emplace_back(loaded.pack.identity.name, layout);
  }
  if (!diagnostics.has_errors()) {
    result.files = files.with_diffs();
  }
  return result;
}

}  // namespace ccgs::commands
