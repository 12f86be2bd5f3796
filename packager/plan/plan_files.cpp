// The mode that owns a file as a whole.
#include <fmt/format.h>

#include <algorithm>

#include "plan/planning.h"
#include "util/unicode.h"

namespace ccgs::plan {
namespace {

/// Whether `bytes` are those of a script that its line ends or a byte-order mark keep from running.
bool is_crlf_script(const RelPath& path, const std::string& bytes) {
  const bool is_script =
      without_bom(bytes).starts_with("#!") || has_item({".sh", ".bash", ".awk", ".jq"}, path.extension());
  return is_script && is_text(bytes) && clean_text(bytes) != bytes;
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

}  // namespace ccgs::plan
