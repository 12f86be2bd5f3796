#include "commands/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "install/release_trust.h"
#include "source/load.h"
#include "source/release_place.h"

namespace ccgs::commands {
namespace {

using bundle::Layout;
using Layouts = std::map<Layout, bundle::Bundle>;

constexpr Layout other_than(Layout layout) { return layout == Layout::loose ? Layout::plugin : Layout::loose; }

/// OLD or NEW.
struct ComparedSide : DiffSide {
  Diagnostics found;
  std::vector<source::LoadedPack> sources;
  Layouts archives;
  Layout layout = Layout::loose;  // of the archive named
  bool layouts_agree = true;      // a change in one layout stands for the same change in the other

  [[nodiscard]] Strings names() const {
    return is_release ? Strings{archives.at(layout).name()} : source::pack_names(sources);
  }
};

void open_archives(ComparedSide& side, const std::string& archive, const Strings& pubkeys, Diagnostics& found) {
  std::vector<std::optional<signing::TrustedKey>> signers;
  const auto check = [&](const os::Path& path, std::string_view bytes) {
    signers.push_back(install::known_signer(path, bytes, pubkeys, found));
  };
  const source::Release named = source::open_archive(archive, check);
  side.layout = named.descriptor.layout;
  std::map<Layout, source::Release> releases = {{side.layout, named}};
  for (const source::Release& sibling : source::open_siblings(named, check)) {
    const auto [first, is_first] = releases.emplace(sibling.descriptor.layout, sibling);
    // Both layouts are shown, but only one format of each.
    if (auto mismatch = source::mismatch_of(is_first ? named : first->second, sibling)) {
      mismatch->severity = is_first ? Severity::warning : Severity::error;
      found.add(std::move(*mismatch));
    }
  }
  side.layouts_agree = releases.size() == 1 || source::say_the_same(named, releases.at(other_than(side.layout)));
  side.archives.insert(releases.begin(), releases.end());
  // Any of them may be the one installed.
  const std::optional<signing::TrustedKey>& signer = signers.front();
  if (signer && std::ranges::all_of(signers, [&](const auto& it) { return it == signer; }) &&
      signer->covers(named.name())) {
    side.signer = signer->key.id.str();
  }
}

ComparedSide open_side(const std::string& argument, const DiffRequest& request) {
  ComparedSide side{{argument, source::is_release(argument)}};
  if (side.is_release) {
    source::ReleasePlace place(argument);
    place.attempt(side.found, [&](Diagnostics& found) {
      place.open_index([&](const os::Path& path, std::string_view bytes) {
        std::ignore = install::known_signer(path, bytes, request.pubkeys, found);
      });
      const Strings archives = place.archives({request.options.packs}, found);
      if (archives.size() > 1) {
        throw Failure({.code = "usage",
                       .message = "a channel's packs are compared one at a time",
                       .hint = "give `--pack` one name"});
      }
      open_archives(side, archives.front(), request.pubkeys, found);
    });
  } else {
    side.sources =
        source::load_packs({argument}, {request.options.config, request.options.assignments}, std::nullopt, side.found);
  }
  return side;
}

/// The pack in each layout; empty if the side has no such pack.
Layouts files_of(ComparedSide& side, const std::string& name) {
  Layouts layouts = has_item(side.names(), name) ? side.archives : Layouts();
  for (const source::LoadedPack& loaded : side.sources) {
    if (loaded.pack.identity.name == name) {
      layouts[Layout::loose] = source::emit_pack(loaded, Layout::loose, side.found);
      layouts[Layout::plugin] = source::emit_pack(loaded, Layout::plugin, side.found);
    }
  }
  return layouts;
}

/// A pack may take its name from its folder, and the name is in most of its files. Returns the name replaced.
std::string match_names(ComparedSide& before, ComparedSide& after) {
  const Strings old_names = before.names();
  const Strings new_names = after.names();
  if (old_names.size() != 1 || new_names.size() != 1 || old_names == new_names ||
      (before.is_release && after.is_release)) {
    return "";
  }
  if (before.is_release) {
    after.sources.at(0).pack.identity.name = old_names.front();
    return new_names.front();
  }
  before.sources.at(0).pack.identity.name = new_names.front();
  return old_names.front();
}

bundle::Bundle pick_layout(const std::string& name, const Layouts& layouts, Layout layout) {
  return layouts.empty() ? bundle::Bundle{{.pack = name, .layout = layout}}
                         : layouts.at(layouts.contains(layout) ? layout : other_than(layout));
}

/// Naming either archive of a release installs the other too, so what changes only in that one is shown as well.
void add_other_layout(PackDiff& pack, const Layouts& before, const Layouts& after, bool layouts_agree) {
  const Layout layout = other_than(pack.new_layout);
  if (!after.contains(layout)) {
    return;
  }
  const bundle::Bundle from = pick_layout(pack.pack, before, layout);
  const std::vector<diff::ItemChange> shown = pack.changes;
  for (diff::ItemChange& change : diff::changes_between(from, after.at(layout))) {
    const bool is_shown = std::ranges::any_of(shown, [&](const diff::ItemChange& other) {
      return std::tie(other.kind, other.verb, other.key) == std::tie(change.kind, change.verb, change.key) &&
             (layouts_agree || std::tie(other.after, other.details) == std::tie(change.after, change.details));
    });
    const bool is_wording = layouts_agree && from.layout() != layout && change.verb != diff::Verb::added;
    if (!is_shown && !is_wording) {
      change.details.push_back(fmt::format("in the {} layout", name_of(layout)));
      pack.changes.push_back(std::move(change));
    }
  }
  std::ranges::stable_sort(pack.changes, {}, [](const diff::ItemChange& it) { return std::pair(it.effect, it.kind); });
}

PackDiff compare(const std::string& name, const Layouts& before, const Layouts& after, Layout preferred) {
  const bundle::Bundle from = pick_layout(name, before, preferred);
  const bundle::Bundle to = pick_layout(name, after, preferred);
  PackDiff pack{.pack = name,
                .old_version = before.empty() ? std::nullopt : std::optional(from.descriptor.version),
                .new_version = after.empty() ? std::nullopt : std::optional(to.descriptor.version),
                .old_layout = from.layout(),
                .new_layout = to.layout(),
                .changes = diff::changes_between(from, to)};
  for (const auto& [layout, files] : after) {
    if (before.empty() || before.contains(layout)) {
      pack.approvals.push_back(diff::approval_between(pick_layout(name, before, layout), files));
    }
  }
  return pack;
}

std::set<std::string> picked_names(const ComparedSide& before, const ComparedSide& after, const Strings& picked) {
  std::set<std::string> names;
  for (const Strings& some : {before.names(), after.names()}) {
    names.insert(some.begin(), some.end());
  }
  for (const std::string& name : picked) {
    if (!names.contains(name)) {
      throw Failure({.code = "no-such-pack",
                     .message = fmt::format("neither side has a pack `{}`", name),
                     .hint = "use " + code_list({names.begin(), names.end()}, "or")});
    }
  }
  return picked.empty() ? names : std::set(picked.begin(), picked.end());
}

}  // namespace

DiffResult diff_packs(const DiffRequest& request, Diagnostics& diagnostics) {
  if (!request.pubkeys.empty() && !source::is_release(request.old_argument) &&
      !source::is_release(request.new_argument)) {
    throw Failure({.code = "usage",
                   .message = "`--pubkey` checks a release, and both sides are sources, which have no signature",
                   .hint = "name an archive in the releases folder, or drop `--pubkey`"});
  }
  ComparedSide before = open_side(request.old_argument, request);
  ComparedSide after = open_side(request.new_argument, request);
  DiffResult result{before, after};
  if (!before.found.has_errors() && !after.found.has_errors()) {
    const std::string other_name = match_names(before, after);
    const Layout layout = after.is_release ? after.layout : before.layout;
    for (const std::string& name : picked_names(before, after, request.options.packs)) {
      const Layouts old_files = files_of(before, name);
      const Layouts new_files = files_of(after, name);
      result.packs.push_back(compare(name, old_files, new_files, layout));
      if (before.is_release || after.is_release) {
        add_other_layout(result.packs.back(), old_files, new_files, before.layouts_agree && after.layouts_agree);
      }
      result.packs.back().other_name = other_name;
    }
  }
  // What the translation loses is for `build` to tell.
  for (const ComparedSide* side : {&before, &after}) {
    diagnostics.append_if(side->found,
                          [&](const auto& one) { return side->is_release || one.severity == Severity::error; });
  }
  if (diagnostics.has_errors()) {
    result.packs.clear();
  }
  for (PackDiff& pack : result.packs) {
    for (diff::ItemChange& change : pack.changes) {
      if (request.patches == Patches::all ||
          (request.patches == Patches::power && change.effect == diff::Effect::gained)) {
        change.patch = diff::patch_of(change);
      }
    }
  }
  return result;
}

}  // namespace ccgs::commands
