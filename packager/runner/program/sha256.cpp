// SHA-256 as in FIPS 180-4. ccgs-pack takes it from OpenSSL, which would triple the runner's size.
#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstdint>

#include "util/hash.h"

namespace ccgs {
namespace {

using HashState = std::array<std::uint32_t, 8>;
constexpr std::size_t kBlockBytes = 64;

constexpr std::array<std::uint32_t, 64> kRoundConstants = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

void hash_block(HashState& state, std::string_view block) {
  std::array<std::uint32_t, kRoundConstants.size()> words{};
  for (std::size_t at = 0; at < kBlockBytes; ++at) {
    words[at / 4] = words[at / 4] << 8U | static_cast<unsigned char>(block[at]);
  }
  for (std::size_t at = 16; at < words.size(); ++at) {
    const std::uint32_t early = words[at - 15];
    const std::uint32_t late = words[at - 2];
    words[at] = words[at - 16] + (std::rotr(early, 7) ^ std::rotr(early, 18) ^ early >> 3U) + words[at - 7] +
                (std::rotr(late, 17) ^ std::rotr(late, 19) ^ late >> 10U);
  }
  auto [a, b, c, d, e, f, g, h] = state;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::uint32_t first = h + (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25)) + ((e & f) ^ (~e & g)) +
                                kRoundConstants[at] + words[at];
    const std::uint32_t second =
        (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d,
           state[4] + e, state[5] + f, state[6] + g, state[7] + h};
}

constexpr HashState kFirstState = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                   0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

/// Gives the bytes that do not fill a block.
std::string hash_blocks(HashState& state, std::string_view bytes) {
  for (; bytes.size() >= kBlockBytes; bytes.remove_prefix(kBlockBytes)) {
    hash_block(state, bytes);
  }
  return std::string(bytes);
}

std::string finish_hash(HashState& state, std::string end, std::uint64_t size) {
  end += '\x80';
  end.resize(end.size() + sizeof size > kBlockBytes ? 2 * kBlockBytes : kBlockBytes);
  for (std::uint64_t bits = size * 8, at = end.size(); bits > 0; bits >>= 8U) {
    end[--at] = static_cast<char>(bits);
  }
  hash_blocks(state, end);
  std::string digest;
  for (const std::uint32_t word : state) {
    digest += fmt::format("{:08x}", word);
  }
  return digest;
}

}  // namespace

std::string sha256_hex(std::string_view bytes) {
  HashState state = kFirstState;
  return finish_hash(state, hash_blocks(state, bytes), bytes.size());
}

std::string sha256_of_pieces(const std::function<std::string()>& next) {
  HashState state = kFirstState;
  std::string rest;
  std::uint64_t size = 0;
  for (std::string piece = next(); !piece.empty(); piece = next()) {
    size += piece.size();
    rest = hash_blocks(state, piece.insert(0, rest));
  }
  return finish_hash(state, rest, size);
}

}  // namespace ccgs
