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

}  // namespace

void remember_location(const os::Path& project, const std::string& pack, const os::Path& location) {
  // Without the note, those commands ask for `--from`.
  succeeds([&] {
    const os::Path note = note_of(project, pack);
    if (const File text(location.string()); os::read_if_present(note) != text) {
      os::make_directories(note.parent_path());
      os::replace_file(note, text);
    }
  });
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
