#include "runner/instructions.h"

#include <fmt/core.h>

#include <algorithm>

#include "bundle/page_imports.h"
#include "edit/block_edit.h"
#include "edit/marker_block.h"
#include "runner/transcript.h"

namespace ccgs::runner {
namespace {

using bundle::ImportedPage;
using Pages = std::vector<ImportedPage>;
using Delivery = Thread::Delivery;

constexpr std::size_t kLargestPage = 256 * std::size_t{1024};

bool is_block(const bundle::InstructionsEntry& entry) { return ("/" + entry.file).ends_with("/AGENTS.md"); }

class Courier {
 public:
  explicit Courier(const Thread& thread) : thread_(thread), run_(thread.run), places_(run_.places()) {}

  /// Each of these says whether the model has yet to read what it is sent.
  bool give_standing() {
    bool is_unread = false;
    for (const bundle::InstructionsEntry& entry : thread_.table.instructions) {
      is_unread = (is_loaded_by_codex(entry) && give(entry)) || is_unread;
    }
    const auto role = thread_.table.roles.find(thread_.role());
    for (const std::string& skill : role == thread_.table.roles.end() ? Strings() : role->second.skills) {
      if (thread_.claim("skill " + skill) == Delivery::due) {
        send("This skill is loaded for your role:", skill_page(skill));
      }
    }
    return is_unread;
  }

  bool give(const bundle::InstructionsEntry& entry) {
    const Delivery state = thread_.claim(entry.file);
    if (state != Delivery::due) {
      const auto has_text = [](const ImportedPage& page) { return !page.text.empty(); };
      return state == Delivery::on_its_way && std::ranges::any_of(pages_of(entry), has_text);
    }
    const std::string lead =
        is_loaded_by_codex(entry)
            ? "These files are part of your instructions. This is their present text, so open one again only if it may "
              "have changed."
            : fmt::format("These instructions apply to {}. You need not open them again.", code_list(entry.globs));
    return send(lead, pages_of(entry));
  }

  void give_whole_skill(const std::string& skill) {
    if (thread_.claim("skill " + skill) == Delivery::due) {
      send("Codex cuts long output, so here is all of this skill:", skill_page(skill));
    }
  }

  [[nodiscard]] bool applies_to(const bundle::InstructionsEntry& entry, const Strings& paths) const {
    std::vector<std::pair<calls::PathRule, bool>> rules;
    for (const std::string& glob : paths.empty() ? Strings() : entry.globs) {
      const bool takes = !glob.starts_with('!');
      rules.emplace_back(calls::PathRule(glob.substr(takes ? 0 : 1), places_, calls::PathRule::Reach::from_root),
                         takes);
    }
    // As in a .gitignore, the last glob that matches decides.
    return std::ranges::any_of(paths, [&](const std::string& path) {
      const auto last =
          std::find_if(rules.rbegin(), rules.rend(), [&](const auto& rule) { return rule.first.matches(path); });
      return last != rules.rend() && last->second;
    });
  }

 private:
  /// Codex reads each `AGENTS.md` from the project's root down to the session's folder.
  [[nodiscard]] bool is_loaded_by_codex(const bundle::InstructionsEntry& entry) const {
    const std::string file = run_.project.root + "/" + entry.file;
    return is_block(entry) && calls::is_at_or_below(run_.session_folder, file.substr(0, file.rfind('/')));
  }

  /// The hook is outside the sandbox, which can write an import or a link. So it reads nothing but the project's files,
  /// and none that a rule keeps from the model.
  [[nodiscard]] bool may_read(const std::string& path, const std::string& real) const {
    if (!calls::is_at_or_below(real, places_.real_root)) {
      return false;
    }
    const std::string target = places_.root + real.substr(places_.real_root.size());
    return std::ranges::none_of(thread_.table.denied, [&](const auto& denial) {
      const calls::PathRule rule(denial.second, places_, calls::PathRule::Reach::deny);
      return denial.first == "Read" && (rule.matches(path) || rule.matches(target));
    });
  }

  [[nodiscard]] static std::string start_of(const std::string& file) {
    const std::string text = os::read_head(file, kLargestPage + 1);
    return text.size() <= kLargestPage
               ? text
               : text.substr(0, text.rfind('\n', kLargestPage)) + "\n\n[The file goes on. Read the rest yourself.]";
  }

  [[nodiscard]] std::optional<std::string> read(const std::string& inner) const {
    const std::string path = run_.project.root + "/" + inner;
    if (os::visible_kind(path) != os::Kind::file || !may_read(path, plain_folder(os::real_path(path)))) {
      return std::nullopt;
    }
    std::string text = start_of(path);
    return text.find('\0') == std::string::npos ? std::optional(std::move(text)) : std::nullopt;
  }

  /// Whether the thread has the pack's block as `developer_instructions`, which a role's file replaces.
  [[nodiscard]] bool has_projects_setting() const {
    return has_item({"", "default", "worker", "explorer"}, run_.field("agent_type")) &&
           contains(read(std::string(bundle::kConfigFile)).value_or(""), edit::begin_marker(run_.call.pack));
  }

  [[nodiscard]] Pages pages_of(const bundle::InstructionsEntry& entry) const {
    const std::string moved = bundle::moved_block_path(run_.call.pack, RelPath(entry.file)).str();
    const auto moved_block = is_block(entry) ? read(moved) : std::nullopt;
    std::string text = moved_block ? *moved_block : read(entry.file).value_or("");
    if (is_block(entry)) {
      // The rest of the file may be another pack's. `status` reports markers that are damaged.
      succeeds([&] { text = edit::BlockFile(text, entry.file).read(run_.call.pack).value_or(""); });
    }
    text = bundle::as_loaded(text);
    const bool has_it = moved_block ? entry.globs.empty() && has_projects_setting() : is_loaded_by_codex(entry);
    Pages pages(has_it ? 0 : 1, {moved_block ? moved : entry.file, text});
    if (moved_block && !is_loaded_by_codex(entry)) {
      pages.push_back({entry.file, bundle::as_loaded(read(entry.file).value_or(""))});
    }
    std::set<std::string> known = {entry.file};
    for (const auto& [path, hash] : entry.inlined) {
      known.insert(path);
      if (const auto page = read(path); page && bundle::page_hash(*page) != hash) {
        pages.push_back(
            {path, fmt::format("[This replaces the older copy in {}.]\n{}", entry.file, bundle::as_loaded(*page))});
        text += "\n\n" + pages.back().text;
      }
    }
    std::ranges::move(bundle::pages_imported_by(text, known, [&](const std::string& path) { return read(path); }),
                      std::back_inserter(pages));
    return pages;
  }

  [[nodiscard]] Pages skill_page(const std::string& skill) const {
    const std::string file = thread_.page_of_skill(skill);
    const bool is_safe = run_.layout == bundle::Layout::plugin || !calls::is_at_or_below(file, run_.project.root) ||
                         read(std::string(places_.from_root(file)));
    return {{std::string(places_.from_root(file)), is_safe ? std::string(trim(clean_page(start_of(file)))) : ""}};
  }

  /// A thread that is resumed or forked has some texts already.
  [[nodiscard]] Strings unseen(const Pages& pages) {
    if (!records_ && !pages.empty()) {
      records_ = records_in_context(run_.field("transcript_path"));
    }
    Strings sections;
    for (const ImportedPage& page : pages) {
      std::string section = bundle::page_section(page);
      const std::string quoted = json_line(section);
      const bool is_known = contains(*records_, std::string_view(quoted).substr(1, quoted.size() - 2));
      if (!page.text.empty() && !is_known) {
        sections.push_back(std::move(section));
      }
    }
    return sections;
  }

  bool send(const std::string& lead, const Pages& pages) {
    const Strings sections = unseen(pages);
    run_.reply.instructions.add(sections.empty() ? "" : lead);
    std::ranges::for_each(sections, [&](const std::string& section) { run_.reply.instructions.add(section); });
    return !sections.empty();
  }

  const Thread& thread_;
  const HookRun& run_;
  calls::Places places_;
  std::optional<std::string> records_;
};

}  // namespace

void give_standing_texts(const Thread& thread) { Courier(thread).give_standing(); }

bool give_texts_for(const Thread& thread, const calls::FileUses& files) {
  Courier courier(thread);
  const Strings changed = list_of(files.alterations, &calls::Alteration::path);
  Strings read;
  Strings opened_skills;
  std::uint64_t output = 0;
  for (const calls::Look& look : files.looks) {
    read.insert(read.end(), look.tool == "Read" ? 1 : 0, look.path);
    if (const std::string skill = look.tool == "Read" && look.part == calls::Part() ? thread.skill_at(look.path) : "";
        !skill.empty()) {
      opened_skills.push_back(skill);
      output += os::target_status(look.path).size;
    }
  }
  for (const std::string& skill : output > bundle::kLongestWholeOutput ? opened_skills : Strings()) {
    courier.give_whole_skill(skill);
  }
  if (thread.request().empty()) {
    return false;
  }
  // Codex has no event at which a subagent could get them after a compaction.
  bool is_early = courier.give_standing() && !changed.empty();
  for (const bundle::InstructionsEntry& entry : thread.table.instructions) {
    const bool is_changed = courier.applies_to(entry, changed);
    if (is_changed || courier.applies_to(entry, read)) {
      is_early = (courier.give(entry) && is_changed) || is_early;
    }
  }
  if (is_early) {
    thread.run.reply.block(fmt::format(
        "Nothing was run or changed: {} has instructions for this change that you had not seen. They come with this "
        "message. Check the change against them, and make the call again.",
        thread.run.call.pack));
  }
  return is_early;
}

}  // namespace ccgs::runner
