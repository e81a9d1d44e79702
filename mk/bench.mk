.PHONY: bench bench-restate

RESTATE_VERSION := 1.8.1

bench: build
	cd bench && go build -o ../bin/bench .
	bin/bench $(BENCH_FLAGS)

# Restate's server is not open source, so nothing else depends on this target. It unpacks the makers' package for this
# platform, because installing @restatedev/restate-server would run a script that reports the installation.
bench-restate:
	mkdir -p .cache/restate
	cd .cache/restate && \
		package=$$(npm pack --silent "@restatedev/restate-server-$$(node -p 'process.platform + "-" + process.arch')@$(RESTATE_VERSION)") && \
		tar -xzf "$$package" --strip-components=1 && rm "$$package"
