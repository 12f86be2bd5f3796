#include <fmt/core.h>

#include <algorithm>

#include "edit/block_edit.h"
#include "os/git.h"
#include "runner/hook_run.h"
#include "runner/setup.h"
#include "util/hash.h"
#include "util/unicode.h"

namespace ccgs::runner {
namespace {

using bundle::InstalledFile;
using bundle::Mode;
using Records = std::map<RelPath, InstalledFile>;

enum class Holder { nobody, us, partner, rival };

bool is_forbidden(const RelPath& path) {
  const std::string folded = "/" + to_lower(path.str()) + "/";
  return folded.starts_with("/.codex/memories/") ||
         contains_any(folded, {"/.claude/", "/.git/", "/claude.md/", "/claude.local.md/"});
}

/// The runner has no TOML parser, so any line that may hold one of the settings counts.
bool may_set(std::string_view config, const Strings& settings) {
  return std::ranges::any_of(split_lines(config), [&](std::string_view line) {
    std::string bare(line.substr(0, line.find('#')));
    std::erase_if(bare, [](char c) { return is_space(c) || c == '"' || c == '\''; });
    return contains_any(bare, settings);
  });
}

class Surveyor {
 public:
  explicit Surveyor(const Setup& setup) : setup_(setup), files_(bundle::read_records(setup.plan["files"].as_list())) {
    for (const auto& [name, pack] : setup.installed.packs) {
      (name == setup.pack ? ours_ : theirs_).insert(pack.files.begin(), pack.files.end());
    }
    // Codex loads every file in the rules folder, so the second pack with rules takes a name of its own.
    if (const RelPath own = usual_rules_.parent() / fmt::format("{}.{}", setup.pack, usual_rules_.name());
        files_.contains(usual_rules_) && (theirs_.contains(usual_rules_) || ours_.contains(own))) {
      rules_ = own;
      files_[own] = files_.extract(usual_rules_).mapped();
    }
    const std::string config = text_of(setup.codex_home + "/config.toml").value_or("");
    const bool has_network = may_set(config, {"network_access=true", "credential_broker=true"});
    form_ = may_set(config, {"status_line="}) ? (has_network ? "plain" : "no-status-line")
                                              : (has_network ? "no-network" : "full");
  }

  Survey run() {
    refuse_another_build();
    result_.manifest = setup_.installed;
    if (!result_.manifest.packs.contains(setup_.pack)) {
      bundle::InstalledPack& pack =
          result_.manifest.packs[setup_.pack] = {.version = text_field(setup_.descriptor, {"version"}),
                                                 .layout = "plugin",
                                                 .origin = {{"marketplace", setup_.marketplace}}};
      const std::string identity = text_of(fmt::format("{}/{}", setup_.plugin, bundle::kPluginManifest)).value_or("");
      pack.lock.build = text_field(Json::parse(identity, nullptr, false), {"version"});
      for (const Json& path : field(setup_.descriptor, {"untracked"})) {
        pack.untracked.emplace(text_field(path));
      }
    }
    for (const auto& [path, file] : files_) {
      survey_file(path, file);
    }
    add_folders(RelPath(bundle::kManifestFile));
    result_.merge_base = bundle::merge_base_opening();
    std::set<RelPath> texts;
    for (const CheckedField& path : setup_.plan["base"].as_list()) {
      texts.insert(path.as_path() == usual_rules_ ? rules_ : path.as_path());
    }
    for (const RelPath& path : texts) {
      result_.merge_base += bundle::merge_base_line(path, pack_bytes(path));
    }
    if (!os::is_missing(setup_.root + "/AGENTS.override.md")) {
      note("Codex reads AGENTS.override.md in place of AGENTS.md, so it hides the instructions.");
    }
    return std::move(result_);
  }

 private:
  void skip(const RelPath& path, const std::string& why) {
    result_.skipped += fmt::format("  - {}: {}\n", path.str(), why);
  }
  void note(const std::string& text) { result_.notes += fmt::format("  - {}\n", text); }

  void refuse_another_build() const {
    std::string differing;
    for (const auto& [path, record] : ours_) {
      const bool is_compared = (record.mode == Mode::whole_file || record.mode == Mode::marker_block) &&
                               !setup_.plan["git_rules"][path.str()].exists();
      if (is_compared && (!files_.contains(path) || files_.at(path).sha256 != record.sha256)) {
        differing += fmt::format("\n  - {}", path.str());
      }
    }
    if (!differing.empty()) {
      throw refusal(fmt::format(
          "this project has the files of another build of {}, and set-up replaces nothing.\nUpdate them with {}. That "
          "keeps your edits. These differ:{}",
          setup_.pack, setup_.install_command(), differing));
    }
  }

  [[nodiscard]] std::string pack_bytes(const RelPath& path) const {
    const CheckedField rules = setup_.plan["git_rules"][path.str()];
    return rules.exists() ? rules.as_text()
                          : os::read_file(os::Path(setup_.plugin) / bundle::kProjectFiles /
                                          (path == rules_ ? usual_rules_ : path).str())
                                .bytes();
  }

  /// One of the texts that a file of entries can have, each for a choice that the user's own settings can force.
  [[nodiscard]] CheckedField form_of(const RelPath& path, const std::string& name) const {
    const CheckedField forms = setup_.plan["forms"][path.str()];
    return forms[name].exists() ? forms[name] : forms["full"];
  }

  [[nodiscard]] bool has_network(const RelPath& path, const std::string& form) const {
    return contains(form_of(path, form)["wanted"].text(), "network_proxy = true");
  }

  [[nodiscard]] Holder holder_of(const RelPath& path, const InstalledFile& file) const {
    const auto other = theirs_.find(path);
    return ours_.contains(path)                                                     ? Holder::us
           : other == theirs_.end()                                                 ? Holder::nobody
           : other->second.mode == file.mode && other->second.sha256 == file.sha256 ? Holder::partner
                                                                                    : Holder::rival;
  }

  /// Whether git ignores a file beside `path` on purpose: by a rule that names the folder, or with the user's text.
  [[nodiscard]] bool is_ignored_on_purpose(const RelPath& path) const {
    if (!os::find_program("git")) {
      return false;
    }
    os::ProcessSpec ask = os::git_command(setup_.root, {}, {"check-ignore", "--verbose", "--stdin", "-z"});
    for (const auto& entry : files_) {
      ask.input += entry.first.is_under(path.parent()) ? entry.first.str() + '\0' : "";
    }
    const std::string answer = os::run_process(ask).out;
    const std::vector<std::string_view> fields = split(answer, '\0');  // a source, a line, a rule and a path each
    for (std::size_t at = 0; at + 3 < fields.size(); at += 4) {
      const std::string rule = fmt::format("{}:{}", fields[at], fields[at + 2]);
      if (!fields[at + 2].starts_with('!') &&
          (contains_any(rule, {".codex", ".agents"}) || !os::is_missing(os::Path(setup_.root) / fields[at + 3]))) {
        return true;
      }
    }
    return false;
  }

  /// Whether the project has settings whose place the starter at `path` would take.
  [[nodiscard]] bool is_withheld(const RelPath& path) const {
    const Json* rules = value_at(setup_.descriptor, {"withhold"});
    return rules != nullptr && std::ranges::any_of(*rules, [&](const Json& rule) {
             const std::string unfilled = text_field(rule, {"unfilled"});
             const auto sign = text_field(rule, {"file"}) == path.str()
                                   ? text_of(setup_.root + "/" + text_field(rule, {"sign"}))
                                   : std::nullopt;
             return sign && (unfilled.empty() || !contains(*sign, unfilled));
           });
  }

  void add_folders(const RelPath& path) {
    const RelPath top = look_at(setup_, path).missing;
    for (RelPath folder = path.parent(); !top.is_root() && (folder == top || folder.is_under(top));
         folder = folder.parent()) {
      result_.manifest.folders.insert(folder);
    }
  }

  InstalledFile& record(const RelPath& path) { return result_.manifest.packs.at(setup_.pack).files[path]; }

  /// The hash of the file before any pack touched it.
  [[nodiscard]] std::string first_hash(const RelPath& path) const {
    return theirs_.contains(path) ? theirs_.at(path).before : os::read_file(setup_.in_project(path)).sha256();
  }

  void join_file(const RelPath& path, const InstalledFile& file) {
    if (!ours_.contains(path)) {
      (record(path) = file).before = first_hash(path);
    }
  }

  void offer_entries(const RelPath& path, const std::string& why) {
    skip(path, why);
    result_.lines_to_add +=
        fmt::format("\nAdd to {} what it lacks of this, and keep your own values.{}\n\n{}\n", path.str(),
                    path.str() == bundle::kConfigFile
                        ? " Keys above the first [table] go at the top, and no [table] may appear twice."
                        : "",
                    trim_end(form_of(path, "plain")["wanted"].text()));
    if (has_network(path, "full")) {
      note(fmt::format(
          "The lines for {} give no network access: copied in part, they could allow every host. To add the access "
          "together with its limit, run {}.",
          path.str(), setup_.install_command(" --merge")));
    }
  }

  void create(const RelPath& path, const InstalledFile& file) {
    add_folders(path);
    if (file.mode == Mode::entries) {
      const CheckedField form = form_of(path, form_);
      (record(path) = bundle::read_records({form["record"]}).begin()->second).sha256 =
          sha256_hex(form["wanted"].text());
      result_.created.emplace(path, File(form["text"].text()));
      if (has_network(path, "full") && !has_network(path, form_)) {
        note(fmt::format("{} gets no network in the sandbox, because its limit would clash with {}/config.toml.",
                         setup_.pack, setup_.codex_home));
      }
      return;
    }
    const Records& earlier = ours_.contains(path) ? ours_ : theirs_;
    (record(path) = file).before =
        file.mode == Mode::whole_file && earlier.contains(path) ? earlier.at(path).before : "";
    result_.created.emplace(path, File(pack_bytes(path), has_item(setup_.plan["executables"].texts(), path.str())));
    const std::string copy = text_field(setup_.descriptor, {"seeds", path.str(), "claude_copy"});
    if (const auto text = text_of(setup_.root + "/" + copy);
        text && sha256_hex(clean_text(*text)) != text_field(setup_.descriptor, {"seeds", path.str(), "sha256"})) {
      note(fmt::format("{} has the pack's starting text. Copy over what you want to keep from {}.", path.str(), copy));
    }
  }

  void append_block(const RelPath& path, const InstalledFile& file) {
    const os::Path place = setup_.in_project(path);
    const std::string text = os::read_file(place).bytes();
    if (!is_text(text)) {
      return skip(path, "it is not UTF-8 text");
    }
    try {
      edit::BlockFile blocks(text, path.str());
      if (blocks.read(setup_.pack)) {
        return ours_.contains(path) ? void() : skip(path, "it already has a marker of " + setup_.pack);
      }
      if (!os::is_writable(place) && os::is_writable(place.parent_path())) {
        return skip(path, "it is read-only");
      }
      blocks.put(setup_.pack, pack_bytes(path));
      result_.appended.emplace(path, File(blocks.text()));
      join_file(path, file);
    } catch (const Failure& failure) {
      skip(path, fmt::format("{}; {}", failure.what(), failure.diagnostic().hint));
    }
  }

  void keep_seed(const RelPath& path, const InstalledFile& file) {
    const InstalledFile other = theirs_.contains(path) ? theirs_.at(path) : InstalledFile();
    record(path) = {.mode = file.mode, .sha256 = other.sha256, .before = first_hash(path), .copy_of = other.copy_of};
    skip(path, "you have this file already");
  }

  void survey_file(const RelPath& path, const InstalledFile& file) {
    Look look = look_at(setup_, path);
    const Holder holder = holder_of(path, file);
    const bool is_new = !look.missing.is_root();
    if (is_forbidden(path)) {
      look.obstacle = "set-up never writes this path";
    } else if (path.str().starts_with('.') && path.str().ends_with("/.gitignore") && holder != Holder::us &&
               is_ignored_on_purpose(path)) {
      look.obstacle = "its rules would undo those by which you ignore files there";
    }
    if (file.mode == Mode::entries && holder != Holder::us && (!is_new || holder != Holder::nobody)) {
      offer_entries(path, look.obstacle.empty() ? "it holds other settings; see the lines below" : look.obstacle);
    } else if (!look.obstacle.empty()) {
      skip(path, look.obstacle);
    } else if (file.mode == Mode::whole_file && holder == Holder::rival) {
      skip(path, "another pack has a different file here");
    } else if (is_new) {
      is_withheld(path) ? skip(path, "it would take the place of the settings that the project has")
                        : create(path, file);
    } else if (file.mode == Mode::marker_block) {
      append_block(path, file);
    } else if (holder != Holder::us) {
      file.mode == Mode::seed     ? keep_seed(path, file)
      : holder == Holder::partner ? join_file(path, file)
                                  : skip(path, "a file of yours is in its place");
    }
  }

  const Setup& setup_;
  Records files_;
  Records ours_;
  Records theirs_;  // those of the other packs
  const RelPath usual_rules_{bundle::kExecRulesFile};
  RelPath rules_ = usual_rules_;
  std::string form_;
  Survey result_;
};

}  // namespace

Look look_at(const Setup& setup, const RelPath& path) {
  RelPath part;
  for (const std::string_view name : split(path.str(), '/')) {
    part = part / name;
    const os::Kind kind = os::status(setup.in_project(part)).kind;
    if (kind == os::Kind::missing) {
      return {.missing = part};
    }
    if (kind != (part == path ? os::Kind::file : os::Kind::directory)) {
      return {.obstacle = part.str() + (kind == os::Kind::link ? " is a link"
                                        : part == path         ? " is not a plain file"
                                                               : " is not a folder")};
    }
  }
  return {};
}

Survey survey_project(const Setup& setup) { return Surveyor(setup).run(); }

}  // namespace ccgs::runner
