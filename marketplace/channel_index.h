#pragma once

#include "bundle/layout.h"
#include "signing/signature.h"
#include "util/text.h"

/// The list of all that a releases folder holds, which makes that folder a channel. See docs/formats.md.
namespace ccgs::marketplace {

inline constexpr std::string_view kIndexName = "index.json";

struct IndexedArchive {
  std::string name;
  signing::PackVersion pack;
  bundle::Layout layout = bundle::Layout::plugin;
  Strings dependencies;
  std::size_t size = 0;
  std::string sha256;
  std::string signer;  // the id of its key, or empty
};

/// A key's word that another takes its place.
struct Announcement {
  signing::PublicKey from;
  signing::PublicKey to;
  std::string signature;

  [[nodiscard]] static Announcement of(const signing::SecretKey& from, const signing::PublicKey& to);
  [[nodiscard]] bool is_genuine() const;
};

struct ChannelIndex {
  int serial = 0;  // it rises with each signed build that changes the index
  std::optional<signing::PublicKey> key;
  std::vector<Announcement> announcements;  // the oldest first
  std::vector<IndexedArchive> archives;
};

[[nodiscard]] std::string index_text(const ChannelIndex& index);
/// Throws a `Failure` (bad-index, newer-format) that names `file`.
[[nodiscard]] ChannelIndex parse_index(std::string_view bytes, const std::string& file);

}  // namespace ccgs::marketplace
