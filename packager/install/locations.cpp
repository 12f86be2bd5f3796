#include "install/locations.h"

#include "install/command_hints.h"
#include "install/plugin_store.h"
#include "os/disk.h"
#include "os/environment.h"
#include "util/hash.h"

namespace ccgs::install {
namespace {

os::Path note_of(const os::Path& project, const std::string& pack) {
  constexpr std::size_t kDigits = 16;
  return os::state_home() / "ccgs-pack/sources" / (pack + "." + sha256_hex(listed_path(project)).substr(0, kDigits));
}

os::Path note_of_layer(const os::Path& project, const std::string& pack, std::size_t index) {
  return note_of(project, pack + ".layer" + std::to_string(index));
}

}  // namespace

void write_note(const os::Path& note, const std::string& text) {
  succeeds([&] {
    if (const File file(text); os::read_if_present(note) != file) {
      os::make_directories(note.parent_path());
      os::replace_file(note, file);
    }
  });
}

void remember_locations(const os::Path& project, const std::string& pack, const bundle::Lock& lock) {
  if (is_absolute_path(lock.source)) {
    write_note(note_of(project, pack), lock.source);
  }
  for (std::size_t index = 0; index < lock.layers.size(); ++index) {
    if (is_absolute_path(lock.layers[index])) {
      write_note(note_of_layer(project, pack, index), lock.layers[index]);
    }
  }
}

Strings known_layers(const os::Path& project, const std::string& pack, const bundle::Lock& lock) {
  Strings layers = lock.layers;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    if (std::string& layer = layers[index]; layer.empty()) {
      succeeds([&] { layer = os::read_file(note_of_layer(project, pack, index)).bytes(); });
    } else if (!layer.starts_with("builtin:")) {
      layer = (os::real_path(project) / layer).lexically_normal().string();
    }
  }
  return layers;
}

std::vector<os::Path> known_locations(const os::Path& project, const std::string& pack,
                                      const bundle::InstalledPack& record) {
  std::vector<os::Path> places;
  if (!record.lock.source.empty()) {
    places.push_back(record.lock.is_own() ? os::Path(project)
                                          : os::Path((os::real_path(project) / record.lock.source).lexically_normal()));
  }
  // A damaged note or list only leaves the place unknown.
  succeeds([&] { places.emplace_back(os::read_file(note_of(project, pack)).bytes()); });
  succeeds([&] {
    if (const Strings typed = remembered_source(pack, project, record.origin); !typed.empty()) {
      places.emplace_back(typed.front());
    }
  });
  return places;
}

}  // namespace ccgs::install
