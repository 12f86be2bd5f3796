#include "marketplace/listing_edit.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

#include "marketplace/listing_rules.h"
#include "marketplace/marketplace_file.h"
#include "marketplace/marketplace_state.h"
#include "model/names.h"
#include "transaction/transaction.h"
#include "util/json.h"

namespace ccgs::marketplace {
namespace {

Json new_listing(const EditOptions& options) {
  const std::string by_place =
      is_personal(options.root) ? "personal" : model::plain_name(options.root.filename().string());
  return marketplace_of(options.marketplace.empty() ? by_place : options.marketplace, {});
}

/// `change` edits the listing and names what it did.
Edit edit_listing(const EditOptions& options, Diagnostics& diagnostics,
                  const std::function<std::string(Json&)>& change) {
  const os::Path file = options.root / kMarketplaceFile;
  // The file may be a link into a dotfiles repository, and stays one.
  const os::Path real = os::real_path(file);
  std::optional<transaction::Transaction> transaction;
  if (!options.dry_run) {
    transaction.emplace(real.parent_path(), transaction::TransactionOptions(), diagnostics);
    transaction->recover(RelPath(".ccgs-pack-backups"));
  }
  const auto before = os::read_if_present(real);
  Json listing = before ? parse_marketplace(before->bytes(), file.string()) : new_listing(options);
  std::string action = change(listing);
  if (action == "keep" && before && without_bom(before->bytes()) != before->bytes()) {
    action = "update";  // Codex ignores a file with a byte-order mark
  }
  if (transaction && action != "keep") {
    const bool has_crlf = before && contains(before->bytes(), "\r\n");
    const File after(replace_all(json_text(listing), "\n", has_crlf ? "\r\n" : "\n"));
    transaction->prepare({.files = {{RelPath(real.filename().string()), after, before ? before->sha256() : ""}}});
    transaction->commit();
  }
  return {file, text_field(listing, {"name"}), action};
}

bool is_same_place(const EntrySource& a, const EntrySource& b) {
  return a.url == b.url && RelPath().resolve(a.path) == RelPath().resolve(b.path);
}

void update_entry(Json& listed, const Json& entry) {
  // The source is given whole, so an old sha cannot outrank a new ref.
  if (listed.contains("source") && listed["source"].is_object()) {
    for (const char* key : {"url", "path", "ref", "sha"}) {
      if (!entry["source"].contains(key)) {
        listed["source"].erase(key);
      }
    }
  }
  listed.merge_patch(entry);
}

std::string put_entry(Json& plugins, const Json& entry, bool force, const Place& place) {
  const std::string name = text_field(entry, {"name"});
  const auto listed =
      std::ranges::find_if(plugins, [&](const Json& other) { return text_field(other, {"name"}) == name; });
  if (listed == plugins.end()) {
    plugins.push_back(entry);
    return "add";
  }
  if (!force && !is_same_place(source_of(*listed), source_of(entry))) {
    throw Failure({.code = "entry-exists",
                   .place = place,
                   .message = fmt::format("`{}` is already listed, from {}", name, describe(source_of(*listed))),
                   .hint = "add --force to give it the new source"});
  }
  Json updated = *listed;
  update_entry(updated, entry);
  listed->swap(updated);
  return updated == *listed ? "keep" : "update";
}

void refuse_to_hide_other_listing(const os::Path& root) {
  if (const auto read = find_marketplace_file(root); read && *read != root / kMarketplaceFile) {
    throw Failure({.code = "hides-marketplace",
                   .place = {read->string()},
                   .message = fmt::format("Codex would stop reading this file once {} exists", kMarketplaceFile),
                   .hint = "copy it there first to keep its entries, or add --force"});
  }
}

}  // namespace

Edit add_entry(const Json& entry, const EditOptions& options, Diagnostics& diagnostics) {
  if (!options.force) {
    refuse_to_hide_other_listing(options.root);
  }
  const Place place{(options.root / kMarketplaceFile).string()};
  return edit_listing(options, diagnostics, [&](Json& listing) {
    if (const std::string name = text_field(listing, {"name"});
        !options.marketplace.empty() && options.marketplace != name) {
      throw Failure({.code = "bad-marketplace",
                     .place = place,
                     .message = fmt::format("this marketplace is already named `{}`", name),
                     .hint = "leave out --marketplace; a new name would orphan the plugins installed from it"});
    }
    std::string action = put_entry(listing["plugins"], entry, options.force, place);
    if (const Strings faults = voiding_faults(listing); !faults.empty()) {
      throw Failure(void_diagnostic(place.file, faults));
    }
    for (const ListedPlugin& plugin : listed_plugins(listing, options.root)) {
      if (plugin.fault) {
        diagnostics.warning(entry_diagnostic(place.file, plugin));
      }
    }
    return action;
  });
}

Edit remove_entry(const std::string& name, const EditOptions& options, Diagnostics& diagnostics) {
  const Place place{(options.root / kMarketplaceFile).string()};
  return edit_listing(options, diagnostics, [&](Json& listing) {
    auto& plugins = listing["plugins"].get_ref<Json::array_t&>();
    if (std::erase_if(plugins, [&](const Json& entry) { return text_field(entry, {"name"}) == name; }) == 0) {
      throw Failure({.code = "no-entry",
                     .place = place,
                     .message = fmt::format("no plugin `{}` is listed here", name),
                     .hint = "see `ccgs-pack marketplace list`; --root and --personal choose the marketplace"});
    }
    if (const Strings faults = voiding_faults(listing); !faults.empty()) {
      diagnostics.warning(void_diagnostic(place.file, faults));
    }
    return "remove";
  });
}

}  // namespace ccgs::marketplace
