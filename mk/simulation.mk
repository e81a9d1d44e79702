SCHEDULES ?= 50000
FIRST ?= 1
SEED ?= 1

.PHONY: simulate replay mutations

# Runs SCHEDULES seeded fault schedules against the rules, on every core.
simulate:
	go test -count=1 -timeout 0 -v -run '^TestSchedules$$' ./test/simulation -schedules $(SCHEDULES) -first $(FIRST)

# Prints the story of one schedule.
replay:
	go test -count=1 -v -run '^TestReplay$$' ./test/simulation -seed $(SEED)

# Breaks one safeguard at a time, and requires the simulation to notice.
mutations:
	go run ./tools/mutate
