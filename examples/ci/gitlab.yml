# For .gitlab-ci.yml. Set EVERYLINE_TOKEN as a masked, protected variable, with the api scope and the Developer role.
backport:
  image: node:22
  needs: []
  rules:
    # Never a merge request's pipeline, in which its author writes this file.
    - if: $CI_COMMIT_REF_PROTECTED == "true" && $CI_COMMIT_BRANCH && $CI_PIPELINE_SOURCE =~ /^(push|schedule)$/
  variables:
    # everyline fetches what it needs, and takes its settings from the default branch.
    GIT_STRATEGY: none
    EVERYLINE_SOURCE: https://github.com/OWNER/everyline.git
  script:
    - tools=$(mktemp -d) && git clone --quiet --depth 1 "$EVERYLINE_SOURCE" "$tools"
    - sh "$tools/scripts/action/set-up-sandbox.sh"
    - env -u EVERYLINE_TOKEN sh "$tools/scripts/action/build.sh"
    - node "$tools/dist/cli.js" backport
