# The launcher looks for its library in ../lib, so the layout below PREFIX is fixed.
DESTINATION = $(DESTDIR)$(PREFIX)

# Sources that are not built here, such as the patching module on Arm, are left out.
INSTALLED_PROGRAMS = $(BUILD)/tscreport $(BUILD)/tscprof
INSTALLED_LIBRARIES = $(BUILD)/libtscprof.so $(BUILD)/libtscprof-patch.so
CMAKE_FILES := tools/package/tscprof-config.cmake $(BUILD)/tscprof-config-version.cmake
COMPLETIONS := share/bash-completion/completions

# $(call each_installed,ACTION) calls ACTION with a mode, a source and a path below PREFIX.
define each_installed
$(foreach file,$(INSTALLED_PROGRAMS),$(call $1,755,$(file),bin/$(notdir $(file))))
$(foreach file,$(INSTALLED_LIBRARIES),$(call $1,644,$(file),lib/$(notdir $(file))))
$(foreach file,$(MANUALS),$(call $1,644,$(file),$(call manual_path,$(file))))
$(call $1,644,include/tscprof.h,include/tscprof.h)
$(call $1,644,$(BUILD)/tscprof.pc,lib/pkgconfig/tscprof.pc)
$(foreach file,$(CMAKE_FILES),$(call $1,644,$(file),lib/cmake/tscprof/$(notdir $(file))))
$(call $1,644,tools/completion/tscprof.bash,$(COMPLETIONS)/tscprof)
$(call $1,644,tools/completion/tscprof.bash,$(COMPLETIONS)/tscreport)
endef
manual_path = share/man/man$(subst .,,$(suffix $1))/$(notdir $1)

define install_file
$(if $(shell test -e $2 && echo built),install -D -m $1 $2 '$(DESTINATION)/$3')

endef

define remove_file
rm -f '$(DESTINATION)/$3'

endef

# With the loader's cache refreshed, LD_PRELOAD=libtscprof.so needs no path.
LDCONFIG ?= /sbin/ldconfig
REFRESH_LOADER = $(if $(DESTDIR),,$(if $(filter 0,$(shell id -u)),$(LDCONFIG)))

.PHONY: install uninstall
install: all
	$(call each_installed,install_file)
	$(REFRESH_LOADER)

uninstall:
	$(call each_installed,remove_file)
	$(REFRESH_LOADER)

VERSIONED := $(BUILD)/tscprof.pc $(BUILD)/tscprof-config-version.cmake
all: $(VERSIONED)
$(VERSIONED): $(BUILD)/%: tools/package/%.in Makefile
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< >$@

include tools/package/deb.mk
