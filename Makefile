# Plain `make` writes below $(BUILD) and nowhere else.
BUILD ?= build
PREFIX ?= /usr/local
VERSION := 0.1.0

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra
COMMON_FLAGS = -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -Iinclude -Ipreload -MMD -MP

.PHONY: all clean
.DELETE_ON_ERROR:
all:

# Each part of the tree says how it is built, and adds itself to `all`.
include $(sort $(wildcard preload/build.mk preload/*/build.mk tools/build.mk tests/build.mk tests/*/build.mk))

clean:
	rm -rf $(BUILD)
