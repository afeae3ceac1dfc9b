# crawl.c borrows awfetch's readers of HTML and robots.txt, which have nothing to do with waiting.

$(BUILD)/obj/06_semaphore/examples/crawl%o: INCLUDES += $(AWFETCH_INCLUDES)
$(BUILD)/06_semaphore/examples/crawl: LIBS += $(AWFETCH_LIBS)
$(BUILD)/06_semaphore/examples/crawl: $(BUILD)/obj/tools/awfetch/parts.a
