AllCops:
  NewCops: enable
  SuggestExtensions: false
  TargetRubyVersion: 3.1

# Sass samples have an interpolation of their own that looks like Ruby's.
Lint/InterpolationCheck:
  Enabled: false
