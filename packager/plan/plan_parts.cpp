// The two modes that own a part of the user's file.
#include <fmt/format.h>

#include <algorithm>

#include "edit/block_edit.h"
#include "edit/marker_block.h"
#include "edit/toml_edit.h"
#include "plan/planning.h"
#include "util/hash.h"

namespace ccgs::plan {
namespace {

std::string hash_before(Planning& planning, const PlannedPath& subject) {
  const bool is_known = subject.record != nullptr && planning.file(subject.step.path) != nullptr;
  return is_known ? subject.record->before : planning.hash_before(subject.step);
}

void retire_block(Planning& planning, const PlannedPath& subject, const File& current) {
  Step& step = subject.step;
  if (step.found == Found::edited) {
    if (planning.request.wanted.contains(step.pack) && !planning.request.policy.clean) {
      disown(planning, step);
      return;
    }
    // Left in place, it would go on giving instructions for a pack that is gone.
    planning.back_up(step);
  }
  step.action = Action::remove;
  edit::BlockFile& blocks = planning.blocks(step.path);
  blocks.remove(step.pack);
  if (without_bom(blocks.text()).empty() && subject.record->before.empty()) {
    planning.remove(step.path);
  } else {
    planning.write(step.path, File(blocks.text(), current.executable()));
  }
}

/// The block that the file gets, or nothing if it keeps its own.
std::optional<std::string> next_block(Planning& planning, const PlannedPath& subject,
                                      const std::optional<std::string>& block) {
  Step& step = subject.step;
  const std::string& wanted = subject.wanted->file.bytes();
  if (block && subject.record == nullptr) {
    take_over(planning, step, fmt::format("the block `{}` here", edit::begin_marker(step.pack)));
  } else if (block == wanted) {
    return std::nullopt;
  } else if (block && step.found == Found::edited) {
    return settle_edit(planning, subject, *block);
  }
  step.action = block ? Action::update : Action::create;
  return wanted;
}

/// An edited hook that outlived a switch of layout would run beside the plugin's.
bool drops_edits(const Planning& planning, const PlannedPath& subject) {
  return subject.wanted == nullptr && planning.switches_layout(subject.step);
}

edit::EntriesRequest entries_request(Planning& planning, const PlannedPath& subject, const std::string& before) {
  const File* current = planning.file(subject.step.path);
  return {.file = planning.place(subject.step.path).file,
          .current = current == nullptr ? std::nullopt : std::optional(current->bytes()),
          .made_by_us = before.empty(),
          .wanted = subject.wanted == nullptr ? "" : subject.wanted->file.bytes(),
          .installed = subject.record == nullptr ? std::vector<edit::Entry>() : subject.record->entries,
          .shared = planning.holdings(subject.step.path).entries,
          .resets_edits = planning.request.policy.clean,
          .drops_edits = drops_edits(planning, subject)};
}

/// The record that a lost manifest held, if the file has all the pack's entries just as an export writes them.
NewRecord recovered_record(Planning& planning, const PlannedPath& subject) {
  const std::string before = hash_before(planning, subject);
  const edit::EntriesRequest request = entries_request(planning, subject, before);
  if (!request.current || edit::edit_entries(request).text != request.current) {
    return std::nullopt;
  }
  edit::EntriesResult fresh = edit::edit_entries({.file = request.file, .wanted = request.wanted});
  const std::string written = fresh.text.value_or("");
  const std::string current = clean_text(*request.current);
  // An equal value without our mark is the user's own.
  const auto is_unmarked = [&](std::string_view line) {
    return contains(line, edit::kTomlMark) && !contains(current, line);
  };
  if (std::ranges::any_of(split_lines(written), is_unmarked)) {
    return std::nullopt;
  }
  return bundle::InstalledFile{
      .mode = bundle::Mode::entries, .before = current == written ? "" : before, .entries = std::move(fresh.owned)};
}

/// Codex runs no hook from a file that starts with a byte-order mark. The mark comes back with the user's own bytes.
void settle_byte_order_mark(std::string& text, const PlannedPath& subject, const std::string& before) {
  if (subject.wanted != nullptr) {
    text = std::string(without_bom(text));
  } else if (std::string marked = "\xEF\xBB\xBF" + text; sha256_hex(marked) == before) {
    text = std::move(marked);
  }
}

void report_entries(Planning& planning, const PlannedPath& subject, const edit::EntriesResult& result) {
  const Step& step = subject.step;
  for (const edit::Clash& clash : result.clashes) {
    planning.diagnostics.warning(
        {.code = "entry-clash",
         .place = planning.place(step.path, clash.line),
         .message = fmt::format("`{}` is already set, so the value from `{}` is left out", clash.key, step.pack),
         .hint = "to use the pack's value, remove this one and run the command again",
         .notes = {"the pack's value: " + clash.wanted}});
  }
  if (subject.wanted == nullptr && !result.edited.empty() && !planning.request.policy.clean &&
      !drops_edits(planning, subject)) {
    planning.diagnostics.warning({.code = "edit-kept",
                                  .place = planning.place(step.path),
                                  .message = fmt::format("what you edited stays: {}", code_list(result.edited)),
                                  .hint = "delete it if you do not need it"});
  }
}

}  // namespace

NewRecord plan_block(Planning& planning, const PlannedPath& subject) {
  Step& step = subject.step;
  const std::string before = hash_before(planning, subject);
  const File current = planning.file(step.path) == nullptr ? File() : *planning.file(step.path);
  edit::BlockFile& blocks = planning.blocks(step.path);
  const auto block = blocks.read(step.pack);
  if (block && subject.record != nullptr) {
    step.found = is_as_installed(planning, step, *subject.record, *block) ? Found::as_installed : Found::edited;
  }
  if (subject.wanted == nullptr) {
    if (block) {
      retire_block(planning, subject, current);
    }
    return std::nullopt;
  }
  if (const auto next = next_block(planning, subject, block)) {
    blocks.put(step.pack, *next);
    planning.write(step.path, File(blocks.text(), current.executable()));
  }
  const bool held_only_a_block = block && subject.record == nullptr && clean_text(current.bytes()) == *block;
  return bundle::InstalledFile{.mode = bundle::Mode::marker_block,
                               .sha256 = subject.wanted->file.sha256(),
                               .before = held_only_a_block ? "" : before};
}

NewRecord plan_entries(Planning& planning, const PlannedPath& subject) {
  Step& step = subject.step;
  const NewRecord recovered =
      subject.record == nullptr && planning.request.policy.force ? recovered_record(planning, subject) : std::nullopt;
  const PlannedPath known{step, recovered ? &*recovered : subject.record, subject.wanted};
  const std::string before = hash_before(planning, known);
  const edit::EntriesRequest request = entries_request(planning, known, before);
  edit::EntriesResult result = edit::edit_entries(request, planning.holdings(step.path).hooks);
  if (result.text && step.path.extension() == ".json") {
    settle_byte_order_mark(*result.text, subject, before);
  }
  step.edited_entries = result.edited;
  const bool is_new = request.installed.empty();
  if (is_new) {
    step.found = before.empty() ? Found::absent : Found::foreign;
  } else if (request.current && result.absent.empty()) {
    step.found = result.edited.empty() ? Found::as_installed : Found::edited;
  }
  report_entries(planning, subject, result);

  if (result.text == request.current) {
    step.action = result.edited.empty() ? Action::unchanged : Action::keep;
  } else if (step.found == Found::foreign && !planning.request.policy.merge && !planning.switches_layout(step)) {
    throw Failure({.code = "needs-merge",
                   .place = planning.place(step.path),
                   .message = fmt::format("this file is yours, and `{}` needs these entries in it:", step.pack),
                   .hint = "`--merge` adds them, and keeps each of your lines and values",
                   .notes = result.added});
  } else {
    step.action = subject.wanted == nullptr ? Action::remove : is_new ? Action::create : Action::update;
    if ((request.resets_edits || request.drops_edits) && !result.edited.empty()) {
      planning.back_up(step);
      report_set_aside(planning, step);
    }
    const bool executable = request.current && planning.file(step.path)->executable();
    result.text ? planning.write(step.path, File(std::move(*result.text), executable)) : planning.remove(step.path);
  }
  if (subject.wanted == nullptr) {
    return std::nullopt;
  }
  return bundle::InstalledFile{.mode = bundle::Mode::entries,
                               .sha256 = sha256_hex(request.wanted),
                               .before = before,
                               .entries = std::move(result.owned)};
}

}  // namespace ccgs::plan
