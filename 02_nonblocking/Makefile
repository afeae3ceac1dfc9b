# `make run` shows this stage; ../common/stage.mk lists the options.
STAGE := 02_nonblocking
include ../common/stage.mk
