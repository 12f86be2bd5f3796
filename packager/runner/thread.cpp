#include "runner/thread.h"

#include <fmt/core.h>

#include <algorithm>

#include "runner/store.h"
#include "util/hash.h"

namespace ccgs::runner {
namespace {

/// A file's name for any text.
std::string name_for(std::string_view text) {
  constexpr std::size_t kDigits = 24;
  return sha256_hex(text).substr(0, kDigits);
}

/// Of hooks that run side by side, this is true for one.
bool is_first_to_make(const os::Path& file, std::string text) {
  return succeeds([&] {
    make_private_folder(file.parent_path());
    os::create_file(file, File(std::move(text)), {.permissions = 0600});
  });
}

}  // namespace

Thread::Thread(const HookRun& present, const bundle::HookTable& shared)
    : run(present),
      table(shared),
      session_(store_folder(present, "threads", Owner::session)),
      own_(session_ / (is_subagent() ? name_for(present.field("agent_id")) : "main")) {}

std::string Thread::kept(const std::string& name) const { return text_of((own_ / name).string()).value_or(""); }

void Thread::keep(const std::string& name, std::string text) const {
  store_file(own_ / name, std::move(text), name_for(occasion()));
}

std::string Thread::occasion() const {
  return run.field("tool_use_id").empty() ? run.field("turn_id") + run.call.event : run.field("tool_use_id");
}

std::string Thread::role() const {
  const std::string type = run.field("agent_type");
  if (!table.roles.contains(type)) {
    return is_subagent() ? kept("role") : "";
  }
  // A plugin's hooks also run in projects where the name belongs to another role.
  constexpr std::size_t kFirstLine = 256;
  const auto is_ours = [&](const std::string& folder) {
    const std::string head = os::read_head(folder + "/" + bundle::role_file(type).str(), kFirstLine);
    return contains_any(head, {bundle::managed_notice(run.call.pack), bundle::managed_notice("")});
  };
  return is_ours(run.project.root) || is_ours(run.project.home) ? type : kept("role");
}

void Thread::note_reading(const std::string& path) const {
  if (const std::string skill = skill_at(path); !skill.empty()) {
    start_skill(skill);
  }
  const std::string name = os::Path(path).stem().string();
  if (run.layout == bundle::Layout::plugin && run.field("agent_type") == "default" && table.roles.contains(name) &&
      !has_adopted_role() && os::is_same(path, fmt::format("{}/agents/{}.md", plugin_folder(run), name))) {
    keep("role", name);
  }
}

std::string Thread::page_of_skill(const std::string& skill) const {
  if (run.layout == bundle::Layout::plugin) {
    return fmt::format("{}/{}/{}/SKILL.md", plugin_folder(run), bundle::kPluginSkills, skill);
  }
  const std::string page = fmt::format("/{}/{}/SKILL.md", bundle::kLooseSkills, skill);
  return (os::visible_kind(run.project.root + page) == os::Kind::file ? run.project.root : run.project.home) + page;
}

std::string Thread::skill_at(const std::string& path) const {
  const std::string name = path.ends_with("/SKILL.md") ? os::Path(path).parent_path().filename().string() : "";
  return table.skills.contains(name) && os::is_same(path, page_of_skill(name)) ? name : "";
}

os::Path Thread::folder_for(const std::string& skill) const {
  const auto entry = table.skills.find(skill);
  return entry != table.skills.end() && entry->second.forks ? own_ : session_;
}

void Thread::start_skill(const std::string& skill) const {
  const auto entry = table.skills.find(skill);
  if (entry == table.skills.end() || (entry->second.forks && !is_subagent())) {
    return;
  }
  if (entry->second.has_hooks) {
    is_first_to_make(folder_for(skill) / "skills" / name_for(skill), occasion());
  }
  if (!entry->second.tools.is_open()) {
    keep("limits/" + skill, run.field("turn_id"));
  }
}

bool Thread::has_started(const std::string& skill) const {
  const std::string since = text_of((folder_for(skill) / "skills" / name_for(skill)).string()).value_or("");
  return !since.empty() && since != occasion();
}

Strings Thread::skills_of_turn() const {
  Strings skills = list_of(os::visible_entries(own_ / "limits"), &os::DirectoryEntry::name);
  std::erase_if(skills, [&](const std::string& skill) {
    return !table.skills.contains(skill) || kept("limits/" + skill) != run.field("turn_id");
  });
  return skills;
}

void Thread::end_skills_of_turn() const { os::remove_tree(own_ / "limits"); }

int Thread::count_request() const {
  const os::Path folder = own_ / "turns" / name_for(run.field("turn_id"));
  is_first_to_make(folder / name_for(request()), "");
  return static_cast<int>(os::visible_entries(folder).size());
}

Thread::Delivery Thread::claim(const std::string& text_name) const {
  // What is sent at the start comes before every request. The model reads any other text with its next one.
  const std::string now = run.call.event == "PreToolUse" ? request() : "start";
  const std::string name = "seen/" + name_for(text_name);
  if (os::visible_kind(own_ / name) == os::Kind::missing && is_first_to_make(own_ / name, now)) {
    return Delivery::due;
  }
  if (os::visible_kind(own_ / name) == os::Kind::missing) {
    // Nothing can be kept, so a text that held up one edit would hold up all.
    return run.call.event == "PreToolUse" ? Delivery::seen : Delivery::due;
  }
  const std::string since = kept(name);
  return since.empty() || since == now ? Delivery::on_its_way : Delivery::seen;
}

void Thread::forget_deliveries() const { os::remove_tree(own_ / "seen"); }

bool Thread::is_hook_spent() const { return !os::is_missing(folder_for(run.call.skill) / "spent" / hook_key(run)); }

void Thread::spend_hook() const { is_first_to_make(folder_for(run.call.skill) / "spent" / hook_key(run), ""); }

void Thread::end_session() const {
  os::remove_tree(session_);
  // A session that is killed has no end.
  drop_stale_folders(session_);
}

std::vector<SkillCall> skill_calls_in(std::string_view prompt, const Thread& thread) {
  const std::string lead = bundle::skill_call(thread.run.layout, thread.run.call.pack, "");
  std::vector<SkillCall> found;
  for (std::size_t at = prompt.find(lead); at != std::string_view::npos; at = prompt.find(lead, at + 1)) {
    const std::string name(leading_run(prompt.substr(at + lead.size()), is_word_or_dash));
    const std::string_view rest = prompt.substr(at + lead.size() + name.size());
    if (!thread.table.skills.contains(name) || (rest.starts_with(':') && is_bare_name(rest.substr(1, 1)))) {
      continue;
    }
    // Codex's own picker writes a link to the skill's page.
    constexpr std::size_t kLongestLink = 4096;
    const bool is_link = at > 0 && prompt[at - 1] == '[' && rest.starts_with("](");
    const std::size_t close = is_link ? rest.substr(0, kLongestLink).find(')') : std::string_view::npos;
    const std::size_t size = lead.size() + name.size();
    found.push_back(
        {close == std::string_view::npos ? prompt.substr(at, size) : prompt.substr(at - 1, size + close + 2), name});
    at = offset_in(prompt, found.back().text) + found.back().text.size() - 1;
  }
  return found;
}

}  // namespace ccgs::runner
