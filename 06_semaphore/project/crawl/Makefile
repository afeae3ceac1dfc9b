LIBRARIES := -lcurl
include ../given/program.mk
