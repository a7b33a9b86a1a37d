import { expect, test } from "vitest";
import { boundedText } from "../../src/adapters/process/bounded-text.ts";
import { maskOf } from "../../src/secrets/credentials.ts";
import { credentialsInEnvironment } from "../../src/secrets/environment.ts";

const credentialMask = (env) => maskOf(credentialsInEnvironment(env));

test.each([
  ["GEMINI_API_KEY", "sesame", "key sesame.", "key [secret]."],
  ["PGPASSWORD", "sesame\n", "sesame", "[secret]"],
  ["npm_config__authToken", "sesame", "sesame", "[secret]"],
  ["DB_PASS", 'se"sa/me', 'se\\"sa/me se%22sa%2Fme', "[secret] [secret]"],
  ["MODEL_ACCESS", "a1b2c3d4e5f6g7h8i9j0k1", "a1b2c3d4e5f6g7h8i9j0k1", "[secret]"],
  [
    "HTTPS_PROXY",
    "http://me:ses%40me1@proxy:80",
    "http://me:ses%40me1@proxy:80 ses@me1",
    "http://me:[secret]@proxy:80 [secret]",
  ],
  [
    "CHAT_WEBHOOK_URL",
    "https://chat.test/a1b2c3d4e5f6g7h8i9j0",
    "to https://chat.test/a1b2c3d4e5f6g7h8i9j0",
    "to [secret]",
  ],
  ["TOKEN_URL", "https://auth.test/?key=sesame", "to https://auth.test/?key=sesame", "to [secret]"],
  ["AUTH_URL", "https://me:sesame@auth.test", "sesame", "[secret]"],
  ["BUILD_CACHE_ACCESS", "a1b2c3d4e5f6g7h8i9j0k1", "a1b2c3d4e5f6g7h8i9j0k1", "[secret]"],
  ["HEADERS", "X-Who: Bearer sesame", "sesame", "[secret]"],
  [
    "DEPLOY",
    "-----BEGIN PRIVATE KEY-----\nfirstline\nsecondline",
    "  firstline\r\n  secondline",
    "  [secret]\r\n  [secret]",
  ],
])("masks the credential in %s", (name, value, text, masked) => {
  expect(credentialMask({ [name]: value })(text)).toBe(masked);
});

test.each([
  ["GIT_AUTHOR_NAME", "Release Bot"],
  ["TOKENIZERS_PARALLELISM", "disabled"],
  ["CI_COMMIT_SHA", "0135ce4a1b2c3d4e5f60718293a4b5c6d7e8f901"],
  ["USE_AUTH", "true"],
  ["JAVA_HOME", "/usr/lib/jvm/java-17-openjdk-amd64"],
  ["MODEL", "gemini-2.5-flash-preview-2025"],
  ["REGISTRY", "https://registry.example.com/@acme"],
  ["DATABASE_URL", "postgres://postgres:postgres@localhost/test"],
  ["AMQP_URL", "amqp://widgets:widgets@localhost"],
  ["PGPASSWORD", "postgres"],
  ["MYSQL_ROOT_PASSWORD", "password"],
  ["OAUTH_TOKEN_URL", "https://auth.example.com/oauth/token"],
  ["SSL_KEY_FILE", "test/fixtures/server.pem"],
  ["GEMINI_DEFAULT_AUTH_TYPE", "gemini-api-key"],
])("leaves the value of %s readable, and lets a change hold it", (name, value) => {
  expect(credentialMask({ [name]: value })(value)).toBe(value);
  expect(credentialsInEnvironment({ [name]: value })).toEqual([]);
});

test("masks a credential whole when another is its start", () => {
  expect(credentialMask({ A_KEY: "sesame", B_KEY: "sesame-street" })("sesame-street")).toBe("[secret]");
});

test("no part of a credential is left, wherever a chunk or the limit cuts it", () => {
  const mask = credentialMask({ TOKEN: "SECRETSECRET" });
  for (let before = 0; before < 50; before++) {
    for (let after = 0; after < 50; after++) {
      const text = boundedText(20, mask);
      for (const character of `${".".repeat(before)}SECRETSECRET${".".repeat(after)}`) text.add(character);
      expect(text.read()).not.toMatch(/[A-Z]/);
    }
  }
});
