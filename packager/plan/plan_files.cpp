// The two modes that own a file as a whole.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "plan/git_rules.h"
#include "plan/planning.h"
#include "util/unicode.h"

namespace ccgs::plan {
namespace {

/// A seed in one of these is the project's own work from the start.
bool is_shared_state(const RelPath& path) {
  constexpr std::array kFolders = {"production", "design", "docs", "src", "tests", "prototypes"};
  return std::ranges::any_of(kFolders, [&](const char* folder) { return path.is_under(RelPath(folder)); });
}

Found judge(Planning& planning, const Step& step, const bundle::InstalledFile& record) {
  const File* current = planning.file(step.path);
  if (current == nullptr) {
    return Found::absent;
  }
  if (record.sha256.empty()) {
    return Found::foreign;
  }
  return is_as_installed(planning, step, record, current->bytes()) ? Found::as_installed : Found::edited;
}

/// Whether `bytes` are those of a script that its line ends or a byte-order mark keep from running.
bool is_crlf_script(const RelPath& path, const std::string& bytes) {
  const bool is_script =
      without_bom(bytes).starts_with("#!") || has_item({".sh", ".bash", ".awk", ".jq"}, path.extension());
  return is_script && is_text(bytes) && clean_text(bytes) != bytes;
}

/// Whether the text of an unedited seed would still exist without it.
bool exists_elsewhere(const Planning& planning, const RelPath& path, const bundle::InstalledFile& record) {
  // Where the record does not say, any seed in a folder of `.codex` may have come from its place in `.claude`.
  const auto inner = path.relative_to(RelPath(".codex"));
  const RelPath copy =
      record.copy_of.value_or(inner && !inner->parent().is_root() ? RelPath(".claude") / *inner : RelPath());
  return copy.is_root() || !planning.request.services.files_under(copy).empty();
}

/// Packs can share a file only while they agree on its bytes.
void check_co_owners(Planning& planning, const PlannedPath& subject, const std::string& hash) {
  for (const auto& [name, record] : planning.co_owners(subject.step)) {
    const auto updated = planning.request.wanted.find(name);
    const std::string theirs = updated == planning.request.wanted.end()
                                   ? record->sha256
                                   : updated->second.files.at(subject.step.path).file.sha256();
    if (record->mode != bundle::Mode::whole_file || theirs != hash) {
      throw Failure(
          {.code = "pack-clash",
           .place = planning.place(subject.step.path),
           .message = fmt::format("`{}` and `{}` each have a different file here", name, subject.step.pack),
           .hint =
               updated == planning.request.wanted.end()
                   ? fmt::format("run `ccgs-pack uninstall {}`, or list its source in `source.exclude`", name)
                   : "pick the packs for this project with `--pack`, or list one file's source in `source.exclude`"});
    }
  }
}

void retire(Planning& planning, const PlannedPath& subject) {
  Step& step = subject.step;
  if (!planning.co_owners(step).empty()) {
    return;
  }
  if (step.found != Found::as_installed && step.found != Found::absent) {
    if (!planning.request.policy.clean && !planning.switches_layout(step)) {
      disown(planning, step);
      return;
    }
    planning.back_up(step);
    report_set_aside(planning, step);
  }
  const std::string& before = subject.record->before;
  const auto original = before.empty() ? std::nullopt : planning.request.services.find_backup(step.path, before);
  if (original) {
    step.action = Action::restore;
    planning.restore(step.path, *original);
  } else if (step.found != Found::absent) {
    step.action = Action::remove;
    planning.remove(step.path);
  }
}

/// The bytes that an installed file gets, or nothing if it keeps its own.
std::optional<std::string> next_bytes(Planning& planning, const PlannedPath& subject, const File& current,
                                      const std::string& hash) {
  const std::string& wanted = subject.wanted->file.bytes();
  if (current.bytes() == wanted || (!planning.request.policy.clean && has_content(current.bytes(), hash))) {
    return std::nullopt;
  }
  if (subject.step.found == Found::as_installed) {
    subject.step.action = Action::update;
    return wanted;
  }
  return settle_edit(planning, subject, current.bytes());
}

}  // namespace

NewRecord plan_whole_file(Planning& planning, const PlannedPath& subject) {
  Step& step = subject.step;
  const File* current = planning.file(step.path);
  const auto& owners = planning.co_owners(step);
  const bundle::InstalledFile* known =
      subject.record == nullptr && !owners.empty() ? owners.begin()->second : subject.record;
  if (known != nullptr) {
    step.found = judge(planning, step, *known);
    step.is_crlf_script =
        current != nullptr && current->sha256() != known->sha256 && is_crlf_script(step.path, current->bytes());
  }
  if (subject.wanted == nullptr) {
    retire(planning, subject);
    return std::nullopt;
  }

  const File& wanted = subject.wanted->file;
  bundle::InstalledFile record{.sha256 = subject.wanted->file.sha256(),
                               .before = known == nullptr ? "" : known->before,
                               .executable = wanted.executable()};
  check_co_owners(planning, subject, record.sha256);
  if (current == nullptr) {
    step.action = Action::create;
    planning.write(step.path, wanted);
  } else if (known == nullptr) {
    take_over(planning, step, "this file");
    step.action = Action::update;
    record.before = *current == wanted ? "" : current->sha256();
    planning.write(step.path, wanted);
  } else {
    auto bytes = next_bytes(planning, {step, known, subject.wanted}, *current, record.sha256);
    if (step.is_crlf_script && !is_crlf_script(step.path, wanted.bytes())) {
      step.action = bytes ? step.action : Action::update;
      bytes = clean_text(bytes.value_or(current->bytes()));
    }
    // An execute bit that the pack never set is the user's, or the file system's.
    const bool executable = wanted.executable() || (current->executable() && !known->executable);
    if (bytes || executable != current->executable()) {
      step.action = bytes ? step.action : Action::update;
      planning.write(step.path, File(bytes.value_or(current->bytes()), executable));
    }
  }
  return record;
}

NewRecord plan_seed(Planning& planning, const PlannedPath& subject) {
  Step& step = subject.step;
  const File* current = planning.file(step.path);
  const auto& owners = planning.co_owners(step);
  bundle::InstalledFile record{.mode = bundle::Mode::seed};
  if (subject.record != nullptr) {
    record = *subject.record;
  } else if (current != nullptr) {
    record.before = planning.hash_before(step);
    record.sha256 = owners.empty() ? "" : owners.begin()->second->sha256;
    record.copy_of = owners.empty() ? std::nullopt : owners.begin()->second->copy_of;
  }
  step.found = judge(planning, step, record);

  if (subject.wanted == nullptr) {
    if (step.found == Found::as_installed && !is_shared_state(step.path) && owners.empty() &&
        exists_elsewhere(planning, step.path, record)) {
      step.action = Action::remove;
      planning.remove(step.path);
    } else if (current != nullptr && step.found != Found::foreign) {
      step.action = Action::keep;
    }
    return std::nullopt;
  }
  const WantedFile& wanted = *subject.wanted;
  const bool has_pack_text = wanted.seed_text == SeedText::pack;
  if (current == nullptr) {
    step.action = Action::create;
    planning.write(step.path, wanted.file);
    // Each clone writes its own copy of an untracked seed, and none of them may change the team's manifest.
    if (subject.record == nullptr || !is_covered(step.path, planning.manifest.packs.at(step.pack).untracked)) {
      record = {.mode = bundle::Mode::seed, .sha256 = has_pack_text ? wanted.file.sha256() : ""};
    }
  }
  if (!record.copy_of && has_pack_text && record.sha256 == wanted.file.sha256()) {
    record.copy_of = wanted.copy_of;
  }
  return wanted.seed_text == SeedText::user_unlisted ? std::nullopt : NewRecord(record);
}

}  // namespace ccgs::plan
