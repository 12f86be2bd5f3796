#include "equiv/trial_facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "equiv/wording.h"
#include "util/json.h"

namespace ccgs::equiv {
namespace {

// Codex shortens long context, so only its opening is sure to reach the model as it was.
constexpr std::size_t kOpening = 60;

std::string without_times_and_ids(const std::string& text) {
  static const std::regex kPassing(R"([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
                                   R"(|20\d\d-?\d\d-?\d\d([T_ -]?\d\d[:-]?\d\d([:-]?\d\d(\.\d{1,9})?)?)?(?!\d))"
                                   R"(|\d\d:\d\d:\d\d|\d{10,19})");
  return std::regex_replace(text, kPassing, "<varies>");
}

/// As hooks.json spells it.
std::string event_of(const Json& hook) {
  const std::string name = text_field(hook, {"eventName"});
  return name.empty() ? name : to_upper(name.substr(0, 1)) + name.substr(1);
}

Strings messages(const std::vector<Json>& requests, const std::string& role) {
  Strings texts;
  for (const Json& request : requests) {
    for (const Json& item : request.at("input")) {
      for (const Json& part : text_field(item, {"role"}) == role ? item.value("content", Json()) : Json()) {
        texts.push_back(text_field(part, {"text"}));
      }
    }
  }
  return texts;
}

/// Codex lists the roles in the description of spawn_agent's `agent_type`, wherever it nests that tool.
std::string role_list(const Json& node) {
  if (node.contains("agent_type")) {
    return text_field(node.at("agent_type"), {"description"});
  }
  if (node.is_structured()) {
    for (const Json& child : node) {
      if (std::string list = role_list(child); !list.empty()) {
        return list;
      }
    }
  }
  return "";
}

class Reading {
 public:
  Reading(const Trial& trial, const Outputs& outputs, bundle::Layout layout)
      : trial_(trial), outputs_(outputs), layout_(layout), wording_(outputs, layout) {
    if (!trial.plugin.empty()) {
      places_.emplace_back(trial.plugin.string(), "<plugin>");
    }
    places_.emplace_back(trial.root.string() + "/project/", "");
    places_.emplace_back(trial.root.string(), "<scratch>");
  }

  TrialFacts read() {
    result_.facts = {{"skills", skills()},
                     {"agents", agents()},
                     {"instructions", instructions()},
                     {"hooks", hooks()},
                     {"servers", servers()},
                     {"warnings", warnings()},
                     {"hook runs", hook_runs()},
                     {"files written", files_written()}};
    return result_;
  }

 private:
  [[nodiscard]] std::string plain(const std::string& text) const { return wording_.text(swapped(text, places_)); }
  [[nodiscard]] std::string steady(const std::string& text) const { return without_times_and_ids(plain(text)); }
  [[nodiscard]] Json placed(const Json& value) const { return Json::parse(swapped(value.dump(), places_)); }

  [[nodiscard]] Items skills() const {
    const std::string prefix = layout_ == bundle::Layout::plugin ? outputs_.loose.name() + ":" : "";
    Items items;
    for (const Json& skill : trial_.skills.at("skills")) {
      const std::string name = text_field(skill, {"name"});
      if (skill.at("scope") != "system" && skill.at("enabled") == true &&
          (prefix.empty() || name != prefix + outputs_.plugin.setup_skill())) {
        items[name.starts_with(prefix) ? name.substr(prefix.size()) : name + " (outside the plugin)"] +=
            plain(text_field(skill, {"description"}));
      }
    }
    return items;
  }

  [[nodiscard]] Items agents() const {
    Items items;
    const std::string list = trial_.requests.main.empty() ? "" : role_list(trial_.requests.main.front());
    std::string role;
    for (const std::string_view line : split_lines(list)) {
      if (line.ends_with(": {") || line.ends_with(": no description")) {
        role = line.substr(0, line.rfind(": "));
      }
      if (!role.empty()) {
        items[role] += plain(std::string(line)) + "\n";
      }
    }
    if (!trial_.requests.subagents.empty()) {
      const Json& request = trial_.requests.subagents.front();
      items["the spawned subagent"] =
          wording_.data({{"model", request.at("model")}, {"reasoning", request.value("reasoning", Json())}});
    }
    return items;
  }

  [[nodiscard]] Items instructions() const {
    for (const std::string& text : messages(trial_.requests.main, "user")) {
      if (text.starts_with("# AGENTS.md instructions")) {
        return {{"AGENTS.md", plain(text)}};
      }
    }
    return {};
  }

  [[nodiscard]] Items hooks() const {
    Items items;
    std::map<std::string, int> counts;
    for (const Json& hook : trial_.hooks.at("hooks")) {
      Json kept = placed(hook);
      for (const char* origin : {"key", "source", "sourcePath", "pluginId", "currentHash", "displayOrder"}) {
        kept.erase(origin);
      }
      items[fmt::format("{} hook {}", event_of(hook), ++counts[event_of(hook)])] = wording_.launcher(kept);
    }
    return items;
  }

  [[nodiscard]] Items servers() const {
    Items items;
    for (const Json& server : trial_.servers) {
      Json kept = placed(server);
      kept.update(Json(kept.at("transport")));
      kept.erase("transport");
      kept.erase("disabled_reason");
      items[text_field(server, {"name"})] = wording_.launcher(kept);
    }
    return items;
  }

  Items warnings() {
    Items items;
    for (const Json& list :
         {Json(trial_.notices), trial_.skills.at("errors"), trial_.hooks.at("warnings"), trial_.hooks.at("errors")}) {
      for (const Json& notice : list) {
        std::string text = notice.is_string() ? notice.get<std::string>() : "";
        for (const char* key : {"path", "message", "summary", "details"}) {
          text += " " + text_field(notice, {key});
        }
        // That one is about the machine: Codex goes on with the bubblewrap that it bundles.
        if (!contains(text, "could not find bubblewrap")) {
          items[one_line(trim(steady(text)))] = "";
        }
      }
    }
    std::ranges::transform(items, std::back_inserter(result_.warnings), &Items::value_type::first);
    return items;
  }

  [[nodiscard]] std::string occasion(const Json& notification) const {
    const Json& run = notification.at("run");
    for (std::size_t index = 0; index < trial_.calls.size(); ++index) {
      if (text_field(run, {"id"}).ends_with(":" + codex::call_id(index))) {
        return fmt::format("{} on {}", event_of(run), trial_.calls[index].label);
      }
    }
    return event_of(run) + (text_field(notification, {"threadId"}) == trial_.thread ? "" : " in the subagent");
  }

  Items hook_runs() {
    const std::string received = join(messages(trial_.requests.main, "developer"), "\n") +
                                 join(messages(trial_.requests.subagents, "developer"), "\n");
    Items items;
    std::map<std::string, int> counts;
    for (const Json& notification : trial_.hook_runs) {
      const Json& run = notification.at("run");
      std::string report = text_field(run, {"status"}) + "\n";
      for (const Json& entry : run.at("entries")) {
        const std::string text = text_field(entry, {"text"});
        const bool is_lost = entry.at("kind") == "context" && !contains(received, trim(text).substr(0, kOpening));
        report +=
            fmt::format("{}{}: {}\n", text_field(entry, {"kind"}), is_lost ? " (not delivered)" : "", steady(text));
      }
      const std::string when = occasion(notification);
      const std::string name = fmt::format("{}, run {}", when, ++counts[when]);
      items[name] = report;
      if (run.at("status") == "failed") {
        result_.failed_runs[name] = one_line(report);
      }
    }
    return items;
  }

  [[nodiscard]] Items files_written() const {
    Items items;
    for (const auto& [path, file] : trial_.after) {
      if (const File* old = find_file(trial_.before, path); old == nullptr || *old != file) {
        items[without_times_and_ids(path.str())] += steady(file.bytes());
      }
    }
    for (const auto& [path, file] : trial_.before) {
      if (!trial_.after.contains(path)) {
        items[path.str()] = "(removed)";
      }
    }
    return items;
  }

  const Trial& trial_;
  const Outputs& outputs_;
  bundle::Layout layout_;
  Wording wording_;
  Wording::Swaps places_;
  TrialFacts result_;
};

}  // namespace

TrialFacts trial_facts(const Trial& trial, const Outputs& outputs, bundle::Layout layout) {
  return Reading(trial, outputs, layout).read();
}

}  // namespace ccgs::equiv
