- id: diglot-audit
  name: diglot audit
  description: Check translations by the rules, against the baseline if the settings name one.
  entry: diglot audit --rules-only --max-flagged 0 --annotate text
  language: python
  # A changed source file concerns every language, so the whole tree is read.
  pass_filenames: false
  files: (?i)\.(po|xlf|xliff|tmx|json|arb|xml|strings|stringsdict|xcstrings|properties|ts|ftl|resx|resw|ya?ml|[ct]sv)$
