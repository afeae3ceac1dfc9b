# `make run` shows this stage; ../common/stage.mk lists the options.
STAGE := 01_blocking
include ../common/stage.mk
