BINARY = $(or $(TMPDIR),/tmp)/scale_test

.PHONY: test
test:
	g++ -std=c++17 -Wall -I. -o $(BINARY) src/*.cpp test/*.cpp
	$(BINARY)
	@echo "all tests passed"
