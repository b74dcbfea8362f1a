# The x86-64 decoder. Where the system has no Zydis 4, `make zydis` builds it from Debian's copy of
# the sources, and later builds link it in. No other decoder will do: patching needs one that knows
# every register and flag that an instruction touches, and refuses what it does not know.
DEBIAN_MIRROR ?= http://deb.debian.org/debian
ZYDIS_DIRECTORY ?= $(BUILD)/zydis
export ZYDIS_DIRECTORY := $(ZYDIS_DIRECTORY)

ZYDIS_TARBALLS := $(addprefix $(ZYDIS_DIRECTORY)/,zydis_4.1.1.orig.tar.gz zycore-c_1.5.2.orig.tar.gz)
SHA256_zydis := dcc31180a31e7f568d79d55f8181bd961981559a5666bf6fac43a69ad8b406bf
SHA256_zycore-c := 828f2e2e502c4a339c53162b865afd13de80fdfa068a9ba18032e743243027ea
ZYDIS_ARCHIVE := $(ZYDIS_DIRECTORY)/libZydis.a
ZYDIS_INCLUDES := -isystem $(ZYDIS_DIRECTORY)/zydis/include -isystem $(ZYDIS_DIRECTORY)/zycore-c/include

SYSTEM_HAS_ZYDIS := $(call declares,zydis,Zydis/Zydis.h,ZydisDecoderDecodeFull)
CARRIED_ZYDIS := $(if $(SYSTEM_HAS_ZYDIS)$(filter zydis,$(WITHOUT)),,$(if \
	$(filter zydis,$(MAKECMDGOALS)),$(ZYDIS_ARCHIVE),$(wildcard $(ZYDIS_ARCHIVE))))
HAVE_ZYDIS := $(SYSTEM_HAS_ZYDIS)$(CARRIED_ZYDIS)
ZYDIS_FLAGS := $(if $(CARRIED_ZYDIS),$(ZYDIS_INCLUDES))
ZYDIS_LIBS = $(or $(CARRIED_ZYDIS),$(if $(HAVE_ZYDIS),-lZydis $(call run_path,libZydis.so)))
ZYDIS_LICENCES := $(if $(CARRIED_ZYDIS),$(patsubst %,$(ZYDIS_DIRECTORY)/%/LICENSE,zydis zycore-c))

PACKAGES_BUILD += $(if $(CARRIED_ZYDIS),,libzydis-dev) $(if $(HAVE_ZYDIS),,curl)

.PHONY: zydis
zydis: $(CARRIED_ZYDIS)

source_name = $(firstword $(subst _, ,$(notdir $1)))

# A machine without a network can be given the files.
$(ZYDIS_TARBALLS):
	@mkdir -p $(@D)
	curl --fail --silent --show-error --location -o $@ \
		$(DEBIAN_MIRROR)/pool/main/z/$(call source_name,$@)/$(@F)

define unpack_checked
echo '$(SHA256_$(call source_name,$1))  $1' | sha256sum --check --quiet
mkdir -p $(@D)/$(call source_name,$1)
tar -xf $1 -C $(@D)/$(call source_name,$1) --strip-components=1 --no-same-owner

endef

# It goes into the patching module, which has no libc.
$(ZYDIS_ARCHIVE): | $(ZYDIS_TARBALLS)
	$(foreach tarball,$(ZYDIS_TARBALLS),$(call unpack_checked,$(tarball)))
	for source in $(@D)/zydis/src/*.c; do \
		$(CC) -O2 -fPIC -fvisibility=hidden -fno-stack-protector -U_FORTIFY_SOURCE -DNDEBUG \
			-DZYDIS_STATIC_BUILD -DZYCORE_STATIC_BUILD $(ZYDIS_INCLUDES) -I$(@D)/zydis/src \
			$(filter -fcf-protection%,$(CFLAGS)) -c -o "$${source%.c}.o" "$$source" || exit; \
	done
	$(AR) rcs $@ $(@D)/zydis/src/*.o
