#include "plan/plan.h"

#include <algorithm>
#include <array>
#include <utility>

#include "edit/line_edit.h"
#include "plan/git_rules.h"
#include "plan/planning.h"

namespace ccgs::plan {
namespace {

class Planner {
 public:
  Planner(const PlanRequest& request, const bundle::InstallManifest& installed, const Snapshot& actual,
          Diagnostics& diagnostics)
      : installed_(installed), actual_(actual), planning_(request, installed, actual, diagnostics) {}

  Plan plan() && {
    const PlanRequest& request = planning_.request;
    // What goes is planned first, so that its place is free for any pack.
    for (const auto& [name, pack] : installed_.packs) {
      if (const auto wanted = request.wanted.find(name); wanted != request.wanted.end()) {
        retire(name, pack, wanted->second);
      } else if (has_item(request.leaving, name)) {
        retire(name, pack, {});
        planning_.manifest.packs.erase(name);
        attempt(bundle::merge_base_path(name), [&] {
          planning_.remove(bundle::merge_base_path(name));
          planning_.remove(base_archive_path(name));
          keep_ignoring(pack.untracked);
        });
      }
    }
    for (const auto& [name, wanted] : request.wanted) {
      place(name, wanted);
    }
    if (plan_.conflicts.empty()) {
      attempt(RelPath(bundle::kManifestFile), [&] { store(); });
    }
    std::ranges::sort(plan_.steps, {}, [](const Step& step) { return std::tie(step.path, step.pack); });
    plan_.manifest = std::move(planning_.manifest);
    return std::move(plan_);
  }

 private:
  template <typename Work>
  void attempt(const RelPath& path, Work&& work) {
    if (!planning_.diagnostics.attempt(std::forward<Work>(work))) {
      plan_.conflicts.push_back(path);
    }
  }

  /// Logs and private files outlive their pack, and must not reach the next commit because its rules are gone.
  void keep_ignoring(const std::set<RelPath>& untracked) {
    const auto stays = [&](const RelPath& file) {
      return !planning_.removes(file) && !has_item({".gitkeep", ".gitignore"}, file.name()) &&
             !file.is_under(RelPath(bundle::kManifestFolder));
    };
    for (const RelPath& path : untracked) {
      if (std::ranges::any_of(planning_.request.services.files_under(path), stays)) {
        const File* rules = planning_.file(ignore_file_of(path));
        std::string text = rules == nullptr ? "" : rules->bytes();
        if (std::ranges::count(split_lines(text), ignore_pattern(path)) == 0) {
          edit::insert_lines(text, text.size(), ignore_pattern(path) + "\n");
          planning_.write(ignore_file_of(path), File(text));
        }
      }
    }
  }

  void plan_path(const std::string& pack, const RelPath& path, bundle::Mode mode, const WantedFile* wanted) {
    constexpr std::array kPlanners = {plan_whole_file, plan_block, plan_entries, plan_seed};
    auto& records = planning_.manifest.packs[pack].files;
    const auto known = records.find(path);
    if (known != records.end()) {
      planning_.withdraw(pack, path, known->second);
    }
    NewRecord record;
    attempt(path, [&] {
      Step step{.path = path, .pack = pack, .mode = mode};
      try {
        if (wanted != nullptr) {
          clear_way(pack, path.parent());
        }
        record = kPlanners.at(static_cast<std::size_t>(mode))(
            planning_, {step, known == records.end() ? nullptr : &known->second, wanted});
      } catch (const Failure&) {
        // A link that forbids the write is the first cause, and no flag that another refusal offers gets past it.
        planning_.check_writable(path);
        throw;
      }
      plan_.steps.push_back(std::move(step));
    });
    if (record) {
      planning_.enter(pack, path, records.insert_or_assign(path, std::move(*record)).first->second);
    } else {
      records.erase(path);
    }
  }

  /// Deals with a file that stands where `folder`, or one above it, has to be.
  void clear_way(const std::string& pack, RelPath folder) {
    for (; !folder.is_root() && !actual_.folders.contains(folder); folder = folder.parent()) {
      if (planning_.file(folder) != nullptr) {
        Step step{.path = folder, .pack = pack, .action = Action::remove};
        take_over(planning_, step, "this file");
        planning_.remove(folder);
        plan_.steps.push_back(std::move(step));
      }
    }
  }

  void retire(const std::string& name, const bundle::InstalledPack& pack, const WantedPack& wanted) {
    for (const auto& [path, record] : pack.files) {
      if (const auto next = wanted.files.find(path); next == wanted.files.end() || next->second.mode != record.mode) {
        plan_path(name, path, record.mode, nullptr);
      }
    }
  }

  void place(const std::string& name, const WantedPack& wanted) {
    bundle::InstalledPack& pack = planning_.manifest.packs[name];
    pack.version = wanted.version;
    pack.layout = wanted.layout;
    pack.origin = wanted.origin;
    pack.untracked = wanted.untracked;
    pack.is_private = wanted.is_private;
    const std::string source = std::exchange(pack.lock, wanted.lock).source;
    // The same build from another place, as in a teammate's run or in CI, changes no file.
    if (const auto before = installed_.packs.find(name);
        before != installed_.packs.end() && before->second.lock.build == wanted.lock.build) {
      pack.lock.source = source;
    }
    for (const auto& [path, file] : wanted.files) {
      plan_path(name, path, file.mode, &file);
    }
  }

  void store_base(const std::string& name, const WantedPack& wanted) {
    MergeBase base = merge_base_of(wanted);
    // A seed's base is the text that it last took, which need not be the one on offer.
    const auto& records = planning_.manifest.packs.at(name).files;
    for (const auto& [path, file] : wanted.files) {
      const std::string taken = file.may_have_copy && records.contains(path) ? records.at(path).sha256 : "";
      if (file.may_have_copy && taken != file.file.sha256()) {
        base.erase({path, file.file.sha256()});
        if (const auto text = planning_.installed_text({.path = path, .pack = name}, taken)) {
          base.emplace(std::pair(path, taken), File(*text));
        }
      }
    }
    const File stored(merge_base_text(base));
    const File* present = planning_.file(bundle::merge_base_path(name));
    // The set-up skill and git spell the same texts with other bytes.
    if (present == nullptr || (present->bytes() != stored.bytes() && planning_.merge_base(name) != base)) {
      planning_.write(bundle::merge_base_path(name), stored);
    }
    planning_.remove(base_archive_path(name));
  }

  /// Records the folders that this Plan makes, and returns those that no installed file needs any more.
  std::vector<RelPath> track_folders() {
    bundle::InstallManifest& manifest = planning_.manifest;
    std::set<RelPath> needed;
    const auto need = [&](RelPath folder) {
      for (; !folder.is_root() && needed.insert(folder).second; folder = folder.parent()) {
        if (!actual_.folders.contains(folder)) {
          manifest.folders.insert(folder);
        }
      }
    };
    for (const auto& [name, pack] : manifest.packs) {
      need(RelPath(bundle::kManifestFolder));
      std::ranges::for_each(pack.files, [&](const auto& entry) { need(entry.first.parent()); });
    }
    std::vector<RelPath> spare;
    std::ranges::set_difference(manifest.folders, needed, std::back_inserter(spare));
    std::ranges::for_each(spare, [&](const RelPath& folder) { manifest.folders.erase(folder); });
    return spare;
  }

  void store() {
    std::vector<RelPath> spare = track_folders();
    if (planning_.manifest.packs.empty()) {
      planning_.remove(RelPath(bundle::kManifestFile));
    } else if (planning_.manifest != installed_) {
      planning_.write(RelPath(bundle::kManifestFile), File(bundle::manifest_text(planning_.manifest)));
    }
    for (const auto& [name, wanted] : planning_.request.wanted) {
      store_base(name, wanted);
    }
    plan_.changes = planning_.changes();
    plan_.changes.prune_folders = std::move(spare);
  }

  const bundle::InstallManifest& installed_;
  const Snapshot& actual_;
  Planning planning_;
  Plan plan_;
};

}  // namespace

WantedPack wanted_pack(const bundle::Descriptor& descriptor, const FileTree& project) {
  using enum bundle::Mode;
  WantedPack wanted{descriptor.version, name_of(descriptor.layout)};
  for (const auto& [path, file] : project) {
    const bundle::Mode mode = descriptor.seeds.contains(path.str())      ? seed
                              : has_item(descriptor.blocks, path.str())  ? marker_block
                              : has_item(descriptor.entries, path.str()) ? entries
                                                                         : whole_file;
    wanted.files.emplace(path,
                         WantedFile{.mode = mode,
                                    .file = file,
                                    .may_have_copy = mode == seed && !descriptor.seeds.at(path.str()).path.empty()});
  }
  for (const std::string& path : descriptor.untracked) {
    wanted.untracked.emplace(path);
  }
  return wanted;
}

std::set<RelPath> paths_of(const PlanRequest& request, const bundle::InstallManifest& installed) {
  std::set<RelPath> paths = {RelPath(bundle::kManifestFile), RelPath(kBackupsFolder) / ".gitignore"};
  const auto add = [&](const auto& packs) {
    for (const auto& [name, pack] : packs) {
      paths.insert({bundle::merge_base_path(name), base_archive_path(name)});
      std::ranges::transform(pack.untracked, std::inserter(paths, paths.end()), ignore_file_of);
      std::ranges::for_each(pack.files, [&](const auto& entry) { paths.insert(entry.first); });
    }
  };
  add(request.wanted);
  add(installed.packs);
  return paths;
}

Plan make_plan(const PlanRequest& request, const bundle::InstallManifest& installed, const Snapshot& actual,
               Diagnostics& diagnostics) {
  return Planner(request, installed, actual, diagnostics).plan();
}

const char* name_of(Action action) {
  constexpr std::array kNames = {"create", "update", "merge", "remove", "restore", "unchanged", "keep", "disown"};
  return kNames.at(static_cast<std::size_t>(action));
}

const char* name_of(Found found) {
  constexpr std::array kNames = {"missing", "as-installed", "edited", "yours"};
  return kNames.at(static_cast<std::size_t>(found));
}

}  // namespace ccgs::plan
