#include "cli/mistakes.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "cli/command_tree.h"
#include "source/git_url.h"

namespace ccgs::cli {
namespace {

/// The name whose letters `word` has swapped, else the only one that it cuts short, else the nearest.
std::optional<std::string> meant_by(const std::string& word, const Strings& names) {
  const auto is_swapped = [&](const std::string& name) { return std::ranges::is_permutation(name, word); };
  if (const auto swapped = std::ranges::find_if(names, is_swapped); swapped != names.end()) {
    return *swapped;
  }
  const auto goes_on = [&](const std::string& name) { return name.starts_with(word); };
  return std::ranges::count_if(names, goes_on) == 1 ? std::optional(*std::ranges::find_if(names, goes_on))
                                                    : nearest(word, names);
}

Strings member_words(const Command& group) {
  Strings names;
  for (const Command& member : members_of(group)) {
    names.push_back(last_word(member));
  }
  return names;
}

std::string choices_of(const Command& group) {
  return fmt::format("use {}; `{} --help` explains them", code_list(member_words(group), "or"), full_name(group));
}

}  // namespace

Failure unknown_command(const Command& group, const std::string& word, const Strings& words) {
  Strings meant;
  for (const Command& command : command_tree()) {
    if (group.name.empty() && !word.empty() && last_word(command) == word) {
      meant.push_back(full_name(command));
    }
  }
  if (has_item({"help", "version"}, word)) {
    meant = {word == "help" ? full_name(group) + " --help" : "ccgs-pack --version"};
  } else if (const auto member = meant_by(word, member_words(group)); member && meant.empty()) {
    meant = {full_name(group) + " " + *member};
  }
  return usage_error(fmt::format("there is no command `{}{}`", group.name.empty() ? "" : group.name + " ",
                                 source::without_credentials(word, words)),
                     meant.empty() ? choices_of(group) : fmt::format("did you mean {}?", code_list(meant, "or")));
}

Failure missing_command(const Command& group) { return usage_error("a command is needed", choices_of(group)); }

Failure wrong_arguments(const Command& command, const std::string& complaint, const Strings& words) {
  Strings names;
  Strings unlisted = {"-", "-h"};
  for (const Option& flag : flags_of(command)) {
    names.push_back(flag.name);
    unlisted.push_back(flag.old_name);
  }
  const std::string see_help = fmt::format("see `{} --help`", full_name(command));
  for (const std::string& word : Strings(words.begin(), std::ranges::find(words, "--"))) {
    const std::string name = word.substr(0, word.find('='));
    if (name.starts_with('-') && !has_item(names, name) && !has_item(unlisted, name)) {
      const auto meant = meant_by(name.starts_with("--") ? name : "-" + name, names);
      const std::string shown = source::without_credentials(word, words);
      return usage_error(fmt::format("`{}` has no option `{}`", full_name(command), shown.substr(0, shown.find('='))),
                         meant ? fmt::format("did you mean `{}`?", *meant) : see_help);
    }
  }
  return usage_error(source::without_credentials(complaint, words), see_help);
}

}  // namespace ccgs::cli
