#include "util/hash.h"

#include <fmt/compile.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <iterator>
#include <stdexcept>

namespace ccgs {

std::string sha256_hex(std::string_view bytes) {
  // Fetched once: OpenSSL 3 otherwise looks the algorithm up on every call.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, algorithm, nullptr) != 1) {
    throw std::runtime_error("OpenSSL has no SHA-256");
  }
  std::string hex;
  hex.reserve(2 * digest.size());
  for (const unsigned byte : digest) {
    fmt::format_to(std::back_inserter(hex), FMT_COMPILE("{:02x}"), byte);
  }
  return hex;
}

}  // namespace ccgs
