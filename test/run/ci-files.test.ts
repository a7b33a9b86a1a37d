import { expect, test } from "vitest";
import { definesCi } from "../../src/gates/ci-files.ts";

test.each([
  "buildkite.yml",
  "buildkite.json",
  "buildkite/pipeline.yaml",
  ".buildkite/hooks/pre-command",
  "Jenkinsfile",
  "ci/Jenkinsfile.release",
  "Jenkinsfile-nightly.groovy",
  "JenkinsfileNightly",
  "release.jenkinsfile",
  "cloudbuild.json",
  "services/api/buildspec-test.yml",
  ".travis.yml",
  ".github/actions/lint/requirements.txt",
  ".github/workflows/triage.md",
])("%s defines CI", (path) => expect(definesCi(path)).toBe(true));

test.each([
  "src/JenkinsfileParser.java",
  "test/JenkinsfileTest.groovy",
  "src/jenkinsfile_parser.py",
  "src/jenkinsfile.test.ts",
  "docs/Jenkinsfile.md",
  "docs/jenkinsfile-syntax.adoc",
  "docs/buildkite.md",
  ".github/workflows/README.md",
  ".circleci/notes.md",
  "templates/.travis.yml",
])("%s does not", (path) => expect(definesCi(path)).toBe(false));
