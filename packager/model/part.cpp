#include "model/part.h"

#include <fmt/core.h>

#include <algorithm>

#include "util/glob.h"

namespace ccgs::model {
namespace {

/// What a text names of other assets.
struct Mentions {
  std::set<std::string, std::less<>> words;
  std::set<std::string, std::less<>> skills;  // those whose files it uses, or that it has the model run

  /// A bare `/skill` only suggests a next step to the user. Following those would bring a whole studio.
  void add(std::string_view text) {
    for (const std::string_view line : split_lines(text)) {
      const bool runs_skill = contains_any(line, {"Skill tool", "`Skill`", "Skill(", "SlashCommand", "nvoke "});
      for (std::size_t at = 0; at < line.size(); ++at) {
        const std::string_view word = leading_run(line.substr(at), is_word_or_dash);
        const std::string_view before = line.substr(0, at);
        at += word.size();
        words.emplace(word);
        const bool is_folder =
            line.substr(at).starts_with('/') && (before.ends_with("skills/") || before.ends_with("../"));
        if (!word.empty() &&
            (is_folder || (runs_skill && !before.empty() && contains("/`\":(", before.substr(before.size() - 1))))) {
          skills.emplace(word);
        }
      }
    }
  }
};

class PartChooser {
 public:
  PartChooser(const Pack& pack, std::set<RelPath> barred) : pack_(pack), barred_(std::move(barred)) {}

  std::set<RelPath> chosen;

  void take(const Skill& skill) {
    if (chosen.insert(skill.source).second) {
      Mentions mentions;
      mentions.add(skill.text.body + "\n" + skill.forks_to.value_or(""));
      std::ranges::for_each(skill.files, [&](const auto& file) { mentions.add(file.second.bytes()); });
      waiting_.push_back(std::move(mentions));
    }
  }

  void take(const Agent& agent) {
    if (barred_.contains(agent.source) || !chosen.insert(agent.source).second) {
      return;
    }
    Mentions mentions;
    mentions.add(agent.text.body);
    mentions.skills.insert(agent.skills.begin(), agent.skills.end());
    const auto spawns = [](const std::string& tool) {
      return has_item({"task", "agent"}, to_lower(tool.substr(0, tool.find('('))));
    };
    const Strings tools = items_where(agent.tools.value_or(Strings{"Agent"}), spawns);
    if (std::ranges::all_of(tools, [](const std::string& tool) { return contains(tool, "("); })) {
      mentions.words.clear();  // it can spawn only those that it lists
      mentions.add(join(tools, " "));
    }
    waiting_.push_back(std::move(mentions));
  }

  /// Hooks and servers stay in any part, and so do the skills whose files they use.
  void take_what_is_needed() {
    Mentions& programs = waiting_.emplace_back();
    for (const Hook& hook : pack_.hooks) {
      programs.add(hook.owner ? "" : hook.command);
      // The studio kit's hooks send the model to these.
      if (hook.command.starts_with(kStudioCommand)) {
        programs.skills.insert({"close-story", "studio-status"});
      }
    }
    for (const McpServer& server : pack_.servers) {
      programs.add(server.command + " " + join(server.args, " "));
    }
    for (const Document& document : pack_.documents) {
      programs.add(document.source.parent().name() == "hooks" ? document.file.bytes() : "");
    }
    programs.words.clear();
    while (!waiting_.empty()) {
      const Mentions mentions = std::move(waiting_.back());
      waiting_.pop_back();
      take_named(pack_.skills, mentions.skills);
      take_named(pack_.agents, mentions.words);
    }
  }

 private:
  template <typename Asset>
  void take_named(const std::vector<Asset>& assets, const std::set<std::string, std::less<>>& names) {
    for (const Asset& asset : assets) {
      if (names.contains(asset.name) ||
          std::ranges::any_of(asset.aliases, [&](const std::string& alias) { return names.contains(alias); })) {
        take(asset);
      }
    }
  }

  const Pack& pack_;
  std::set<RelPath> barred_;
  std::vector<Mentions> waiting_;
};

template <typename Asset>
void take_matches(PartChooser& chooser, const Pack& pack, const std::vector<Asset>& assets, const Strings& globs,
                  const Place& origin, const char* noun, Diagnostics& diagnostics) {
  for (const std::string& typed : globs) {
    // People type a skill as they call it.
    const std::string glob = to_lower(typed.substr(typed.find_last_of("/$:") + 1));
    const auto matches = items_where(list_of(assets, [](const Asset& asset) { return &asset; }),
                                     [&](const Asset* asset) { return glob_matches(glob, RelPath(asset->name)); });
    std::ranges::for_each(matches, [&](const Asset* asset) { chooser.take(*asset); });
    if (matches.empty() && glob != "*") {
      diagnostics.error(
          {.code = "bad-setting",
           .place = origin,
           .message = fmt::format("`{}` has no {} that matches `{}`", pack.identity.name, noun, typed),
           .hint = slip_hint(glob, list_of(assets, &Asset::name),
                             "name one that it has; if the source has several packs, pick one with `--pack`")});
    }
  }
}

std::set<RelPath> of_other_engines(const Pack& pack, const Settings& settings, Diagnostics& diagnostics) {
  const std::string engine = to_lower(settings.engine);
  Strings engines;
  std::set<RelPath> agents;
  for (const std::string& entry : engine.empty() ? Strings() : settings.engine_roles) {
    const std::string name = to_lower(entry.substr(0, entry.find('=')));
    engines.insert(engines.end(), has_item(engines, name) ? 0 : 1, name);
    for (const Agent& agent : pack.agents) {
      if (name != engine && glob_matches(entry.substr(entry.find('=') + 1), RelPath(agent.name))) {
        agents.insert(agent.source);
      }
    }
  }
  if (!engine.empty() && !has_item(engines, engine)) {
    diagnostics.error(
        {.code = "bad-setting",
         .place = settings.origins.at("part.engine"),
         .message = fmt::format("`{}` knows no engine `{}`", pack.identity.name, settings.engine),
         .hint = engines.empty() ? "list each engine's agents in `part.engine_agents`" : slip_hint(engine, engines)});
  }
  return agents;
}

}  // namespace

void leave_out(Pack& pack, const std::set<RelPath>& sources, const std::string& reason) {
  const auto goes = [&](const auto& asset) {
    if (sources.contains(asset.source)) {
      pack.report.record({.place = {asset.origin.file}, .fate = Fate::dropped, .reason = reason, .is_harmless = true});
    }
    return sources.contains(asset.source);
  };
  for (const Skill& skill : pack.skills) {
    for (const auto& file : sources.contains(skill.source) ? skill.files : FileTree()) {
      const std::string folder = skill.origin.file.substr(0, skill.origin.file.rfind('/') + 1);
      pack.report.record(
          {.place = {folder + file.first.str()}, .fate = Fate::dropped, .reason = reason, .is_harmless = true});
    }
  }
  std::erase_if(pack.skills, goes);
  std::erase_if(pack.agents, goes);
  std::erase_if(pack.hooks, [&](const Hook& hook) { return hook.owner && sources.contains(*hook.owner); });
}

void choose_part(Pack& pack, const Settings& settings, Diagnostics& diagnostics) {
  std::set<RelPath> others = of_other_engines(pack, settings, diagnostics);
  if (!settings.part_skills.empty() || !settings.part_agents.empty()) {
    PartChooser chooser(pack, others);
    const auto origin = [&](const char* key) {
      return settings.origins.contains(key) ? settings.origins.at(key) : Place();
    };
    take_matches(chooser, pack, pack.skills, settings.part_skills, origin("part.skills"), "skill", diagnostics);
    take_matches(chooser, pack, pack.agents, settings.part_agents, origin("part.agents"), "agent", diagnostics);
    chooser.take_what_is_needed();
    std::ranges::transform(pack.skills, std::inserter(others, others.end()), &Skill::source);
    std::ranges::transform(pack.agents, std::inserter(others, others.end()), &Agent::source);
    std::erase_if(others, [&](const RelPath& source) { return chooser.chosen.contains(source); });
  }
  leave_out(pack, others, "It is not in the chosen part of the pack.");
}

}  // namespace ccgs::model
