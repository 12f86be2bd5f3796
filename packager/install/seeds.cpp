#include "install/seeds.h"

#include <fmt/core.h>

#include "install/fit_git.h"
#include "os/source_tree.h"
#include "translate/rewriter.h"
#include "util/hash.h"
#include "util/unicode.h"

namespace ccgs::install {
namespace {

/// Empty if nothing is there. A folder on the way that cannot be entered may hide the file, so that throws too.
std::optional<File> read_copy(os::SourceTree& project, const RelPath& path) {
  for (RelPath step = path; !step.is_root(); step = step.parent()) {
    if (const os::SourceTree::Entry* entry = project.find(step); entry != nullptr && entry->problem) {
      Diagnostic problem = *entry->problem;
      if (problem.code == "link-leaves-source") {
        problem.message = "this link leads outside the project";
      }
      throw Failure(std::move(problem));
    }
  }
  return project.find(path) == nullptr ? std::nullopt : std::optional(project.read(path));
}

class PersonalSeeds {
 public:
  PersonalSeeds(plan::WantedPack& wanted, const bundle::Descriptor& pack, const os::Path& project,
                Diagnostics& diagnostics)
      : wanted_(wanted),
        project_(project),
        tree_(project),
        vocabulary_(translate::vocabulary_of(pack)),
        diagnostics_(diagnostics) {}

  void add(const RelPath& seed, const bundle::ClaudeCopy& copy) {
    const RelPath source(copy.path);
    plan::WantedFile& wanted = wanted_.files.at(seed);
    or_warn(seed, [&] {
      const auto file = read_copy(tree_, source);
      if (file && sha256_hex(clean_text(file->bytes())) != copy.sha256) {
        wanted.file = translated(source, *file);
        wanted.seed_text = plan::SeedText::user;
      }
      wanted.copy_of = file ? source : RelPath();
    });
    if (seed.name() == "MEMORY.md" && seed.parent().is_under(RelPath(bundle::kAgentMemory))) {
      or_warn(seed, [&] { add_folder(source.parent(), seed.parent()); });
    }
  }

 private:
  /// It warns only while the seed is new, since a copy that cannot be read would otherwise be named in every run.
  template <typename Work>
  void or_warn(const RelPath& seed, Work work) {
    try {
      work();
    } catch (const Failure& failure) {
      if (!is_absent(seed)) {
        return;
      }
      diagnostics_.warning({.code = "claude-copy-unused",
                            .place = failure.diagnostic().place,
                            .message = "your Claude Code copy is not carried over",
                            .hint = "copy over by hand what you want to keep",
                            .notes = {failure.diagnostic().message}});
    }
  }

  [[nodiscard]] bool is_absent(const RelPath& path) const {
    return os::status(project_ / path.str()).kind == os::Kind::missing;
  }

  [[nodiscard]] File translated(const RelPath& source, const File& file) const {
    const std::string text = clean_text(file.bytes());
    const auto kind = translate::text_kind(source, text);
    if (kind && !is_text(text)) {
      throw Failure({.code = "not-utf8", .place = {source.str()}, .message = "this file is not UTF-8 text"});
    }
    return kind ? File(translate::rewrite(text, *kind, vocabulary_, {translate::Speaker::document, source}).text,
                       file.executable())
                : file;
  }

  /// `MEMORY.md` is only an index of the files beside it.
  void add_folder(const RelPath& source, const RelPath& target) {
    for (const os::SourceTree::Entry& entry : tree_.list(source)) {
      const RelPath path = target / entry.path.name();
      if (entry.is_folder && !entry.target) {
        add_folder(entry.path, path);
      } else if (!wanted_.files.contains(path) && !path.name().starts_with('.')) {
        or_warn(path, [&] {
          wanted_.files[path] = {.mode = install::Mode::seed,
                                 .file = translated(entry.path, tree_.read(entry.path)),
                                 .seed_text = plan::SeedText::user_extra,
                                 .copy_of = entry.path,
                                 .may_have_copy = true};
        });
      }
    }
  }

  plan::WantedPack& wanted_;
  os::Path project_;
  os::SourceTree tree_;
  translate::Vocabulary vocabulary_;
  Diagnostics& diagnostics_;
};

}  // namespace

void add_personal_seeds(plan::WantedPack& wanted, const bundle::Descriptor& pack, const os::Path& project,
                        Diagnostics& diagnostics) {
  if (os::target_status(project).kind != os::Kind::directory) {
    return;
  }
  PersonalSeeds seeds(wanted, pack, project, diagnostics);
  for (const auto& [path, copy] : pack.seeds) {
    if (!copy.path.empty() && wanted.files.contains(RelPath(path))) {
      seeds.add(RelPath(path), copy);
    }
  }
}

void withhold_seeds(plan::WantedPack& wanted, const bundle::Descriptor& pack, const os::Path& project,
                    const bundle::InstallManifest& installed, Diagnostics& diagnostics) {
  const auto known = installed.packs.find(pack.pack);
  for (const model::Withholding& rule : pack.withholdings) {
    const auto seed = wanted.files.find(rule.starter);
    if (seed == wanted.files.end()) {
      continue;
    }
    if (os::status(project / rule.starter.str()).kind != os::Kind::missing) {
      // The project may have made it since, and the manifest must not change for that.
      const bool is_ours = known != installed.packs.end() && known->second.files.contains(rule.starter);
      seed->second.seed_text = is_ours ? seed->second.seed_text : plan::SeedText::user_unlisted;
      continue;
    }
    const os::Path sign = project / rule.sign.str();
    if (os::target_status(sign).kind == os::Kind::file &&
        (rule.unfilled.empty() || !contains(os::read_file(sign).bytes(), rule.unfilled))) {
      wanted.files.erase(seed);
      diagnostics.note({.code = "starter-withheld",
                        .place = {sign.string()},
                        .message = fmt::format("this holds the project's settings, so `{}` is not added: it would "
                                               "take their place",
                                               rule.starter.str())});
    }
  }
}

void spare_deleted_seeds(plan::WantedPack& wanted, const std::string& pack, const os::Path& project,
                         const bundle::InstallManifest& installed) {
  const auto known = installed.packs.find(pack);
  std::set<RelPath> missing;
  for (const auto& [path, file] : wanted.files) {
    if (file.mode == Mode::seed && known != installed.packs.end() && known->second.files.contains(path) &&
        os::is_missing(project / path.str())) {
      missing.insert(path);
    }
  }
  if (missing.empty()) {
    return;
  }
  const auto ignored = ProjectGit(project).ignored(missing);
  for (const RelPath& path : missing) {
    wanted.files.at(path).is_deleted = !ignored.contains(path);
  }
}

}  // namespace ccgs::install
