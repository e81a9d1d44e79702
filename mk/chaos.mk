.PHONY: chaos

# The long forms of two tests that `go test ./...` runs short. CHAOS_FLAGS overrides, as in '-writes 5000 -seed 7'.
chaos:
	go test ./test/e2e/sagas -count=1 -timeout 30m -v -run '^TestOrdersAddUpUnderFaults$$' -orders 1000
	go test ./test/chaos -count=1 -timeout 90m -v -run '^TestChaos$$' -writes 100000 -agents 48 $(CHAOS_FLAGS)
