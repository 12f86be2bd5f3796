#include "diff/hook_items.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "bundle/launchers.h"

namespace ccgs::diff {
namespace {

using bundle::Layout;

constexpr std::string_view kPluginHooks = R"("$PACK_HOOKS_DIR"/)";

/// The words that `shell_quote` and single spaces would turn into exactly `text`.
std::optional<Strings> quoted_words(std::string_view text) {
  Strings words(1);
  bool in_quotes = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\'') {
      in_quotes = !in_quotes;
    } else if (!in_quotes && text[at] == ' ') {
      words.emplace_back();
    } else if (!in_quotes && text.substr(at).starts_with("\\'")) {
      words.back() += text[++at];
    } else {
      words.back() += text[at];
    }
  }
  Strings again;
  std::ranges::transform(words, std::back_inserter(again), shell_quote);
  return join(again, " ") == text ? std::optional(words) : std::nullopt;
}

class Hook {
 public:
  Hook(const std::string& pack, Layout layout, std::string event)
      : pack_(pack), layout_(layout), event_(std::move(event)) {}

  void add(Items& items, const Json& group, const Json& handler) {
    command_ = handler.value("command", "");
    matcher_ = group.value("matcher", "");
    const auto guard = arguments_of("guard");
    const bool is_guard = guard == Strings{"--event", event_};
    if (is_guard) {
      command_ = event_ == "PreToolUse" ? "ccgs-pack's deny guard" : "ccgs-pack's notice of a changed source";
    } else if (const auto arguments = arguments_of("adapter")) {
      unwrap(*arguments);
    }
    for (const auto& field : handler.items()) {
      const bool is_usual = (field.key() == "type" && field.value() == "command") ||
                            (field.key() == "additionalContextLimit" && field.value() == 0);
      if (field.key() != "command" && !is_usual) {
        details_.push_back(fmt::format("{} = {}", field.key(), field.value().dump()));
      }
    }
    const std::string name = fmt::format("{}{}: {}", event_, matcher_.empty() ? "" : " [" + matcher_ + "]", command_);
    const Kind kind = is_guard && event_ == "PreToolUse" ? Kind::guard : Kind::hook;
    std::string key = layout_ == Layout::loose ? replace_all(name, ".codex/hooks/", kPluginHooks) : name;
    while (items.contains({kind, key})) {
      key += '\n';
    }
    put(items, kind, key,
        {.name = replace_all(name, kPluginHooks, "<plugin>/hooks/"),
         .details = details_,
         .can_refuse = has_item({"PreToolUse", "PermissionRequest", "UserPromptSubmit"}, event_)});
  }

 private:
  [[nodiscard]] std::optional<Strings> arguments_of(const char* program) const {
    std::optional<Strings> words;
    for (const auto launcher : {bundle::hook_launcher, bundle::earlier_hook_launcher}) {
      const std::string start =
          fmt::format("{} --pack {} --layout {} ", launcher(layout_, pack_ + "-" + program), pack_, name_of(layout_));
      if (command_.starts_with(start)) {
        words = quoted_words(command_.substr(start.size()));
      }
    }
    if (words && words->front() == "--needs-setup") {
      words->erase(words->begin());
    }
    return words;
  }

  void unwrap(const Strings& words) {
    if (words == Strings{"--replay-compaction"}) {
      command_ = "ccgs-pack's replay of what the compaction hooks said";
      return;
    }
    if (words.size() % 2 != 0 || words.size() < 2 || words[words.size() - 2] != "--") {
      return;
    }
    command_ = words.back();
    for (std::size_t at = 0; at + 2 < words.size(); at += 2) {
      if (words[at] == "--matcher") {
        matcher_ = words[at + 1];
      } else if (words[at] != "--event" || words[at + 1] != event_) {
        details_.push_back(fmt::format("{} {}", replace_all(words[at], "--", ""), words[at + 1]));
      }
    }
  }

  const std::string& pack_;
  Layout layout_;
  std::string event_;
  std::string matcher_;
  std::string command_;
  Strings details_;
};

/// The pack that a wrapped command says it is of.
std::string pack_named_in(std::string_view command) {
  constexpr std::string_view kOption = " --pack ";
  const std::size_t at = command.find(kOption);
  const std::string_view rest = at == std::string_view::npos ? "" : command.substr(at + kOption.size());
  return {rest.begin(), std::ranges::find_if_not(rest, [](char c) { return is_word(c) || c == '-'; })};
}

}  // namespace

std::string hook_name(const std::string& event, const Json& group, const Json& handler, Layout layout) {
  const std::string pack = pack_named_in(handler.value("command", ""));
  Items items;
  Hook(pack, layout, event).add(items, group, handler);
  return items.begin()->second.name;
}

void add_hooks(Items& items, const Json& document, const std::string& pack, Layout layout) {
  for (const auto& event : document.at("hooks").items()) {
    for (const Json& group : event.value()) {
      for (const Json& handler : group.at("hooks")) {
        Hook(pack, layout, event.key()).add(items, group, handler);
      }
    }
  }
}

}  // namespace ccgs::diff
