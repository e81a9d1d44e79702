version: "2"

run:
  build-tags: [external]
  timeout: 15m

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - nilnesserr
    - noctx
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # A Close that can lose data is checked by hand; a failed print has nobody left to tell.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (github.com/jackc/pgx/v5.Tx).Rollback
    gosec:
      excludes:
        - G104 # errcheck covers it
        - G115 # flags every integer conversion
        - G204 # programs come from the operator
        - G304 # so do file names
        - G702 # the same two, found by taint analysis
        - G703
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-keys-type
        - name: early-return
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disable-stuttering-check, disable-checks-on-methods]
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    generated: strict
    paths: [node_modules, '^\.cache/']
    rules:
      - linters: [errcheck]
        source: 'defer .*\.(Close|RemoveAll|Stop)\('
      - { linters: [bodyclose], source: 'remote\.Read\[.*\(c\.api\.' } # Read closes it.
      # Tests hold made-up secrets, seeded random numbers and loopback servers.
      - linters: [gosec, noctx]
        path: _test\.go

formatters:
  enable: [gofmt]
  exclusions:
    generated: strict

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
