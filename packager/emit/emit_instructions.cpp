#include <fmt/core.h>

#include <algorithm>

#include "bundle/page_imports.h"
#include "edit/marker_block.h"
#include "emit/emission.h"
#include "model/shared_instructions.h"
#include "translate/markers.h"
#include "translate/script_reach.h"
#include "util/glob.h"
#include "util/markdown.h"
#include "util/unicode.h"

namespace ccgs::emit {
namespace {

Strings globs_of(const Emission& emission, const model::Rule& rule) {
  return list_of(rule.globs, [&](const std::string& glob) {
    return translate::rewrite(glob, translate::TextKind::script, emission.vocabulary).text;
  });
}

std::string scope_of(const Emission& emission, const model::Rule& rule) {
  return join(list_of(globs_of(emission, rule), code_span), ", ");
}

/// The folder whose every file a rule covers, if that is all it covers and the rule is to join its `AGENTS.md`.
std::optional<RelPath> folder_of(const Emission& emission, const model::Rule& rule) {
  const RelPath base = rule.globs.size() == 1 ? glob_base(rule.globs.front()) : RelPath();
  if (!emission.settings.nested_rules || base.is_root() || base.str().starts_with('.')) {
    return std::nullopt;
  }
  const std::string& glob = rule.globs.front();
  return glob == base.str() + "/**" || glob == base.str() + "/**/*" ? std::optional(base) : std::nullopt;
}

/// The comments by which a skill or a script finds a place in the instructions. Claude Code hides any other.
class Markers {
 public:
  explicit Markers(const model::Pack& pack) {
    const auto offer = [&](std::string_view text) {
      if (contains(text, "CLAUDE.md")) {
        users_.push_back(text);
      }
    };
    for (const model::Skill& skill : pack.skills) {
      offer(skill.text.body);
      std::ranges::for_each(skill.files, [&](const auto& file) { offer(file.second.bytes()); });
    }
    std::ranges::for_each(pack.agents, [&](const model::Agent& agent) { offer(agent.text.body); });
    for (const model::Document& document : pack.documents) {
      offer(translate::is_script(document.source, document.file.bytes()) ? document.file.bytes() : std::string_view());
    }
  }

  [[nodiscard]] bool has(std::string_view comment) {
    const std::string_view inside = trim(comment.substr(std::string_view("<!--").size()));
    const std::string_view name(inside.begin(),
                                std::ranges::find_if(inside, [](char c) { return !is_word(c) && c != '-'; }));
    const bool is_label =
        name.size() > 2 && is_word(name.front()) && is_word(name.back()) && contains_any(name, {"-", "_"});
    // Each look can go through the whole pack.
    constexpr int kMostLooks = 200;
    return ++looks_ <= kMostLooks && std::ranges::any_of(users_, [&](std::string_view text) {
      return contains(text, is_label ? name : comment);
    });
  }

 private:
  std::vector<std::string_view> users_;
  int looks_ = 0;
};

constexpr std::size_t kDeepestHeading = 6;

/// The level of each `#` heading, by its offset.
std::map<std::size_t, std::size_t> headings_of(std::string_view markdown) {
  const CodeMap code(markdown);
  std::map<std::size_t, std::size_t> headings;
  std::size_t offset = 0;
  for (const std::string_view line : split(markdown, '\n')) {
    const std::size_t level = line.find_first_not_of('#');
    if (level >= 1 && level <= kDeepestHeading && line[level] == ' ' && code.at(offset) == nullptr) {
      headings.emplace(offset, level);
    }
    offset += line.size() + 1;
  }
  return headings;
}

/// `imported` with its headings below the last one of `before`, so that its title does not claim the text after it.
std::string nested(std::string imported, std::string_view before) {
  const auto outer = headings_of(before);
  const auto inner = headings_of(imported);
  if (outer.empty() || inner.empty()) {
    return imported;
  }
  const std::size_t wanted = outer.rbegin()->second + 1;
  const std::size_t shift = wanted - std::min(wanted, inner.begin()->second);
  for (auto heading = inner.rbegin(); heading != inner.rend(); ++heading) {
    imported.insert(heading->first, std::min(shift, kDeepestHeading - heading->second), '#');
  }
  return imported;
}

/// Keeps imported pages, which are translated on their own, out of the translation of the text around them.
class HeldTexts {
 public:
  /// Returns what stands for `text` until `put_back`.
  std::string hold(std::string_view text) {
    texts_.emplace_back(text);
    return fmt::format("{0}{1}{0}", kEdge, texts_.size() - 1);
  }

  [[nodiscard]] std::string put_back(std::string_view translated) const {
    std::string text;
    bool is_inside = false;
    for (const std::string_view piece : split(translated, kEdge)) {
      text += is_inside ? std::string_view(texts_.at(static_cast<std::size_t>(parse_int(piece).value_or(0)))) : piece;
      is_inside = !is_inside && !texts_.empty();
    }
    return text;
  }

 private:
  static constexpr char kEdge = '\0';  // no page that is read holds one
  Strings texts_;
};

/// One AGENTS.md block. Codex cuts instructions past its budget without a word, so what does not fit goes to files.
class InstructionsBlock {
 public:
  InstructionsBlock(Emission& emission, RelPath folder, std::size_t budget)
      : emission_(emission),
        folder_(std::move(folder)),
        budget_(budget - edit::marker_block(emission.name(), "").size()) {}

  void add_text(const RelPath& source, const model::Text& text, Markers& markers) {
    const auto keeps = [&](std::string_view comment) {
      return translate::is_passage_marker(comment) || markers.has(comment);
    };
    texts_.push_back(
        {source, {is_verbatim(source) ? text.body : without_block_comments(text.body, keeps), text.origin}});
  }

  /// A rule with no paths is always loaded, like an import.
  void add_standing_rule(const model::Rule& rule) { standing_rules_.push_back(&rule); }

  /// `ending` is kept whole.
  void write(const std::string& ending) {
    budget_ -= std::min(budget_ / 2, ending.size());
    // A CLAUDE.md that is little more than an import takes all of it that fits.
    const std::size_t plain_size = render().text.size();
    const std::size_t largest_inlined = plain_size < kTrivialText ? budget_ : budget_ / 4;
    // The table of hooks has the hash of each page that is inlined, so editing one would change a plugin.
    const bool inlines = !emission_.enforces || !is_for_one_project(emission_);
    for (const auto& [source, size] : inlines ? candidates() : decltype(candidates())()) {
      // Each try renders the block, so none is made for a block that is too long already.
      if (plain_size <= budget_ && size <= largest_inlined && inlined_.insert(source).second &&
          render().text.size() > budget_) {
        inlined_.erase(source);
      }
    }
    const std::string text = render().text;
    const std::string body = fitted(text + (emission_.enforces ? "" : further_imports(text))) + ending;
    emission_.add_block(folder_ / "AGENTS.md", body);
    add_to_table(body);
  }

  [[nodiscard]] translate::Rewritten render() {
    translate::Rewritten block;
    for (const InstructionsPart& part : texts_) {
      HeldTexts held;
      const translate::Rewritten page =
          translated(part.source, is_verbatim(part.source) ? part.text.body : with_imports_held(part, held));
      block.text += std::string(trim(held.put_back(page.text))) + "\n\n";
      block.notes.insert(page.notes.begin(), page.notes.end());
    }
    for (const model::Rule* rule : standing_rules_) {
      block.text += inlined_.contains(rule->source)
                        ? inlined(rule->source, rule->text.body)
                        : translate::import_pointer({.is_alone = true}, translate::Placement::of(*rule).str(), true);
      block.text += "\n\n";
    }
    for (const auto& [source, page] : pages_) {
      block.notes.insert(page.notes.begin(), page.notes.end());
    }
    return block;
  }

 private:
  static constexpr std::size_t kTrivialText = 512;

  struct InstructionsPart {
    RelPath source;
    model::Text text;
  };

  [[nodiscard]] bool is_verbatim(const RelPath& source) const { return emission_.pack.verbatim.contains(source); }

  /// A page as a part of the block. A verbatim one keeps its imports, and the pointers for them follow it.
  [[nodiscard]] translate::Rewritten translated(const RelPath& source, std::string_view page) const {
    translate::Rewritten result = emission_.translate(
        trim_end(page), {.speaker = translate::Speaker::document, .path = source, .target = folder_ / "AGENTS.md"});
    for (const model::Mention& mention :
         is_verbatim(source) ? model::find_mentions(page, CodeMap(page)) : std::vector<model::Mention>()) {
      const auto path = source.parent().resolve(mention.target);
      if (const auto target = path ? emission_.vocabulary.placement.of_document(*path) : std::nullopt) {
        result.text += "\n\n" + translate::import_pointer({.is_alone = true}, target->str(), true);
      }
    }
    return result;
  }

  [[nodiscard]] std::string inlined(const RelPath& source, std::string_view page) {
    if (!pages_.contains(source)) {
      pages_.emplace(source, translated(source, page));
    }
    return std::string(trim(pages_.at(source).text));
  }

  /// The source's AGENTS.md of this block's folder, if that is what `mention` imports.
  [[nodiscard]] const model::Document* shared_text(const InstructionsPart& part, const model::Mention& mention) const {
    const RelPath path = folder_ / "AGENTS.md";
    const auto& documents = emission_.pack.documents;
    const auto found = part.source.parent().resolve(mention.target) == path
                           ? std::ranges::find(documents, path, &model::Document::source)
                           : documents.end();
    return found == documents.end() ? nullptr : &*found;
  }

  /// Whether the block will be in the very file that `document` was read from.
  [[nodiscard]] bool is_loaded_already(const model::Document& document) const {
    return emission_.settings.stays_in_project && document.origin.file == document.source.str();
  }

  /// What takes the place of an import, or nothing if the usual pointer does.
  [[nodiscard]] std::optional<std::string> imported(const InstructionsPart& part, const model::Mention& mention) {
    const model::Document* shared = shared_text(part, mention);
    if (shared != nullptr && is_loaded_already(*shared)) {
      return mention.is_alone ? "" : code_span(shared->source.str());
    }
    std::optional<std::string> text;
    if (const model::Document* document = inlinable(part, mention);
        document != nullptr && inlined_.contains(document->source)) {
      const std::string page = clean_text(document->file.bytes());
      text = nested(
          inlined(document->source,
                  is_verbatim(document->source) ? page : without_block_comments(page, translate::is_passage_marker)),
          std::string_view(part.text.body).substr(0, mention.begin));
    }
    if (shared == nullptr || !mention.is_alone) {
      return text;
    }
    const std::string pointer =
        translate::import_pointer(mention, emission_.vocabulary.placement.of(*shared).str(), true);
    return model::shared_passage(text.value_or(pointer), shared->file.bytes());
  }

  /// Workflows rewrite a seed, so a copy of it here would go stale. They also look for the line under a marker.
  [[nodiscard]] const model::Document* inlinable(const InstructionsPart& part, const model::Mention& mention) const {
    const bool is_marked = trim_end(std::string_view(part.text.body).substr(0, mention.begin)).ends_with("-->");
    const auto path = mention.is_alone && !is_marked ? part.source.parent().resolve(mention.target) : std::nullopt;
    const auto& documents = emission_.pack.documents;
    const auto found = path ? std::ranges::find(documents, *path, &model::Document::source) : documents.end();
    const bool is_page = found != documents.end() && found->source.extension() == ".md" && is_text(found->file.bytes());
    return is_page && !found->is_seed ? &*found : nullptr;
  }

  [[nodiscard]] std::vector<std::pair<RelPath, std::size_t>> candidates() const {
    std::vector<std::pair<RelPath, std::size_t>> found;
    for (const InstructionsPart& part : texts_) {
      for (const model::Mention& mention : model::find_mentions(part.text.body, CodeMap(part.text.body))) {
        if (const model::Document* document = inlinable(part, mention)) {
          found.emplace_back(document->source, clean_text(document->file.bytes()).size());
        }
      }
    }
    for (const model::Rule* rule : standing_rules_) {
      found.emplace_back(rule->source, rule->text.body.size());
    }
    return found;
  }

  [[nodiscard]] std::string with_imports_held(const InstructionsPart& part, HeldTexts& held) {
    const std::string_view original = part.text.body;
    std::string text;
    std::size_t copied = 0;
    for (const model::Mention& mention : model::find_mentions(original, CodeMap(original))) {
      if (const auto replacement = imported(part, mention)) {
        text.append(original.substr(copied, mention.begin - copied)).append(held.hold(*replacement));
        copied = mention.end;
      }
    }
    return text.append(original.substr(copied));
  }

  /// Where a loose install has the pages that the block holds.
  [[nodiscard]] std::set<std::string> inlined_files() const {
    std::set<std::string> files;
    for (const RelPath& source : inlined_) {
      files.insert(emission_.vocabulary.placement.of_file(source).value_or(source).str());
    }
    return files;
  }

  [[nodiscard]] std::vector<bundle::ImportedPage> pages_behind(std::string_view text) const {
    std::set<std::string> known = inlined_files();
    known.insert((folder_ / "AGENTS.md").str());
    return bundle::pages_imported_by(text, known, [&](const std::string& path) {
      const File* file = find_file(emission_.out.project, RelPath(path));
      return std::optional(file == nullptr || !is_text(file->bytes()) ? "" : file->bytes());
    });
  }

  /// With no hook to bring them, the imports of imports and those inside a sentence follow the text, as far as they
  /// fit.
  [[nodiscard]] std::string further_imports(const std::string& text) const {
    const std::string heading = "## Imported files\n\nThese files are given here, so you need not open them.\n\n";
    std::string sections;
    for (const bundle::ImportedPage& page : pages_behind(text)) {
      const std::string section = bundle::page_section(page) + "\n\n";
      if (!page.text.empty() && !emission_.out.descriptor.seeds.contains(page.path) && section.size() <= budget_ / 4 &&
          text.size() + heading.size() + sections.size() + section.size() <= budget_) {
        sections += section;
      } else if (!page.text.empty()) {
        emission_.record(
            texts_.empty() ? standing_rules_.front()->text.origin : texts_.front().text.origin, "",
            model::Fate::approximated, "",
            fmt::format("An import that is large, or that workflows rewrite, is only pointed to. {}", kWouldEnforce),
            "The model must open it itself.");
      }
    }
    return sections.empty() ? "" : heading + sections;
  }

  void add_to_table(const std::string& body) const {
    bundle::InstructionsEntry entry{.file = (folder_ / "AGENTS.md").str()};
    for (const std::string& path : inlined_files()) {
      if (const File* file = find_file(emission_.out.project, RelPath(path))) {
        entry.inlined[path] = bundle::page_hash(file->bytes());
      }
    }
    if (!folder_.is_root()) {
      entry.globs = {glob_for(folder_.str()) + "/**"};
    }
    const bool may_import = is_for_one_project(emission_) || !entry.inlined.empty() ||
                            emission_.notes_in_use.contains("imports") || !pages_behind(body).empty();
    if (emission_.enforces && (!folder_.is_root() || may_import)) {
      emission_.table.instructions.push_back(std::move(entry));
    }
  }

  /// Cuts between paragraphs and outside code, and sends the model on to the rest.
  [[nodiscard]] std::string fitted(const std::string& text) {
    if (text.size() <= budget_) {
      return text;
    }
    const RelPath rest = bundle::continuation_file(emission_.name(), folder_);
    const std::string pointer =
        fmt::format("These instructions go on in {}. Read it before you start work.\n\n", code_span(rest.str()));
    const CodeMap code(text);
    std::size_t cut = budget_ - std::min(budget_, pointer.size() + 2);
    while (cut > 0 && (text.compare(cut, 2, "\n\n") != 0 || code.at(cut) != nullptr)) {
      --cut;
    }
    emission_.add_to_project(rest, emission_.marked(rest, File(std::string(trim(text.substr(cut))) + "\n")));
    for (const InstructionsPart& part : texts_) {
      emission_.record(part.text.origin, "", model::Fate::approximated, "",
                       fmt::format("It passes the instruction budget, so its end is in {}.", rest.str()),
                       emission_.enforces ? "A hook gives it to the model, once you approve the hooks."
                                          : "The model must read that file itself.");
    }
    return text.substr(0, cut) + "\n\n" + pointer;
  }

  Emission& emission_;
  RelPath folder_;
  std::size_t budget_;
  std::vector<InstructionsPart> texts_;
  std::vector<const model::Rule*> standing_rules_;
  std::set<RelPath> inlined_;
  std::map<RelPath, translate::Rewritten> pages_;  // each that was tried, as the block renders many times
};

void emit_rule_file(Emission& emission, const model::Rule& rule) {
  const std::string scope =
      rule.globs.empty() ? "" : fmt::format("This rule applies only to {}.\n\n", scope_of(emission, rule));
  translate::Rewritten text = emission.translate(rule.text.body, {translate::Speaker::rule, rule.source});
  emission.remember(text, rule.text.origin);
  emission.notes_in_documents.merge(text.notes);
  const RelPath target = translate::Placement::of(rule);
  // The list of rules by path tells the scope of a verbatim one.
  emission.add_to_project(target,
                          emission.pack.verbatim.contains(rule.source)
                              ? File(rule.text.as_saved)
                              : emission.marked(target, File(scope + text.text)),
                          rule.text.origin);
}

void add_path_rule(Emission& emission, const model::Rule& rule) {
  if (!emission.enforces) {
    emission.record(
        rule.text.origin, "", model::Fate::approximated, "",
        fmt::format("Codex loads no rule when a file is read, so the root AGENTS.md lists this one by path. {}",
                    kWouldEnforce),
        "The model must open it itself.");
    return;
  }
  emission.record(rule.text.origin, "", model::Fate::rewritten, "",
                  "A hook gives it to the model at the first read or change of a file that matches.");
  if (!folder_of(emission, rule)) {
    const Strings globs = globs_of(emission, rule);
    std::ranges::for_each(globs, [&](const std::string& glob) { check_glob(glob, rule.text.origin); });
    emission.table.instructions.push_back({translate::Placement::of(rule).str(), globs});
  }
}

std::string path_index(const Emission& emission, const std::map<RelPath, InstructionsBlock>& blocks) {
  std::string rows;
  for (const auto& [folder, block] : blocks) {
    if (!folder.is_root()) {
      rows += fmt::format("- {}: {}\n", code_span(folder.str() + "/**"), code_span((folder / "AGENTS.md").str()));
    }
  }
  for (const model::Rule& rule : emission.pack.rules) {
    if (!rule.globs.empty() && !folder_of(emission, rule)) {
      rows += fmt::format("- {}: {}\n", scope_of(emission, rule), code_span(translate::Placement::of(rule).str()));
    }
  }
  if (std::ranges::any_of(emission.pack.rules,
                          [&](const auto& rule) { return folder_of(emission, rule).has_value(); })) {
    rows +=
        "\nAn `AGENTS.md` is instructions, never content. Leave it out when you count or review a folder's files, and "
        "treat a folder that holds nothing else as absent.\n";
  }
  const char* const lead =
      emission.enforces ? "A hook gives you each of these when you first read or change a file that matches. If none "
                          "came, read it yourself."
                        : "Codex does not load these for you. Before you read or change a file that matches a pattern, "
                          "read the file named beside it.";
  return rows.empty() ? ""
                      : fmt::format("## Rules by path\n\n{} Each applies only to its pattern.\n\n{}\n", lead, rows);
}

std::string root_ending(Emission& emission, std::map<RelPath, InstructionsBlock>& blocks) {
  translate::Rewritten appendix = emission.translate(trim(emission.settings.instruction_appendix));
  std::set<std::string> notes = emission.notes_in_documents;
  notes.merge(appendix.notes);
  for (auto& [folder, block] : blocks) {
    notes.merge(block.render().notes);
  }
  // The notes on arguments and on the skill's folder make sense only inside a skill.
  notes.erase("arguments");
  notes.erase("skill-dir");
  notes.erase("own-files");
  if (emission.is_plugin() && emission.pack.scope == model::Scope::project &&
      std::ranges::any_of(emission.pack.skills, &model::Skill::model_invocable)) {
    notes.insert("needs-plugin");
  }
  const std::string conventions = emission.notes_text(notes);
  return (appendix.text.empty() ? "" : appendix.text + "\n\n") + path_index(emission, blocks) +
         (conventions.empty() ? "" : "## Working in Codex\n\n" + conventions);
}

}  // namespace

void emit_instructions(Emission& emission) {
  const auto budget = static_cast<std::size_t>(emission.settings.instruction_bytes);
  std::map<RelPath, InstructionsBlock> blocks;
  Markers markers(emission.pack);
  const auto block_in = [&](const RelPath& folder) -> InstructionsBlock& {
    return blocks.try_emplace(folder, emission, folder, folder.is_root() ? budget : budget / 2).first->second;
  };
  for (const model::Instructions& instructions : emission.pack.instructions) {
    block_in(instructions.folder).add_text(instructions.source, instructions.text, markers);
    // The block drops comments, so the whole text is translated too, for the lines of its paths and changes.
    const translate::TextSource source{.speaker = translate::Speaker::document,
                                       .path = instructions.source,
                                       .target = instructions.folder / "AGENTS.md"};
    emission.remember(emission.translate(instructions.text.body, source), instructions.text.origin);
    emission.record_file(instructions.text.origin, instructions.folder / "AGENTS.md", true);
    if (!instructions.folder.is_root() && !emission.enforces) {
      emission.record(instructions.text.origin, "", model::Fate::approximated, "",
                      fmt::format("Codex loads no file below the folder that it starts in. {}", kWouldEnforce),
                      "The model must open it itself.");
    }
  }
  for (const model::Rule& rule : emission.pack.rules) {
    if (const auto folder = folder_of(emission, rule)) {
      block_in(*folder).add_text(rule.source, rule.text, markers);
    }
    emit_rule_file(emission, rule);
    emission.record_file(rule.text.origin, translate::Placement::of(rule), true);
    if (rule.globs.empty()) {
      block_in({}).add_standing_rule(rule);
    } else {
      add_path_rule(emission, rule);
    }
  }
  if (!blocks.empty() || !emission.pack.rules.empty() || !emission.settings.instruction_appendix.empty()) {
    block_in({});
  }
  const std::string ending = root_ending(emission, blocks);
  for (auto& [folder, block] : blocks) {
    block.write(folder.is_root() ? ending : "");
  }
}

}  // namespace ccgs::emit
