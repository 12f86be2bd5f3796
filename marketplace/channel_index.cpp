#include "marketplace/channel_index.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "archive/archive.h"
#include "marketplace/release.h"
#include "util/checked_field.h"

namespace ccgs::marketplace {
namespace {

constexpr int kIndexFormat = 1;
constexpr int kLargest = std::numeric_limits<int>::max() - 1;

std::string announced_text(const signing::PublicKey& from, const signing::PublicKey& to) {
  return "ccgs-pack: the key " + to.base64() + " replaces " + from.base64() + "\n";
}

signing::PublicKey key_in(const CheckedField& field) {
  // The fault is the index's, so the key's own hint would mislead.
  const auto key = unless_it_fails([&] { return signing::parse_public_key(field.as_text(), ""); });
  if (!key) {
    throw field.must_be("a public key");
  }
  return *key;
}

IndexedArchive archive_in(const CheckedField& entry) {
  IndexedArchive archive{.name = entry["file"].as_text(),
                         .pack = {entry["pack"].as_text(), entry["version"].as_text()},
                         .layout = entry["layout"].as_one_of({"plugin", "loose"}) == "loose" ? bundle::Layout::loose
                                                                                             : bundle::Layout::plugin,
                         .dependencies = entry["dependencies"].texts(),
                         .size = static_cast<std::size_t>(entry["size"].as_number(0, kLargest)),
                         .sha256 = entry["sha256"].as_text(),
                         .signer = entry["signer"].text()};
  // The name becomes a path and a part of an address.
  const auto format = archive::format_of_name(archive.name);
  entry["file"].require(
      format && archive.name == archive_name(archive.pack, archive.layout, *format) &&
          std::ranges::all_of(archive.name, [](char c) { return is_word_or_dash(c) || c == '.' || c == '+'; }),
      "the name of that pack's archive");
  return archive;
}

}  // namespace

Announcement Announcement::of(const signing::SecretKey& from, const signing::PublicKey& to) {
  return {from.public_key, to, signing::sign(from, announced_text(from.public_key, to), "ccgs-pack new key")};
}

bool Announcement::is_genuine() const {
  return succeeds(
      [&] { signing::verify(from, signing::parse_signature(signature, ""), announced_text(from, to), ""); });
}

std::string index_text(const ChannelIndex& index) {
  Json stored = {{"format", kIndexFormat}, {"serial", index.serial}};
  if (index.key) {
    stored["key"] = index.key->base64();
  }
  for (const Announcement& one : index.announcements) {
    stored["announcements"].push_back(
        {{"from", one.from.base64()}, {"to", one.to.base64()}, {"signature", one.signature}});
  }
  for (const IndexedArchive& archive : index.archives) {
    stored["archives"].push_back({{"file", archive.name},
                                  {"pack", archive.pack.pack},
                                  {"version", archive.pack.version},
                                  {"layout", name_of(archive.layout)},
                                  {"dependencies", archive.dependencies},
                                  {"size", archive.size},
                                  {"sha256", archive.sha256},
                                  {"signer", archive.signer}});
  }
  return json_text(stored);
}

ChannelIndex parse_index(std::string_view bytes, const std::string& file) {
  const CheckedField stored = CheckedField::of_stored(
      bytes, file,
      {.version = kIndexFormat,
       .code = "bad-index",
       .message = "this index of releases is damaged",
       .hint = "if it is yours, restore it; otherwise check the address, or tell the publisher"});
  ChannelIndex index{.serial = stored["serial"].as_number(0, kLargest),
                     .key = stored["key"].exists() ? std::optional(key_in(stored["key"])) : std::nullopt,
                     .archives = list_of(stored["archives"].as_list(), archive_in)};
  for (const CheckedField& entry : stored["announcements"].items()) {
    index.announcements.push_back({key_in(entry["from"]), key_in(entry["to"]), entry["signature"].as_text()});
  }
  return index;
}

}  // namespace ccgs::marketplace
