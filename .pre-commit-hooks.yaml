# pre-commit leaves deleted files out of its list and skips a hook with no files, so these always run.
- id: assetgate
  name: assetgate
  description: Blocks a commit that breaks the asset graph. It is built from source.
  entry: assetgate hook run
  language: rust
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
- id: assetgate-system
  name: assetgate
  description: The same, with an assetgate that is already installed.
  entry: assetgate hook run
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
