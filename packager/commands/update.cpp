#include "commands/update.h"

#include <fmt/core.h>

#include <algorithm>

#include "source/git_source.h"
#include "util/version.h"

namespace ccgs::commands {
namespace {

bool has_successor(const LockedPack& pack) {
  return std::ranges::count(signing::read_trusted_keys(), pack.origin(install::kPublicKeyKey),
                            &signing::TrustedKey::replaces) > 0;
}

class Targets {
 public:
  explicit Targets(const UpdateRequest& request) : request_(request) {}

  /// Throws a `Failure`.
  std::string source_of(UpdatedPack& pack) {
    const LockedPack& before = pack.before;
    if (!before.origin("url").empty()) {
      const std::string ref = ref_for(pack);
      return before.origin("url") + (ref.empty() ? "" : "#" + ref);
    }
    if (const std::string channel = channel_of(before, request_.from); !channel.empty()) {
      if (!request_.trust.allow_new_signer) {
        if (const auto revoked = install::revoked_signer(before.name, before.record.origin, before.place());
            revoked && !has_successor(before)) {
          throw Failure(*revoked);
        }
        check_signer(before, request_.trust);
      }
      return channel + (request_.to ? "#" + *request_.to : "");
    }
    if (!before.origin(install::kReleaseKey).empty()) {
      return archive_for(before);
    }
    if (request_.to) {
      throw Failure({.code = "no-such-ref",
                     .place = before.place(),
                     .message = fmt::format("`{}` comes from a folder, which has no versions for `--to`", before.name),
                     .hint = "name the pack that you mean, or put that version into the folder and drop `--to`"});
    }
    return folder_of(before, request_.from);
  }

 private:
  const source::RemoteNames& names_at(const LockedPack& pack) {
    const std::string url = pack.origin("url");
    const auto parsed = source::parse_git_url(url);
    if (!parsed) {
      throw Failure({.code = "bad-url",
                     .place = pack.place(),
                     .message = fmt::format("the origin of `{}` is no git URL", pack.name),
                     .hint = "restore this file from git"});
    }
    return (remotes_.contains(url) ? remotes_.find(url) : remotes_.emplace(url, source::remote_names(*parsed)).first)
        ->second;
  }

  std::string ref_for(UpdatedPack& pack) {
    const source::RemoteNames& names = names_at(pack.before);
    if (request_.to) {
      return !has_item(names.version_tags, *request_.to) && has_item(names.version_tags, "v" + *request_.to)
                 ? "v" + *request_.to
                 : *request_.to;
    }
    std::string ref = pack.before.origin("ref");
    const std::string name = replace_all(replace_all(ref, "refs/tags/", ""), "refs/heads/", "");
    if (has_item(names.version_tags, name) && !ref.starts_with("refs/heads/")) {
      const std::string newest = newest_of(names.version_tags, name);
      return newest == name ? ref : newest;
    }
    pack.is_pinned = !ref.empty() && ref != "HEAD" && !has_item(names.branches, name);
    return ref;
  }

  [[nodiscard]] std::string archive_for(const LockedPack& pack) const {
    const auto archives = archives_of(pack, request_.from);
    const Strings versions = keys_of(archives);
    const std::string wanted =
        request_.to.value_or(archives.size() == 1 ? versions.front() : newest_of(versions, pack.record.version));
    const auto found = std::ranges::find_if(
        archives, [&](const auto& archive) { return archive.first == wanted || "v" + archive.first == wanted; });
    if (found == archives.end()) {
      throw Failure(
          {.code = "no-such-ref",
           .place = pack.place(),
           .message = fmt::format("no archive of `{}` {} is here", pack.name, wanted),
           .hint = fmt::format("name it with `--source`, or pick {} with `--to`", code_list(versions, "or"))});
    }
    return found->second;
  }

  const UpdateRequest& request_;
  std::map<std::string, source::RemoteNames> remotes_;
};

}  // namespace

Updated update_projects(const UpdateRequest& request, Diagnostics& diagnostics) {
  Updated result;
  Targets targets(request);
  Orders orders;
  const std::vector<LockedPack> packs = locked_packs(request.projects, request.pack, diagnostics);
  const source::SourceOptions& settings = request.order.options;
  const bool is_for_one = request.to || request.from || settings.config || !settings.assignments.empty();
  if (is_for_one &&
      std::ranges::any_of(packs, [&](const LockedPack& pack) { return pack.name != packs.front().name; })) {
    throw Failure({.code = "usage",
                   .message = "`--to`, `--source` and settings are for one pack, and there are several here",
                   .hint = fmt::format("name one, as in `ccgs-pack update {}`", packs.front().name)});
  }
  for (const LockedPack& pack : packs) {
    diagnostics.attempt([&] {
      install::Order order = request.order;
      order.source = targets.source_of(result.packs.emplace_back(UpdatedPack{pack}));
      if (!channel_of(pack, request.from).empty() && is_prerelease(pack.record.version)) {
        order.options.version = pack.record.version;
      }
      orders.add(pack, std::move(order));
    });
  }
  result.deliveries = diagnostics.has_errors() && !request.dry_run ? std::vector<install::Delivery>()
                                                                   : orders.open(request.trust, diagnostics);
  for (UpdatedPack& pack : result.packs) {
    if (const bundle::Bundle* found = bundle_for(pack.before, result.deliveries)) {
      pack.version = found->descriptor.version;
      pack.origin = found->origin;
    }
  }
  if (!diagnostics.has_errors() || request.dry_run) {
    Diagnostics found;
    result.delivered = deliver(result.deliveries, request, found);
    diagnostics.append(found);
  }
  return result;
}

}  // namespace ccgs::commands
