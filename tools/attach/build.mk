# The boot code is data here: tscprof copies it into the other process.
ifeq ($(CPU),x86_64)
$(TOOLS_ARCHIVE): $(BUILD)/obj/tools/attach/boot.o

$(BUILD)/obj/tools/attach/boot.o: tools/attach/boot.S
	@mkdir -p $(@D)
	$(CC) $(TOOLS_FLAGS) $(CPPFLAGS) -c -o $@ $<

-include $(BUILD)/obj/tools/attach/boot.d
endif
