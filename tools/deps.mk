# `make deps GOAL...`. The goals are left to a second make, which starts only once the packages
# are there, however many jobs run. `make deps FOR=GOAL` installs without making the goal.
LATER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
FOR ?= $(LATER_GOALS)

# The build files themselves ask these about the machine.
PACKAGES_FIRST := gcc libc6-dev pkg-config
APT_GET = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get

# Older systems lack these. `make zydis` stands in for the first, and tests skip without the rest.
NOT_EVERYWHERE := libzydis-dev mold libclang-rt-dev

define install_missing
	missing=; \
	for package in $1; do \
		dpkg-query -Wf '$${db:Status-Status}\n' "$$package" 2>/dev/null | grep -qx installed || \
			missing="$$missing $$package"; \
	done; \
	[ -z "$$missing" ] || { \
		echo "Installing$$missing"; \
		command -v apt-get >/dev/null || { \
			echo "make deps needs apt-get. \`make packages FOR=GOAL\` lists Debian's names." >&2; \
			exit 1; \
		}; \
		$(APT_GET) update -q; \
		for package in $(NOT_EVERYWHERE); do \
			apt-cache show "$$package" >/dev/null 2>&1 || \
				missing=$$(echo "$$missing " | sed "s/ $$package / /"); \
		done; \
		$(APT_GET) install -qy --no-install-recommends $$missing; \
	}
endef

# make runs a recipe that names $(MAKE) even under -n, and this one must not run then.
LIST_PACKAGES = MAKEFLAGS= $(MAKE) -s packages FOR='$(FOR)'

.PHONY: deps after-deps $(LATER_GOALS)
deps:
	@$(call install_missing,$(PACKAGES_FIRST))
	@packages=$$($(LIST_PACKAGES)) || exit; $(call install_missing,$$packages)
	@$(MAKE) -s zydis

$(LATER_GOALS): after-deps
	@:

after-deps: deps
	@$(MAKE) $(LATER_GOALS)
