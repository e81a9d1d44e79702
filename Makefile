LINTER := $(CURDIR)/.cache/bin/golangci-lint
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/lint-results
MODULES := . $(patsubst %/go.mod,%,$(wildcard */go.mod))

.PHONY: build test lint generate

build:
	go build -o bin/guard ./cmd/guard

test:
	go test ./...

lint:
	.ci/install-linter
	for module in $(MODULES); do (cd $$module && "$(LINTER)" run --config "$(CURDIR)/.golangci.yml" ./...) || exit 1; done

generate:
	go generate ./...

-include mk/*.mk
