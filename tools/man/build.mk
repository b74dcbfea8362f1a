# Manual pages. In NAME.in, a line @SETTINGS@ or @FLAGS@ becomes the entries of the table that the
# program itself is built from. The preprocessor reads the tables, so a cross build runs nothing.
MANUALS := $(patsubst tools/man/%.in,$(BUILD)/man/%,$(wildcard tools/man/*.in))

all: $(MANUALS)

$(BUILD)/man/rows: preload/shared/settings/settings.def tools/tscprof/flags.def tools/man/build.mk
	@mkdir -p $(@D)
	cat $(filter %.def,$^) | $(CC) -E -P -x c -o $@ - \
		'-DSETTING(key,type,default,letter,value,help)=type@key@letter@value@default@help' \
		'-DFLAG(name,letter,value,action,help)=OTHER@name@letter@value@@help'

$(BUILD)/man/%: tools/man/%.in tools/man/expand.awk $(BUILD)/man/rows Makefile
	awk -v version=$(VERSION) -f tools/man/expand.awk $(BUILD)/man/rows $< >$@
