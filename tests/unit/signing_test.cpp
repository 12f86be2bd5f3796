#include "signing/signature.h"
#include "support.h"

namespace ccgs::signing {
namespace {

std::string sample(const std::string& name) { return os::read_file(CCGS_FIXTURES "/formats/" + name).bytes(); }
std::string as_windows_saves_it(const std::string& text) { return "\xef\xbb\xbf" + replace_all(text, "\n", "\r\n"); }

std::string never_asked() {
  ADD_FAILURE() << "asked for a password";
  return "";
}

SecretKey sample_key() { return parse_secret_key(sample("test-only.key"), "key", never_asked); }

std::string refusal(const PublicKey& key, const std::string& signature, std::string_view bytes) {
  return failure_of([&] { verify(key, parse_signature(signature, "a.minisig"), bytes, "a"); }).code.str();
}

TEST(Keys, StoredSamplesAreOneKey) {
  const PublicKey key = parse_public_key(sample("test-only.key.pub"), "pub");
  EXPECT_EQ(sample_key().public_key, key);
  EXPECT_EQ(parse_secret_key(sample("test-only-encrypted.key"), "key", [] { return "test-only"; }).public_key, key);
  EXPECT_EQ(public_key_text(key), sample("test-only.key.pub"));
  EXPECT_EQ(parse_public_key(key.base64(), "pub"), key);
}

TEST(Keys, AcceptCrlfAndBom) {
  const PublicKey key = parse_public_key(as_windows_saves_it(sample("test-only.key.pub")), "pub");
  EXPECT_EQ(parse_secret_key(as_windows_saves_it(sample("test-only.key")), "key", never_asked).public_key, key);
  EXPECT_EQ(refusal(key, as_windows_saves_it(sample("archive.tar.gz.minisig")), sample("archive.tar.gz")), "");
}

TEST(Keys, NameTheCauseOfARefusal) {
  const auto as_public = [](const std::string& text) {
    return failure_of([&] { return parse_public_key(text, "k"); });
  };
  const auto as_secret = [](const std::string& text) {
    return failure_of([&] { return parse_secret_key(text, "k", never_asked); });
  };
  EXPECT_EQ(as_public(sample("test-only.key")).code.str(), "wrong-key-kind");
  EXPECT_EQ(as_secret(sample("test-only.key.pub")).code.str(), "wrong-key-kind");
  for (const std::string& text : Strings{"", "RW", sample("test-only-encrypted.key").substr(0, 20), "a\nb\nc"}) {
    EXPECT_EQ(as_public(text).code.str(), "bad-key");
    EXPECT_EQ(as_secret(text).code.str(), "bad-key");
  }
}

TEST(Signature, EqualsTheStoredSample) {
  EXPECT_EQ(sign(sample_key(), sample("archive.tar.gz"), comment_text({"archive.tar.gz"})),
            sample("archive.tar.gz.minisig"));
}

TEST(Signature, FailsForAChangeToAnyByteAfterTheUntrustedComment) {
  const SecretKey key = sample_key();
  const std::string text = sign(key, "bytes", "comment");
  EXPECT_EQ(refusal(key.public_key, text, "bytes"), "");
  EXPECT_EQ(refusal(key.public_key, text, "bytez"), "tampered");
  for (std::size_t i = text.find('\n'); i < text.size(); ++i) {
    std::string changed = text;
    changed[i] ^= 1;
    EXPECT_NE(refusal(key.public_key, changed, "bytes"), "") << i;
  }
}

TEST(Signature, NamesBothKeysForAnotherSigner) {
  const SecretKey signer = generate_key();
  const PublicKey expected = sample_key().public_key;
  const Diagnostic refused =
      failure_of([&] { verify(expected, parse_signature(sign(signer, "", "c"), "s"), "", "a"); });
  EXPECT_EQ(refused.code.str(), "other-signer");
  EXPECT_THAT(refused.message, testing::HasSubstr(signer.public_key.id.str()));
  EXPECT_THAT(refused.message, testing::HasSubstr(expected.id.str()));
}

TEST(Signature, RefusesACommentThatMinisignCannotRead) {
  EXPECT_EQ(failure_of([] { return sign(sample_key(), "", "two\nlines"); }).code.str(), "bad-comment");
  EXPECT_EQ(failure_of([] { return sign(sample_key(), "", std::string(8001, 'x')); }).code.str(), "bad-comment");
}

TEST(Statement, ListsEachPackOnceInOrder) {
  EXPECT_EQ(comment_text({"SHA256SUMS", {{"b", "2.0.0+x"}, {"a", "1.0.0"}, {"a", "1.0.0"}}}),
            "ccgs-pack file:SHA256SUMS pack:a version:1.0.0 pack:b version:2.0.0+x");
}

TEST(Statement, KeepsAnyFileNameApartFromThePacks) {
  for (const char* name : {"a pack:evil version:9", "100%20", "é\n\t", "%"}) {
    const Statement statement{name, {{"kit", "1.0.0"}}};
    EXPECT_EQ(parse_statement(comment_text(statement)), statement) << name;
  }
}

TEST(Statement, ReadsOtherComments) {
  EXPECT_EQ(parse_statement("timestamp:1\tfile:my notes\thashed"), Statement{"my notes"});
  EXPECT_EQ(parse_statement("ccgs-pack file:a later:field"), Statement{"a"});
  EXPECT_EQ(parse_statement("release 1"), std::nullopt);
}

}  // namespace
}  // namespace ccgs::signing
