#include "signing/crypto.h"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

namespace ccgs::signing::crypto {
namespace {

constexpr int kPbkdf2Rounds = 600'000;
constexpr int kSaltBytes = 16;
constexpr std::uint64_t kScryptMaxMemory = 2ULL << 30U;

template <auto kFree>
struct FreeWith {
  void operator()(auto* object) const { kFree(object); }
};
using Bio = std::unique_ptr<BIO, FreeWith<BIO_free>>;
using Context = std::unique_ptr<EVP_MD_CTX, FreeWith<EVP_MD_CTX_free>>;
using Key = std::unique_ptr<EVP_PKEY, FreeWith<EVP_PKEY_free>>;
using KeyInfo = std::unique_ptr<PKCS8_PRIV_KEY_INFO, FreeWith<PKCS8_PRIV_KEY_INFO_free>>;
using LockedKeyInfo = std::unique_ptr<X509_SIG, FreeWith<X509_SIG_free>>;

const unsigned char* in(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* out(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
int length(std::string_view bytes) { return static_cast<int>(bytes.size()); }

void require(bool succeeded, const char* job) {
  if (!succeeded) {
    throw std::runtime_error(std::string("OpenSSL could not ") + job);
  }
}

Key key_of(std::string_view seed) {
  Key key(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, in(seed), seed.size()));
  require(key != nullptr, "load an Ed25519 key");
  return key;
}

Bio reader_of(std::string_view text) { return Bio(BIO_new_mem_buf(text.data(), length(text))); }

/// With a point of order 8 or less as the key, anyone can sign. minisign refuses these, and OpenSSL does not.
bool has_small_order(std::string_view point) {
  // Each way to write their y, of which the last two are not reduced.
  constexpr std::array kSmall = {
      "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=", "AQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=",
      "JuiVj8KyJ7BFw/SJ8u+Y8NXfrAXTxjM5sTgCiG1T/AU=", "xxdqcD1N2E+6PAt2DRBnDyogU/osOczGTsf9d5KsA3o=",
      "7P///////////////////////////////////////38=", "7f///////////////////////////////////////38=",
      "7v///////////////////////////////////////38="};
  std::string y(point);
  y.back() = static_cast<char>(static_cast<unsigned char>(y.back()) & 0x7FU);  // the top bit is the sign of x
  return std::ranges::count(kSmall, to_base64(y)) > 0;
}

/// OpenSSL's own callback would prompt on the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

LockedKeyInfo read_locked(std::string_view pem) {
  return LockedKeyInfo(PEM_read_bio_PKCS8(reader_of(pem).get(), nullptr, no_password, nullptr));
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text(((bytes.size() + 2) / 3 * 4) + 1, '\0');
  text.resize(static_cast<std::size_t>(EVP_EncodeBlock(out(text), in(bytes), length(bytes))));
  return text;
}

std::optional<std::string> from_base64(std::string_view text, std::size_t size) {
  std::string bytes((size + 2) / 3 * 3, '\0');
  if (text.size() != bytes.size() / 3 * 4 || EVP_DecodeBlock(out(bytes), in(text), length(text)) < 0) {
    return std::nullopt;
  }
  bytes.resize(size);
  return to_base64(bytes) == text ? std::optional(bytes) : std::nullopt;
}

std::string blake2b512(std::string_view bytes) {
  std::string digest(64, '\0');
  require(EVP_Digest(bytes.data(), bytes.size(), out(digest), nullptr, EVP_blake2b512(), nullptr) == 1, "hash");
  return digest;
}

std::optional<std::string> scrypt(std::string_view password, std::string_view salt, const ScryptCost& cost,
                                  std::size_t size) {
  std::string stream(size, '\0');
  const int result = EVP_PBE_scrypt(password.data(), password.size(), in(salt), salt.size(), cost.n, cost.r, cost.p,
                                    kScryptMaxMemory, out(stream), size);
  return result == 1 ? std::optional(stream) : std::nullopt;
}

std::string random_seed() {
  std::string seed(kKeyBytes, '\0');
  require(RAND_priv_bytes(out(seed), length(seed)) == 1, "get random bytes");
  return seed;
}

std::string public_key_of(std::string_view seed) {
  std::string key(kKeyBytes, '\0');
  std::size_t size = key.size();
  require(EVP_PKEY_get_raw_public_key(key_of(seed).get(), out(key), &size) == 1, "derive a public key");
  return key;
}

std::string sign(std::string_view seed, std::string_view message) {
  const Key key = key_of(seed);
  const Context context(EVP_MD_CTX_new());
  std::string signature(kSignatureBytes, '\0');
  std::size_t size = signature.size();
  require(context && EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
              EVP_DigestSign(context.get(), out(signature), &size, in(message), message.size()) == 1,
          "sign");
  return signature;
}

bool verify(std::string_view public_key, std::string_view message, std::string_view signature) {
  const Key key(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, in(public_key), public_key.size()));
  const Context context(EVP_MD_CTX_new());
  require(key && context && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1, "verify");
  return !has_small_order(public_key) &&
         EVP_DigestVerify(context.get(), in(signature), signature.size(), in(message), message.size()) == 1;
}

std::string seed_to_pem(std::string_view seed, const std::optional<std::string>& password) {
  const KeyInfo info(EVP_PKEY2PKCS8(key_of(seed).get()));
  const Bio pem(BIO_new(BIO_s_secmem()));
  require(info && pem, "encode a key");
  if (password) {
    const LockedKeyInfo locked(PKCS8_encrypt(-1, EVP_aes_256_cbc(), password->data(), length(*password), nullptr,
                                             kSaltBytes, kPbkdf2Rounds, info.get()));
    require(locked && PEM_write_bio_PKCS8(pem.get(), locked.get()) == 1, "encrypt a key");
  } else {
    require(PEM_write_bio_PKCS8_PRIV_KEY_INFO(pem.get(), info.get()) == 1, "encode a key");
  }
  std::string text(BIO_ctrl_pending(pem.get()), '\0');
  require(BIO_read(pem.get(), text.data(), length(text)) == length(text), "encode a key");
  return text;
}

bool is_encrypted_pem(std::string_view pem) { return read_locked(pem) != nullptr; }

std::optional<std::string> seed_from_pem(std::string_view pem, const std::string& password) {
  const LockedKeyInfo locked = read_locked(pem);
  const KeyInfo info(locked ? PKCS8_decrypt(locked.get(), password.data(), length(password))
                            : PEM_read_bio_PKCS8_PRIV_KEY_INFO(reader_of(pem).get(), nullptr, no_password, nullptr));
  const Key key(info ? EVP_PKCS82PKEY(info.get()) : nullptr);
  std::string seed(kKeyBytes, '\0');
  std::size_t size = seed.size();
  if (!key || EVP_PKEY_is_a(key.get(), "ED25519") != 1 ||
      EVP_PKEY_get_raw_private_key(key.get(), out(seed), &size) != 1) {
    return std::nullopt;
  }
  return seed;
}

}  // namespace ccgs::signing::crypto
