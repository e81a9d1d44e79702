package: rest
output: internal/server/rest/server.gen.go
generate:
  chi-server: true
  strict-server: true
additional-imports:
  - { alias: ., package: example.com/guard/model }
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  prefer-skip-optional-pointer: true
  prefer-skip-optional-pointer-with-omitzero: true
compatibility:
  always-prefix-enum-values: true
