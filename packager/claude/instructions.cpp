#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "claude/assets.h"
#include "claude/excluded_instructions.h"
#include "claude/ignored_files.h"
#include "edit/marker_block.h"
#include "model/imports.h"
#include "util/glob.h"
#include "util/unicode.h"

namespace ccgs::claude {
namespace {

// Fitting imports into the instruction budget takes time that grows with the cube of their number.
constexpr std::size_t kMaxImportsInFile = 100;

/// Leaves out a CLAUDE.md or a rule that Claude Code does not load, and says whether it did.
bool drop_if_excluded(Reading& reading, const RelPath& file) {
  const bool is_excluded = is_excluded_instruction(reading, file);
  if (is_excluded) {
    reading.drop(file, "`claudeMdExcludes` names it, so Claude Code does not load it either.", std::nullopt);
  }
  return is_excluded;
}

/// The text of `file`, in which an import of an excluded file is gone, or is a plain path inside a sentence.
std::string without_excluded_imports(Reading& reading, const RelPath& file, const std::string& text) {
  if (reading.instruction_excludes.empty() || reading.pack.verbatim.contains(file)) {
    return text;
  }
  std::string kept;
  std::size_t copied = 0;
  for (const model::Mention& mention : model::find_mentions(text, CodeMap(text))) {
    const auto target = file.parent().resolve(mention.target);
    if (target && reading.source.has_file(*target) && is_excluded_instruction(reading, *target)) {
      kept.append(text, copied, mention.begin - copied);
      copied = mention.is_alone ? mention.end : mention.begin + 1;
    }
  }
  return kept.append(text, copied);
}

/// Keeps the files that the instructions and rules import, as far as Claude Code follows imports.
class ImportWalk {
 public:
  explicit ImportWalk(Reading& reading) : reading_(reading) {}

  void run() {
    for (const model::Instructions& instructions : reading_.pack.instructions) {
      queue_.push_back({instructions.source, instructions.text});
    }
    for (const model::Rule& rule : reading_.pack.rules) {
      queue_.push_back({rule.source, rule.text});
    }
    for (; !queue_.empty(); queue_.pop_front()) {
      const Importer& importer = queue_.front();
      for (const model::Mention& mention : imports_of(importer)) {
        reading_.diagnostics.attempt([&] { follow(importer, mention); });
      }
    }
  }

 private:
  struct Importer {
    RelPath file;
    model::Text text;
    int hops = 0;
  };

  static Place place_of(const Importer& importer, const model::Mention& mention) {
    return {importer.text.origin.file, importer.text.origin.line + line_at(importer.text.body, mention.begin) - 1};
  }

  static std::optional<RelPath> target_of(const Importer& importer, const model::Mention& mention) {
    return mention.target.starts_with('~') ? std::nullopt : importer.file.parent().resolve(mention.target);
  }

  /// The mentions that mean a file.
  std::vector<model::Mention> imports_of(const Importer& importer) {
    std::vector<model::Mention> imports;
    for (const model::Mention& mention : model::find_mentions(importer.text.body, CodeMap(importer.text.body))) {
      reading_.diagnostics.attempt([&] {
        const auto target = target_of(importer, mention);
        if (model::looks_like_file(mention.target) || (target && reading_.source.has_file(*target))) {
          imports.push_back(mention);
        }
      });
      if (imports.size() > kMaxImportsInFile) {
        reading_.diagnostics.error({.code = "too-many-imports",
                                    .place = place_of(importer, mention),
                                    .message = fmt::format("this file has more than {} imports", kMaxImportsInFile),
                                    .hint = "join the imported files, or spread the imports over several files"});
        return {};
      }
    }
    return imports;
  }

  void follow(const Importer& importer, const model::Mention& mention) {
    const Place place = place_of(importer, mention);
    const auto target = target_of(importer, mention);
    if (!target || !reading_.source.has_file(*target)) {
      if (target && reading_.source.hidden_kind(*target) == os::Kind::file) {
        reading_.diagnostics.add(ignored_file(*target, reading_.place({}).file, "the pack names it"));
      }
      warn(place, "dangling-import",
           fmt::format("the import `{}` {}", mention.target, target ? "does not exist" : "is outside the source"));
      return;
    }
    if (is_excluded_instruction(reading_, *target)) {
      return;
    }
    if (importer.hops == model::kMaxImportHops && !seen_.contains(*target)) {
      warn(place, "import-too-deep",
           fmt::format("the import `{}` is more than {} hops away", mention.target, importer.hops));
      return;
    }
    if (!seen_.insert(*target).second || reading_.is_taken(*target)) {
      return;
    }
    add_document(reading_, *target, role_of(*target));
    auto& documents = reading_.pack.documents;
    if (!documents.empty() && documents.back().source == *target && target->extension() == ".md") {
      const Place origin{reading_.place(*target).file, 1};
      const std::string text = decode_text(documents.back().file.bytes(), origin.file);
      const std::string kept = without_excluded_imports(reading_, *target, text);
      if (kept != text) {
        documents.back().file = File(kept);
      }
      queue_.push_back({*target, {kept, origin}, importer.hops + 1});
    }
  }

  [[nodiscard]] model::Role role_of(const RelPath& path) const {
    if (path.is_under(RelPath(".claude"))) {
      return model::Role::project_support;
    }
    return any_glob_matches(reading_.settings.starters, path) ? model::Role::starter : model::Role::imported;
  }

  void warn(const Place& place, DiagnosticCode code, const std::string& cause) {
    reading_.diagnostics.warning({.code = code,
                                  .place = place,
                                  .message = cause + ", so the model is only told to read it if it is there",
                                  .hint = "import a file of the source directly, or remove the import"});
  }

  Reading& reading_;
  std::deque<Importer> queue_;
  std::set<RelPath> seen_;
};

}  // namespace

void read_rules(Reading& reading) {
  const auto folder = reading.find(".claude/rules");
  for (const RelPath& file : folder ? reading.files_under(*folder) : std::vector<RelPath>()) {
    const auto page =
        file.extension() == ".md" && !drop_if_excluded(reading, file) ? reading.take_page(file) : std::nullopt;
    if (page) {
      const bool always = page->flag("alwaysApply", reading.diagnostics).value_or(false);
      Strings globs = always ? Strings() : page->list(page->has("paths") ? "paths" : "globs");
      model::Text text = page->body();
      text.body = without_excluded_imports(reading, file, text.body);
      reading.pack.rules.push_back(
          {file.relative_to(*folder).value_or(RelPath(file.name())), std::move(globs), file, std::move(text)});
    }
  }
}

void read_instructions(Reading& reading) {
  std::vector<RelPath> files = reading.all_files();
  std::erase_if(files, [&](const RelPath& file) {
    const bool in_claude_folder = contains("/" + file.parent().parent().str() + "/", "/.claude/");
    // A page such as `docs/models/claude.md` is about Claude, not for it.
    const bool is_named =
        file.name() == "CLAUDE.md" ||
        (to_lower(file.name()) == "claude.md" && (file.parent().is_root() || file.parent().name() == ".claude"));
    return !is_named || in_claude_folder || reading.is_taken(file);
  });
  std::ranges::stable_sort(files, {}, [](const RelPath& file) { return file.parent(); });
  for (const RelPath& file : files) {
    if (const auto text = drop_if_excluded(reading, file) ? std::nullopt : reading.take_text(file)) {
      const RelPath folder = file.parent().name() == ".claude" ? file.parent().parent() : file.parent();
      // CLAUDE.md is often a link to the AGENTS.md that an earlier export wrote into.
      const std::string body = without_excluded_imports(reading, file, edit::without_pack_blocks(*text));
      reading.pack.instructions.push_back({folder, file, {body, {reading.place(file).file, 1}}});
    }
  }
  ImportWalk(reading).run();
}

}  // namespace ccgs::claude
