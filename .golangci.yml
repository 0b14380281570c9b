version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, nolintlint]
  settings:
    misspell:
      ignore-rules: [cancelled]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
