#include "util/stored_format.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "util/json_fields.h"

namespace ccgs {

void refuse_newer_format(const Json& stored, int newest, const Place& place, const std::string& hint) {
  if (const Json format = field(stored, {"format"}); format.is_number_integer() && format.get<double>() > newest) {
    throw Failure(
        {.code = "newer-format",
         .place = place,
         .message = fmt::format("this has format {}, and this ccgs-pack reads up to {}", format.dump(), newest),
         .hint = hint});
  }
}

}  // namespace ccgs
