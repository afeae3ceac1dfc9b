# allocations.c counts the library's allocations, and makes them fail.
$(BUILD)/tests/futures: private LIBS += -Wl,--wrap=malloc,--wrap=free
