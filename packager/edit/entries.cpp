// Decides whose each entry is. The formats are behind `EntryFile`.
#include "edit/entries.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "edit/entry_file.h"
#include "edit/line_edit.h"
#include "edit/values.h"

namespace ccgs::edit {
namespace {

using Entries = std::vector<Entry>;

std::unique_ptr<EntryFile> open_entries(const EntriesRequest& request, std::shared_ptr<ParsedHooks>& last) {
  return to_lower(request.file).ends_with(".toml") ? open_toml_entries(request) : open_hook_entries(request, last);
}

std::unique_ptr<EntryFile> open_entries(const EntriesRequest& request) {
  std::shared_ptr<ParsedHooks> none;
  return open_entries(request, none);
}

/// Null stands for an absent key.
Json merged_value(const Json& installed, const Json& edited, const Json& wanted) {
  if (same_value(edited, installed)) {
    return wanted;
  }
  if (!edited.is_object()) {
    return edited;
  }
  Json merged = Json::object();
  for (const Json* side : {&edited, &wanted}) {
    for (const auto& item : side->items()) {
      const Strings key = {item.key()};
      if (Json value = merged_value(field(installed, key), field(edited, key), field(wanted, key)); !value.is_null()) {
        merged[item.key()] = std::move(value);
      }
    }
  }
  return merged.empty() ? Json() : merged;
}

/// A profile that the user has edited, with the pack's change from `installed` to `wanted` made wherever the user left
/// the pack's value. So a grant that the pack gives up is gone, and the user's own grants still work.
Json merged_profile(const Json& installed, const Json& edited, const Json& wanted) {
  Json merged = merged_value(installed, edited, wanted);
  if (!merged.is_object()) {
    return merged;
  }
  // Lines that only deny hosts are no reason to keep the network on.
  const Json network = field(merged, {"network"});
  const Json domains = field(network, {"domains"});
  const bool only_denies = network.size() == 1 && !domains.empty() && std::ranges::count(domains, "allow") == 0;
  // The user's lines mean something else without these.
  for (const Strings& path : {Strings{"extends"}, {"network", "enabled"}, {"filesystem", "glob_scan_max_depth"}}) {
    const Json* table = value_at(merged, parent_of(path));
    if (const Json* value = value_at(edited, path);
        value != nullptr && !(only_denies && path.front() == "network") && table != nullptr && table->is_object()) {
      (path.size() == 1 ? merged : merged[path.front()]).emplace(path.back(), Json(*value));
    }
  }
  return merged;
}

class Merge {
 public:
  Merge(const EntriesRequest& request, std::unique_ptr<EntryFile> file) : request_(request), file_(std::move(file)) {
    for (const Entry& entry : request.installed) {
      installed_.emplace(entry.path, &entry);
    }
  }

  EntriesResult run(const Entries& wanted) {
    std::set<Strings> decided;
    for (const Entry& entry : wanted) {
      decided.insert(entry.path);
    }
    for (const Entry& entry : request_.installed) {
      if (file_->is_entry(entry.path) && decided.insert(entry.path).second) {
        drop(entry);
      }
    }
    for (const Entry& entry : wanted) {
      want(entry);
    }
    std::for_each(dropped_.rbegin(), dropped_.rend(), [&](const Entry& entry) {
      if (file_->find(entry.path)) {
        file_->remove(entry.path);
      }
    });
    file_->finish_edit(result_.owned);
    const std::unique_ptr<EntryFile> unedited = clashing_.empty() ? nullptr : open_entries(request_);
    for (const Entry& entry : clashing_) {
      const std::optional<Occupant> found = unedited->find(entry.path);
      const std::string kept = found ? found->value : rival_of(entry).value_or("{}");
      result_.clashes.push_back({.key = file_->show_key(entry.path),
                                 .line = found ? found->line : 0,
                                 .kept = file_->show_value(parse(kept)),
                                 .wanted = file_->show_value(parse(entry.value))});
    }
    if (!written_.empty()) {
      const std::string shown = file_->show_entries(written_);
      const auto lines = split_lines(trim_end(shown));
      result_.added.assign(lines.begin(), lines.end());
    }
    result_.text = file_->text();
    return std::move(result_);
  }

 private:
  [[nodiscard]] Json parse(const std::string& value) const { return parse_json(value, request_.file); }
  [[nodiscard]] bool same(const std::string& left, const std::string& right) const {
    return same_value(parse(left), parse(right));
  }

  /// A different value that another pack holds at the entry's path.
  [[nodiscard]] std::optional<std::string> rival_of(const Entry& entry) const {
    if (const auto values = request_.shared.find(entry.path); values != request_.shared.end()) {
      for (const auto& [value, count] : values->second) {
        if (!same(value, entry.value)) {
          return value;
        }
      }
    }
    return std::nullopt;
  }

  /// One edit must not keep alive every grant that the pack once made.
  void merge_profile(const Entry& installed, const Occupant& edited, const Json& wanted) {
    if (field(parse(edited.value), {"extends"}) != field(parse(installed.value), {"extends"})) {
      result_.edited.push_back(file_->show_key(child_of(installed.path, "extends")));
    }
    const Json merged = merged_profile(parse(installed.value), parse(edited.value), wanted);
    merged.is_null() ? file_->remove(installed.path) : file_->put(installed.path, {installed.path, merged.dump()});
  }

  void drop(const Entry& entry) {
    const std::optional<Occupant> found = file_->find(entry.path);
    const bool is_shared = request_.shared.contains(entry.path);
    if (!found) {
      result_.absent.push_back(file_->show_key(entry.path));
    } else if (!same(found->value, entry.value)) {
      result_.edited.push_back(file_->show_key(entry.path));
      if (!is_shared && request_.drops_edits) {
        dropped_.push_back(entry);
      } else if (!is_shared) {
        if (is_profile(entry.path)) {
          merge_profile(entry, *found, Json());
        }
        file_->release(entry.path);
      }
    } else if (!is_shared) {
      dropped_.push_back(entry);
    }
  }

  void want(const Entry& entry) {
    const Entry* installed = installed_.contains(entry.path) ? installed_.at(entry.path) : nullptr;
    const std::optional<Occupant> found = file_->find(entry.path);
    const bool has_rival = rival_of(entry).has_value();
    if (found && same(found->value, entry.value)) {
      if (installed != nullptr || (!has_rival && request_.shared.contains(entry.path))) {
        result_.owned.push_back(entry);
      }
      return;
    }
    if (installed != nullptr && !found) {
      result_.absent.push_back(file_->show_key(entry.path));
    }
    if (installed != nullptr && found && !same(found->value, installed->value)) {
      result_.edited.push_back(file_->show_key(entry.path));
      if (!request_.resets_edits && !has_rival && is_profile(entry.path)) {
        merge_profile(*installed, *found, parse(entry.value));
        result_.owned.push_back(entry);
        return;
      }
      if (!request_.resets_edits || has_rival) {
        // The old value stays on record, so a change on both sides is reported until it is settled.
        result_.owned.push_back(*installed);
        if (!same(installed->value, entry.value)) {
          clashing_.push_back(entry);
        }
        return;
      }
    }
    // A co-owner that wants a new value lets go. Otherwise two packs would hold each other at the old one.
    if (has_rival || (found && installed == nullptr)) {
      clashing_.push_back(entry);
      return;
    }
    file_->put(found ? entry.path : place_for(entry), entry);
    written_.push_back(entry);
    result_.owned.push_back(entry);
  }

  Strings place_for(const Entry& entry) {
    const auto old =
        std::ranges::find_if(dropped_, [&](const Entry& it) { return file_->can_succeed(it.path, entry.path); });
    if (old == dropped_.end()) {
      return entry.path;
    }
    Strings place = old->path;
    dropped_.erase(old);
    return place;
  }

  const EntriesRequest& request_;
  std::unique_ptr<EntryFile> file_;
  std::map<Strings, const Entry*> installed_;
  Entries dropped_;  // still in the file
  Entries written_;
  Entries clashing_;
  EntriesResult result_;
};

/// Whether the file holds nothing but what this pack installed.
bool is_all_ours(const EntriesRequest& request) {
  if (!request.made_by_us || !request.current || !request.shared.empty()) {
    return false;
  }
  std::unique_ptr<EntryFile> file = open_entries(request);
  return file->has_our_layout() && !Merge(request, std::move(file)).run({}).text;
}

}  // namespace

void count_entries(EntryCounts& counts, const Entries& entries, int change) {
  for (const Entry& entry : entries) {
    std::map<std::string, int>& values = counts[entry.path];
    if ((values[entry.value] += change) == 0) {
      values.erase(entry.value);
    }
    if (values.empty()) {
      counts.erase(entry.path);
    }
  }
}

EntriesResult edit_entries(const EntriesRequest& request) {
  std::shared_ptr<ParsedHooks> none;
  return edit_entries(request, none);
}

EntriesResult edit_entries(const EntriesRequest& request, std::shared_ptr<ParsedHooks>& last) {
  const Entries wanted = open_entries({.file = request.file, .current = request.wanted})->entries();
  EntriesResult result = Merge(request, open_entries(request, last)).run(wanted);
  if (result.text && is_all_ours(request)) {
    const EntriesRequest no_file{.file = request.file};
    EntriesResult fresh = Merge(no_file, open_entries(no_file)).run(wanted);
    // With nothing new from the pack, the file stays as it is.
    if (fresh.text && (result.text != request.current || result.owned != request.installed)) {
      const std::string& current = *request.current;
      result.text = current.substr(0, text_start(current)) + replace_all(*fresh.text, "\n", line_end_of(current));
      result.owned = std::move(fresh.owned);
    }
  }
  return result;
}

}  // namespace ccgs::edit
